#include "analysis/threshold/spacing.h"

#include "core/memory.h"
#include "core/stats/elementary.h"
#include "core/stats/sort.h"

#include <gsl/gsl_interp.h>
#include <math.h>
#include <string.h>

enum { LEAST_KNOTS = 5, WIDEST_SPACING = 3 };

/* Solvers differ by less than this, so no choice may hang on it. */
#define SOLVER_NOISE 1e-10

static int32_t keep_distinct(double *values, int32_t count, double epsilon)
{
    int32_t kept = count > 0;
    for (int32_t i = 1; i < count; i++)
        if (values[i] - values[kept - 1] > KC_MAX(epsilon, SOLVER_NOISE))
            values[kept++] = values[i];
    return kept;
}

/* Against Poisson's exponential. `observed` is scratch space. */
static double chi_square_of(const double *values, int32_t count, int32_t bins, double *observed)
{
    double width = (double)WIDEST_SPACING / bins, sum = 0;
    memset(observed, 0, (size_t)bins * sizeof *observed);
    for (int32_t i = 1; i < count; i++) {
        double bin = (values[i] - values[i - 1]) * count / width;
        if (bin >= 0 && bin < bins)
            observed[(int32_t)bin]++;
    }
    for (int32_t bin = 0; bin < bins; bin++) {
        double expected = count * (kc_stats_exp(-bin * width) - kc_stats_exp(-(bin + 1) * width));
        sum += (observed[bin] - expected) * (observed[bin] - expected) / expected;
    }
    return sum;
}

/* Maps each value to its share of the spectrum, by Akima's spline. `knots` is scratch space. */
static kc_status unfold(const double *values, int32_t count, int32_t pace, double *knots,
                        double *unfolded, kc_error *error)
{
    int32_t knot_count = count / pace;
    double *x = knots, *y = knots + knot_count;
    for (int32_t i = 0; i < knot_count; i++) {
        int32_t at = i + 1 < knot_count ? i * pace : count - 1;
        x[i] = values[at];
        y[i] = (double)(at + 1) / count;
    }
    gsl_interp *spline = gsl_interp_alloc(gsl_interp_akima, (size_t)knot_count);
    if (!spline)
        return kc_fail(error, "out of memory for a spline");
    gsl_interp_accel place = {0};
    gsl_interp_init(spline, x, y, (size_t)knot_count);
    for (int32_t i = 1; i < count - 1; i++)
        unfolded[i] = gsl_interp_eval(spline, x, y, values[i], &place);
    gsl_interp_free(spline);
    unfolded[0] = 0;
    unfolded[count - 1] = 1;
    return KC_OK;
}

kc_status kc_spacing_test(double *values, int32_t count, const kc_spacing_options *options,
                          int32_t *distinct, double *chi_square, kc_error *error)
{
    KC_CHECK(kc_sort_doubles(values, (size_t)count, error));
    *distinct = count = keep_distinct(values, count, options->epsilon);
    *chi_square = NAN;
    if (count < options->mineigens)
        return KC_OK;
    kc_status status = KC_OK;
    double *observed, sum = 0;
    KC_CHECK(KC_ALLOCATE(observed, (size_t)options->bins + 3 * (size_t)count, error));
    double *unfolded = observed + options->bins, *knots = unfolded + count;
    if (!options->spline)
        *chi_square = chi_square_of(values, count, options->bins, observed);
    for (int32_t pace = options->minpace;
         options->spline && pace <= options->maxpace && count / pace >= LEAST_KNOTS; pace++) {
        KC_TRY(unfold(values, count, pace, knots, unfolded, error));
        sum += chi_square_of(unfolded, count, options->bins, observed);
        *chi_square = sum / (pace - options->minpace + 1);
    }
cleanup:
    free(observed);
    return status;
}
