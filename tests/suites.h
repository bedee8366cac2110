/* Each file here defines one Check suite with KC_SUITE, and the runner finds them all. */
#ifndef KC_TESTS_UNIT_SUITES_H
#define KC_TESTS_UNIT_SUITES_H

#include "core/error.h"

#include <check.h>

void kc_test_register(const char *name, void (*add_tests)(TCase *tests));

/* KC_SUITE(names) { tcase_add_test(tests, sorts_by_bytes); } */
#define KC_SUITE(name)                                                                             \
    static void add_tests(TCase *tests);                                                           \
    __attribute__((constructor)) static void register_suite(void)                                  \
    {                                                                                              \
        kc_test_register(#name, add_tests);                                                        \
    }                                                                                              \
    static void add_tests(TCase *tests)

/* For a call that fills a local `kc_error error`. */
#define ASSERT_OK(call) ck_assert_msg((call) == KC_OK, "%s", error.message)

#endif
