#include "analysis/modules/eigengene.h"

#include "analysis/conditions/vectors.h"
#include "core/random.h"

#include <math.h>
#include <string.h>

enum { MOST_STEPS = 5000 };

#define SETTLED 1e-12 /* the largest change in a step */

static double dot(const double *a, const double *b, int32_t count)
{
    double sum = 0;
    int32_t whole = count / KC_VECTOR_WIDTH * KC_VECTOR_WIDTH;
    for (int32_t i = whole; i < count; i++)
        sum += a[i] * b[i];
    return kc_vector_dot(a, b, whole) + sum;
}

static void add(double *sum, double factor, const double *row, int32_t count)
{
    kc_vector_add(sum, factor, row, count - count % 2);
    if (count % 2)
        sum[count - 1] += factor * row[count - 1];
}

/* To length 1, unless it is 0. Returns the length that it had. */
static double normalise(double *values, int32_t count)
{
    double length = sqrt(dot(values, values, count));
    for (int32_t i = 0; i < count && length > 0; i++)
        values[i] /= length;
    return length;
}

/* To mean 0 and length 1, with 0 for NaN. False for a constant row, which becomes 0. */
static bool standardise(double *row, int32_t samples)
{
    double sum = 0, origin = NAN;
    int32_t present = 0;
    for (int32_t s = 0; s < samples; s++)
        if (!isnan(row[s])) {
            origin = present++ ? origin : row[s];
            sum += row[s] - origin;
        }
    for (int32_t s = 0; s < samples; s++)
        row[s] = isnan(row[s]) ? 0 : row[s] - origin - sum / present;
    return normalise(row, samples) > 0;
}

/* The power method, from a seeded mixture of the genes. Returns the eigenvalue. */
static double iterate(const kc_profiles *genes, kc_eigengene *eigengene, double *next)
{
    int32_t samples = genes->samples;
    double *current = eigengene->values, eigenvalue = 0;
    kc_random random = {0};
    memset(current, 0, (size_t)samples * sizeof *current);
    for (int32_t g = 0; g < genes->genes; g++)
        add(current, kc_random_unit(&random), kc_profiles_row(genes, g), samples);
    normalise(current, samples);
    eigengene->converged = false;
    for (int step = 0; step < MOST_STEPS && !eigengene->converged; step++) {
        memset(next, 0, (size_t)samples * sizeof *next);
        for (int32_t g = 0; g < genes->genes; g++) {
            const double *row = kc_profiles_row(genes, g);
            add(next, dot(row, current, samples), row, samples);
        }
        eigenvalue = normalise(next, samples);
        eigengene->converged = true;
        for (int32_t s = 0; s < samples; s++) {
            eigengene->converged &= fabs(next[s] - current[s]) <= SETTLED;
            current[s] = next[s];
        }
    }
    return eigenvalue;
}

/* The sign that follows the genes' mean, or the first gene where they cancel. */
static double sign_of(const kc_profiles *genes, const double *values)
{
    double sum = 0;
    for (int32_t g = 0; g < genes->genes; g++)
        sum += dot(kc_profiles_row(genes, g), values, genes->samples);
    if (fabs(sum) < 1e-9)
        sum = dot(genes->values, values, genes->samples);
    return sum < 0 ? -1 : 1;
}

kc_status kc_eigengene_find(const kc_profiles *profiles, kc_eigengene *eigengene, kc_error *error)
{
    kc_status status;
    kc_profiles genes = {.genes = profiles->genes, .samples = profiles->samples};
    int32_t varying = 0;
    double *next = NULL;
    bool *absent = NULL;
    KC_TRY(KC_ALLOCATE(genes.values, (size_t)genes.genes * (size_t)genes.samples, error));
    KC_TRY(KC_ALLOCATE(next, genes.samples, error));
    KC_TRY(KC_ALLOCATE(absent, genes.samples, error));
    KC_TRY(kc_impute(profiles, &genes, error));
    for (int32_t s = 0; s < genes.samples; s++)
        absent[s] = isnan(genes.values[s]);
    for (int32_t g = 0; g < genes.genes; g++)
        varying += standardise(kc_profiles_row(&genes, g), genes.samples);
    double eigenvalue = iterate(&genes, eigengene, next);
    double sign = varying ? sign_of(&genes, eigengene->values) : NAN;
    eigengene->variance_explained = varying ? eigenvalue / varying : NAN;
    for (int32_t s = 0; s < genes.samples; s++)
        eigengene->values[s] *= absent[s] ? NAN : sign;
cleanup:
    free(genes.values);
    free(next);
    free(absent);
    return status;
}

double kc_eigengene_correlate(const double *x, const double *y, int32_t samples, int32_t *both)
{
    double first_x = 0, first_y = 0, mean_x = 0, mean_y = 0, xx = 0, xy = 0, yy = 0;
    *both = 0;
    /* Measured from the first values, so that a constant has no variance at all. */
    for (int32_t s = 0; s < samples; s++) {
        if (isnan(x[s]) || isnan(y[s]))
            continue;
        if ((*both)++ == 0) {
            first_x = x[s];
            first_y = y[s];
        }
        mean_x += x[s] - first_x;
        mean_y += y[s] - first_y;
    }
    if (*both < 3)
        return NAN;
    mean_x /= *both;
    mean_y /= *both;
    for (int32_t s = 0; s < samples; s++) {
        double a = x[s] - first_x - mean_x, b = y[s] - first_y - mean_y;
        if (isnan(a) || isnan(b))
            continue;
        xx += a * a;
        xy += a * b;
        yy += b * b;
    }
    return xx > 0 && yy > 0 ? KC_MAX(-1, KC_MIN(1, xy / (sqrt(xx) * sqrt(yy)))) : NAN;
}
