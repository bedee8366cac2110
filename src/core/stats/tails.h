/* p-values as natural logarithms, so that none underflows. They give the same bits on every
 * machine, and NaN where the arguments allow no test. Safe on any thread. */
#ifndef KC_CORE_STATS_TAILS_H
#define KC_CORE_STATS_TAILS_H

#include "core/error.h"

#include <stdint.h>

/* log P(Z > z). */
double kc_tail_normal(double z);

/* log P(|Z| > |z|). */
double kc_tail_normal_two_sided(double z);

/* log P(|T| > |t|) for Student's t; `df` need not be whole. */
double kc_tail_t_two_sided(double t, double df);

/* The same test for a correlation of n samples, on n - 2 degrees of freedom. */
double kc_tail_correlation(double r, double n);

/* The |r| at which that test's p is e^log_p. */
double kc_tail_critical_correlation(double log_p, double n);

/* log P(F > f). */
double kc_tail_f(double f, double df1, double df2);

/* log P(X > x) for chi-square. */
double kc_tail_chi_square(double x, double df);

/* log I_x(a, b), the regularised incomplete beta function. `rest` is 1 - x. */
double kc_tail_beta(double a, double b, double x, double rest);

/* A new table of log k! for k from 0 to `most`. Free it. */
kc_status kc_tail_log_factorials(double **table, int64_t most, kc_error *error) KC_MUST_USE;

/* log P(X >= hits), when `drawn` of `all` items are drawn and `marked` of them all are marked.
 * `log_factorials` reaches `all`; with NULL the result is the same, and slower. */
double kc_tail_hypergeometric(int64_t hits, int64_t drawn, int64_t marked, int64_t all,
                              const double *log_factorials);

#endif
