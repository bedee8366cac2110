#include "core/stats/tails.h"

#include "core/memory.h"
#include "core/stats/elementary.h"

#include <math.h>
#include <stdbool.h>

#define CLOSE_ENOUGH 1e-15
enum { MOST_TERMS = 1000000 };

double kc_tail_normal(double z)
{
    if (isnan(z))
        return NAN;
    if (z < 0)
        return kc_stats_log_complement(kc_tail_normal(-z));
    double log_density = -z * z / 2 - KC_STATS_LN_ROOT_2_PI;
    if (z < 2.5) {
        double term = z, sum = z;
        for (int k = 3; term > 1e-17 * sum; k += 2) {
            term *= z * z / k;
            sum += term;
        }
        return kc_stats_log(0.5 - kc_stats_exp(log_density) * sum);
    }
    /* Laplace's continued fraction for Mills' ratio, from its far end. */
    double fraction = z;
    for (int k = 10 + (int)(400 / (z * z)); k > 0; k--)
        fraction = z + k / fraction;
    return log_density - kc_stats_log(fraction);
}

double kc_tail_normal_two_sided(double z)
{
    return z == 0 ? 0 : kc_tail_normal(fabs(z)) + KC_STATS_LN_2;
}

/* A continued fraction b0 + a1 / (b1 + a2 / (b2 + ...)), by its last two convergents. Their
 * recurrence has no division to wait for. */
typedef struct {
    double top, bottom, last_top, last_bottom;
    double gap; /* top * last_bottom - last_top * bottom, without its cancellation */
} fraction;

static fraction start_fraction(double b0)
{
    return (fraction){b0, 1, 1, 0, -1};
}

/* Returns whether the value has stopped moving. */
static inline bool extend(fraction *f, double a, double b)
{
    *f = (fraction){b * f->top + a * f->last_top, b * f->bottom + a * f->last_bottom, f->top,
                    f->bottom, -a * f->gap};
    double size = fabs(f->top) + fabs(f->bottom);
    if (size < 0x1p-100 || size > 0x1p100) {
        double by = size < 1 ? 0x1p100 : 0x1p-100;
        *f = (fraction){by * f->top, by * f->bottom, by * f->last_top, by * f->last_bottom,
                        by * by * f->gap};
    }
    return !(fabs(f->gap) > CLOSE_ENOUGH * fabs(f->last_top * f->bottom));
}

/* DLMF 8.17.22, which converges fast below the mean. */
static double lower_beta(double a, double b, double x, double rest)
{
    fraction f = start_fraction(1);
    bool has_settled = false;
    for (int m = 0; m < MOST_TERMS && !has_settled; m++) {
        double at = a + 2 * m;
        has_settled = extend(&f, -(a + m) * (a + b + m) * x / (at * (at + 1)), 1);
        has_settled &= extend(&f, (m + 1) * (b - m - 1) * x / ((at + 1) * (at + 2)), 1);
    }
    double log_beta = kc_stats_log_gamma(a) + kc_stats_log_gamma(b) - kc_stats_log_gamma(a + b);
    return a * kc_stats_log(x) + b * kc_stats_log(rest) - log_beta -
           kc_stats_log(a * f.top / f.bottom);
}

double kc_tail_beta(double a, double b, double x, double rest)
{
    if (!(a > 0 && b > 0 && x >= 0 && rest >= 0))
        return NAN;
    if (x == 0 || rest == 0)
        return x == 0 ? -INFINITY : 0;
    return x * (a + b + 2) < a + 1 ? lower_beta(a, b, x, rest)
                                   : kc_stats_log_complement(lower_beta(b, a, rest, x));
}

double kc_tail_f(double f, double df1, double df2)
{
    double weighted = df1 * f;
    if (weighted == INFINITY && df2 > 0)
        return -INFINITY;
    return kc_tail_beta(df2 / 2, df1 / 2, df2 / (df2 + weighted), weighted / (df2 + weighted));
}

double kc_tail_t_two_sided(double t, double df)
{
    return kc_tail_f(t * t, 1, df);
}

double kc_tail_correlation(double r, double n)
{
    return kc_tail_beta((n - 2) / 2, 0.5, (1 - r) * (1 + r), r * r);
}

double kc_tail_critical_correlation(double log_p, double n)
{
    if (!(n > 2 && log_p <= 0))
        return NAN;
    double low = 0, high = 1;
    for (int halving = 0; halving < 60; halving++) {
        double middle = (low + high) / 2;
        *(kc_tail_correlation(middle, n) > log_p ? &low : &high) = middle;
    }
    return high;
}

/* The incomplete gamma function: DLMF 8.7.1 below the mean, and Legendre's fraction above. */
double kc_tail_chi_square(double x, double df)
{
    if (!(df > 0 && x >= 0))
        return NAN;
    if (x == 0 || x == INFINITY)
        return -x;
    double a = df / 2, z = x / 2, front = a * kc_stats_log(z) - z - kc_stats_log_gamma(a);
    if (z < a + 1) {
        double term = 1 / a, sum = term;
        for (int k = 1; k < MOST_TERMS && term > 1e-17 * sum; k++) {
            term *= z / (a + k);
            sum += term;
        }
        return kc_stats_log_complement(front + kc_stats_log(sum));
    }
    fraction f = start_fraction((z + 1 - a) / z); /* each level is divided by z, to stay in range */
    for (int k = 1; k < MOST_TERMS; k++)
        if (extend(&f, k * (a - k) / (z * z), (z + 2 * k + 1 - a) / z))
            break;
    return front - kc_stats_log(z * (f.top / f.bottom));
}

static double log_factorial(int64_t k, const double *table)
{
    return table ? table[k] : k < 2 ? 0 : kc_stats_log_gamma((double)k + 1);
}

kc_status kc_tail_log_factorials(double **table, int64_t most, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(*table, most + 1, error));
    for (int64_t k = 0; k <= most; k++)
        (*table)[k] = log_factorial(k, NULL);
    return KC_OK;
}

static double log_choose(int64_t n, int64_t k, const double *table)
{
    return log_factorial(n, table) - log_factorial(k, table) - log_factorial(n - k, table);
}

/* For `hits` past the mean, from where the terms fall. */
static double falling_tail(int64_t hits, int64_t drawn, int64_t marked, int64_t all,
                           const double *table)
{
    double term = 1, sum = 1;
    for (int64_t k = hits; term > 1e-17 * sum; k++) {
        term *= (double)(marked - k) * (double)(drawn - k) /
                ((double)(k + 1) * (double)(all - marked - drawn + k + 1));
        sum += term;
    }
    return log_choose(marked, hits, table) + log_choose(all - marked, drawn - hits, table) -
           log_choose(all, drawn, table) + kc_stats_log(sum);
}

double kc_tail_hypergeometric(int64_t hits, int64_t drawn, int64_t marked, int64_t all,
                              const double *log_factorials)
{
    if (drawn < 0 || marked < 0 || drawn > all || marked > all)
        return NAN;
    if (hits <= KC_MAX(0, drawn + marked - all))
        return 0;
    if (hits > KC_MIN(drawn, marked))
        return -INFINITY;
    if ((double)hits * (double)all > (double)drawn * (double)marked)
        return falling_tail(hits, drawn, marked, all, log_factorials);
    /* Fewer marked ones are more unmarked ones. */
    return kc_stats_log_complement(
        falling_tail(drawn - hits + 1, drawn, all - marked, all, log_factorials));
}
