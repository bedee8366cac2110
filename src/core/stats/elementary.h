/* log, exp and log-gamma from + - * and / alone, as the C library's differ between processors.
 * Each is good to a few units in the last place, and gives the same bits on every machine. */
#ifndef KC_CORE_STATS_ELEMENTARY_H
#define KC_CORE_STATS_ELEMENTARY_H

#define KC_STATS_LN_2 0.693147180559945309417
#define KC_STATS_LN_10 2.302585092994045684018
#define KC_STATS_LN_ROOT_2_PI 0.918938533204672741780

double kc_stats_log(double x);
double kc_stats_log1p(double x);
double kc_stats_exp(double x);
double kc_stats_expm1(double x);
double kc_stats_atanh(double x);

/* For x > 0. Near its zeros, 1 and 2, the error is under 1e-14. */
double kc_stats_log_gamma(double x);

/* log(1 - e^x), for x <= 0: from one tail to the other. */
double kc_stats_log_complement(double x);

#endif
