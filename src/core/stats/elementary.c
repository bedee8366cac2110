#include "core/stats/elementary.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* ln 2 in two parts; the first has 32 bits, so its product with an exponent is exact. */
#define LN_2_HIGH 0x1.62e42fee00000p-1
#define LN_2_LOW 0x1.a39ef35793c76p-33

static uint64_t bits_of(double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

/* x > 0 as m 2^exponent, with m in [sqrt(1/2), sqrt(2)). Which half m lies in is a coin toss, so
 * this has no branch on it. */
static double split_near_one(double x, int *exponent)
{
    bool is_subnormal = x < DBL_MIN;
    uint64_t bits = bits_of(is_subnormal ? x * 0x1p64 : x);
    int64_t twos = (int64_t)(bits - bits_of(M_SQRT1_2)) >> 52;
    bits -= (uint64_t)twos << 52;
    memcpy(&x, &bits, sizeof x);
    *exponent = (int)twos - 64 * is_subnormal;
    return x;
}

double kc_stats_log(double x)
{
    if (!(x > 0 && x < INFINITY))
        return x == 0 ? -INFINITY : x > 0 ? x : NAN;
    int exponent;
    double m = split_near_one(x, &exponent);
    /* log m = 2 atanh s = 2 (s + s^3 / 3 + ...), with |s| < 0.172. */
    double s = (m - 1) / (m + 1), z = s * s, w = z * z;
    double odd = 1. / 3 + w * (1. / 7 + w * (1. / 11 + w * (1. / 15 + w * (1. / 19))));
    double even = 1. / 5 + w * (1. / 9 + w * (1. / 13 + w * (1. / 17 + w * (1. / 21))));
    return exponent * LN_2_HIGH + (2 * s + (2 * s * (z * odd + w * even) + exponent * LN_2_LOW));
}

double kc_stats_log1p(double x)
{
    double sum = 1 + x;
    if (sum == 1 || sum == INFINITY)
        return x;
    /* The quotient undoes the rounding of the sum. */
    return kc_stats_log(sum) * (x / (sum - 1));
}

/* e^x - 1 for |x| < 0.35. */
static double taylor(double x)
{
    static const double inverse_factorials[] = {
        1. / 2,     1. / 6,      1. / 24,      1. / 120,      1. / 720,       1. / 5040,
        1. / 40320, 1. / 362880, 1. / 3628800, 1. / 39916800, 1. / 479001600, 1. / 6227020800};
    double sum = 0;
    for (int i = 11; i >= 0; i--)
        sum = sum * x + inverse_factorials[i];
    return x + x * x * sum;
}

double kc_stats_exp(double x)
{
    if (!(fabs(x) < 750))
        return isnan(x) ? NAN : x > 0 ? INFINITY : 0;
    int twos = (int)(x / KC_STATS_LN_2 + (x < 0 ? -0.5 : 0.5));
    return ldexp(1 + taylor((x - twos * LN_2_HIGH) - twos * LN_2_LOW), twos);
}

double kc_stats_expm1(double x)
{
    return fabs(x) < 0.35 ? taylor(x) : kc_stats_exp(x) - 1;
}

double kc_stats_atanh(double x)
{
    double size = fabs(x);
    return copysign(kc_stats_log1p(2 * size / (1 - size)) / 2, x);
}

/* Stirling's series, after stepping up to where its first terms suffice. */
double kc_stats_log_gamma(double x)
{
    if (!(x > 0))
        return NAN;
    double skipped = 1;
    while (x < 12) {
        skipped *= x;
        x += 1;
    }
    double w = 1 / (x * x);
    double late = 1. / 1680 - w * (1. / 1188 - w * (691. / 360360));
    double series = (1. / 12 - w * (1. / 360 - w * (1. / 1260 - w * late))) / x;
    double value = (x - 0.5) * kc_stats_log(x) - x + KC_STATS_LN_ROOT_2_PI + series;
    return skipped == 1 ? value : value - kc_stats_log(skipped);
}

double kc_stats_log_complement(double x)
{
    return x > -KC_STATS_LN_2 ? kc_stats_log(-kc_stats_expm1(x)) : kc_stats_log1p(-kc_stats_exp(x));
}
