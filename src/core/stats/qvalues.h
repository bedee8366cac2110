/* Benjamini and Hochberg's q-values (1995), exactly, with p and q as natural logarithms. NaN stands
 * for a test that was not made: it does not count, and its q is NaN. The order of the p-values
 * changes no bit. */
#ifndef KC_CORE_STATS_QVALUES_H
#define KC_CORE_STATS_QVALUES_H

#include "core/error.h"

#include <stddef.h>
#include <stdint.h>

/* For p-values that fit in memory. If `tests` is more than were given, the others count as p = 1;
 * 0 means those given. `log_q` may be `log_p`. */
kc_status kc_qvalues_adjust(const double *log_p, size_t count, int64_t tests, double *log_q,
                            kc_error *error) KC_MUST_USE;

/* For any number of them: add them all, finish, and then look each up. */
typedef struct kc_qvalues kc_qvalues;

/* What outgrows `memory` goes to nameless files in the folder of the path `beside`, at up to 24
 * bytes a value; that takes 1 MB more. With NULL, memory grows instead. */
kc_status kc_qvalues_create(kc_qvalues **family, size_t memory, const char *beside,
                            kc_error *error) KC_MUST_USE;

/* Adds log_p[0], log_p[stride], ... Safe on any thread. */
kc_status kc_qvalues_add(kc_qvalues *family, const double *log_p, size_t count, size_t stride,
                         kc_error *error) KC_MUST_USE;

/* `tests` is as above. Call it once. */
kc_status kc_qvalues_finish(kc_qvalues *family, int64_t tests, kc_error *error) KC_MUST_USE;

/* The q of values that were added. `stride` holds for both arrays, which may be the same. Safe on
 * any thread. */
kc_status kc_qvalues_look_up(const kc_qvalues *family, const double *log_p, size_t count,
                             size_t stride, double *log_q, kc_error *error) KC_MUST_USE;

/* Accepts NULL. */
void kc_qvalues_free(kc_qvalues *family);

#endif
