/* A few donors that are high in both genes can raise a whole group's r. So where donors have
 * samples enough, it is their own r that is compared. Otherwise it is the samples' pulls. */
#include "analysis/contrast/across_donors.h"

#include "analysis/conditions/vectors.h"

#include <math.h>

enum { LEAST_FOR_R = 4, USUAL_FOR_R = 10 };

/* Replaces the x of these places by their r. */
static void correlate(const int32_t *places, int32_t count, double *x, const double *y)
{
    double n = 0, sum_x = 0, sum_y = 0, xx = 0, xy = 0, yy = 0;
    for (int32_t i = 0; i < count; i++) {
        double a = x[places[i]], b = y[places[i]];
        if (!isnan(a))
            n++, sum_x += a, sum_y += b, xx += a * a, xy += a * b, yy += b * b;
    }
    double spread_x = n * xx - sum_x * sum_x, spread_y = n * yy - sum_y * sum_y;
    bool has_r = n >= LEAST_FOR_R && spread_x > 1e-9 * n * xx && spread_y > 1e-9 * n * yy;
    double r = has_r ? (n * xy - sum_x * sum_y) / sqrt(spread_x * spread_y) : NAN;
    for (int32_t i = 0; i < count; i++)
        x[places[i]] = r;
}

double kc_across_donors_log_p(const kc_donors *donors, const double *is_in_b, double *x,
                              const double *y, double r)
{
    int32_t samples = donors->starts[donors->count];
    if (samples < USUAL_FOR_R * donors->count) {
        for (int32_t place = 0; place < samples; place++)
            x[place] = KC_PULL(x[place], y[place], r);
    } else {
        for (int32_t donor = 0; donor < donors->count; donor++) {
            const int32_t *places = donors->places + donors->starts[donor];
            int32_t count = donors->starts[donor + 1] - donors->starts[donor], in_a = 0;
            while (in_a < count && !is_in_b[places[in_a]])
                in_a++;
            correlate(places, in_a, x, y);
            correlate(places + in_a, count - in_a, x, y);
        }
    }
    return kc_donors_test(donors, x, (kc_predictor){.numbers = is_in_b}).log_p;
}
