#include "conditions/dependence.h"

#include "conditions/vectors.h"
#include "stats/tails.h"

#include <math.h>

/* A sum of squares that a fit shrinks by so much holds only rounding. */
#define VANISHED 1e-12

/* Columns of `count` values, padded with zeros. */
typedef struct {
    int32_t count;
    double *x, *y, *line, *curve;
} columns;

/* Starting from the first sample makes a constant exactly 0. Halves cannot overflow. */
static columns gather(const kc_points *points, const double *numbers, double *scratch)
{
    size_t stride = (size_t)points->member_count + KC_VECTOR_WIDTH;
    columns data = {0, scratch, scratch + stride, scratch + 2 * stride, scratch + 3 * stride};
    double widest = 0;
    for (int32_t i = 0, first = -1; i < points->member_count; i++) {
        int32_t place = points->members[i];
        if (isnan(numbers[place]))
            continue;
        first = first < 0 ? place : first;
        data.x[data.count] = (double)points->x[place] - points->x[first];
        data.y[data.count] = (double)points->y[place] - points->y[first];
        double offset = data.line[data.count++] = numbers[place] / 2 - numbers[first] / 2;
        widest = KC_MAX(widest, fabs(offset));
    }
    for (int column = 0; column < 4; column++)
        kc_vector_pad(scratch + (size_t)column * stride, data.count);
    if (widest > 0)
        kc_vector_scale(data.line, 1 / widest, data.count);
    return data;
}

/* Takes out the part along a unit vector. */
static void project_out(double *values, const double *unit, int32_t count)
{
    kc_vector_add(values, -kc_vector_dot(values, unit, count), unit, count);
}

/* To length 1, unless next to nothing is left of `before`: then to 0, and false. */
static bool normalise(double *values, double before, int32_t count)
{
    double squares = kc_vector_dot(values, values, count);
    bool is_left = squares > VANISHED * before;
    kc_vector_scale(values, is_left ? 1 / sqrt(squares) : 0, count);
    return is_left;
}

/* An orthonormal line and parabola in the number. With two values, the parabola is 0. */
static bool make_trends(const columns *data)
{
    kc_vector_centre(data->line, data->count);
    if (!normalise(data->line, 0, data->count))
        return false;
    kc_vector_multiply(data->curve, data->line, data->line, data->count);
    double before = kc_vector_dot(data->curve, data->curve, data->count);
    kc_vector_centre(data->curve, data->count);
    project_out(data->curve, data->line, data->count);
    normalise(data->curve, before, data->count);
    return true;
}

static bool remove_trends(double *gene, const columns *data)
{
    kc_vector_centre(gene, data->count);
    double before = kc_vector_dot(gene, gene, data->count);
    project_out(gene, data->line, data->count);
    project_out(gene, data->curve, data->count);
    return normalise(gene, before, data->count);
}

/* It overwrites `unit`. */
static double fourth_powers(double *unit, int32_t count)
{
    kc_vector_multiply(unit, unit, unit, count);
    return kc_vector_dot(unit, unit, count);
}

/* Box and Watson (1962): the share of its degrees of freedom that gives the F test the variance
 * which r^2 has over all shuffles. */
static double share_of_freedom(double a, double b, double n)
{
    double pairs = n * (n - 1), triples = pairs * (n - 2), mean = 1 / (n - 1);
    double square = a * b / n + (4 * a * b + 3 * (1 - a) * (1 - b)) / pairs +
                    (1 - 2 * a) * (1 - 2 * b) * (6 + 9 / (n - 3)) / triples;
    double variance = square - mean * mean;
    double share = variance > 0 ? 2 * mean * (mean * (1 - mean) / variance - 1) : 1;
    return KC_MIN(1, share);
}

double kc_dependence_log_p(double r_squared, double a, double b, double n)
{
    double share = share_of_freedom(a, b, n);
    return kc_tail_beta(share * (n - 2) / 2, share / 2, 1 - r_squared, r_squared);
}

kc_finding kc_dependence_test(const kc_points *points, const double *numbers, double *scratch)
{
    const kc_finding untested = {NAN, NAN, NAN};
    columns data = gather(points, numbers, scratch);
    int32_t n = data.count;
    if (n < KC_DEPENDENCE_LEAST_SAMPLES || !make_trends(&data) || !remove_trends(data.x, &data) ||
        !remove_trends(data.y, &data))
        return untested;
    /* Each sample's pull on r. They sum to 0, and a gene's spread alone moves them little. */
    double r = kc_vector_dot(data.x, data.y, n), *pull = data.curve;
    if (!((1 - r) * (1 + r) > VANISHED))
        return untested;
    kc_vector_pulls(pull, data.x, data.y, r, n);
    double slope = kc_vector_dot(pull, data.line, n) * sqrt(n);
    if (!normalise(pull, VANISHED / n, n))
        return untested;
    double fit = kc_vector_dot(pull, data.line, n), r_squared = KC_MIN(1, fit * fit);
    double log_p =
        kc_dependence_log_p(r_squared, fourth_powers(pull, n), fourth_powers(data.line, n), n);
    return isfinite(log_p) ? (kc_finding){log_p, (float)slope, (float)r_squared} : untested;
}
