#include "core/stats/normal.h"

#include <math.h>

/* The C library's log differs between machines. With x = m 2^e and t = (m - 1) / (m + 1),
 * ln x = e ln 2 + 2 (t + t^3/3 + t^5/5 + ...); |t| < 0.172, so seven terms give 12 digits. */
static double portable_log(double x)
{
    int exponent;
    frexp(x * M_SQRT1_2, &exponent);
    double m = ldexp(x, -exponent), t = (m - 1) / (m + 1), square = t * t;
    double tail = 1.0 / 7 + square * (1.0 / 9 + square * (1.0 / 11 + square * (1.0 / 13)));
    double series = 1 + square * (1.0 / 3 + square * (1.0 / 5 + square * tail));
    return exponent * M_LN2 + 2 * t * series;
}

/* Marsaglia's polar method, which needs no sine. */
void kc_normal_fill(kc_random *random, double *values, int64_t count)
{
    for (int64_t i = 0; i < count;) {
        double u = 2 * kc_random_unit(random) - 1;
        double v = 2 * kc_random_unit(random) - 1;
        double radius = u * u + v * v;
        if (radius >= 1 || radius == 0)
            continue;
        double factor = sqrt(-2 * portable_log(radius) / radius);
        values[i++] = u * factor;
        if (i < count)
            values[i++] = v * factor;
    }
}
