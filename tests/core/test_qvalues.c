#include "../suites.h"

#include "core/random.h"
#include "core/stats/qvalues.h"

#include <math.h>
#include <stdlib.h>

/* Mostly small, with ties, ones, zeros and tests that were not made. */
static double *draw(size_t count, uint64_t seed)
{
    static const double special[] = {NAN, -INFINITY, 0, -3, -3, -900};
    kc_random random = {seed};
    double *log_p = calloc(count, sizeof *log_p);
    for (size_t i = 0; i < count; i++) {
        int64_t kind = kc_random_below(&random, 40);
        log_p[i] = kind < 6 ? special[kind] : (double)(kind % 7) * log(kc_random_unit(&random));
    }
    return log_p;
}

START_TEST(a_family_that_spills_gives_the_bits_of_one_in_memory)
{
    static const size_t counts[] = {1, 1024, 1025, 2048, 3000, 200000};
    kc_error error;
    kc_qvalues *family;
    size_t count = counts[_i];
    double *log_p = draw(count, (uint64_t)_i), *expected = calloc(count, sizeof *expected);
    ASSERT_OK(kc_qvalues_adjust(log_p, count, 2 * (int64_t)count, expected, &error));
    ASSERT_OK(kc_qvalues_create(&family, 1, "qvalues", &error));
    ASSERT_OK(kc_qvalues_add(family, log_p + 1, count / 2, 2, &error));
    ASSERT_OK(kc_qvalues_add(family, log_p, count - count / 2, 2, &error));
    ASSERT_OK(kc_qvalues_finish(family, 2 * (int64_t)count, &error));
    ASSERT_OK(kc_qvalues_look_up(family, log_p, count, 1, log_p, &error));
    ck_assert_mem_eq(log_p, expected, count * sizeof *log_p);
    kc_qvalues_free(family);
    free(log_p);
    free(expected);
}
END_TEST

KC_SUITE(qvalues)
{
    tcase_add_loop_test(tests, a_family_that_spills_gives_the_bits_of_one_in_memory, 0, 6);
}
