#include "analysis/conditions/dependence.h"

#include "analysis/conditions/vectors.h"
#include "core/stats/tails.h"

#include <math.h>
#include <string.h>

/* A sum of squares that a fit shrinks by so much holds only rounding. */
#define VANISHED 1e-12

/* The same for the parabola, whose squares are found as a difference. */
#define NO_PARABOLA 1e-9

enum { PARABOLA_TERMS = 3 };

/* Columns of `count` values, padded with zeros. `used` is 1 up to there. */
typedef struct {
    int32_t count;
    double *x, *y, *z, *used;
    double mean_x, mean_y, mean_z, widest_z;
} columns;

/* Sums of products of the centred columns. */
typedef struct {
    double zz, zzz, zzzz, xx, xz, xzz, yy, yz, yzz;
} products;

typedef struct {
    double xx, xy, yy;
} residuals;

static double total(kc_duo strands)
{
    return strands[0] + strands[1];
}

/* Starting from the first sample makes a constant exactly 0. Halves cannot overflow. */
static columns gather(const kc_points *points, const double *numbers, double *scratch)
{
    size_t stride = (size_t)points->member_count + KC_VECTOR_WIDTH;
    double *x = scratch, *y = x + stride, *z = y + stride, *used = z + stride;
    double sum_x = 0, sum_y = 0, sum_z = 0, widest = 0;
    int32_t count = 0, i = 0;
    while (i < points->member_count && isnan(numbers[points->members[i]]))
        i++;
    if (i == points->member_count)
        return (columns){0};
    int32_t first = points->members[i];
    double origin_x = points->x[first], origin_y = points->y[first], origin_z = numbers[first] / 2;
    for (; i < points->member_count; i++) {
        int32_t place = points->members[i];
        double offset = numbers[place] / 2 - origin_z;
        if (isnan(offset))
            continue;
        sum_x += x[count] = points->x[place] - origin_x;
        sum_y += y[count] = points->y[place] - origin_y;
        sum_z += z[count] = offset;
        widest = KC_MAX(widest, fabs(offset));
        used[count++] = 1;
    }
    x[count] = y[count] = z[count] = used[count] = 0;
    return (columns){count, x, y, z, used, sum_x / count, sum_y / count, sum_z / count, widest};
}

/* With replicates, a gene's response to the number need not be smooth: each level loses its own
 * mean. Returns how many did, or 0 if a parabola fits them exactly, or they have under 2.5 samples
 * each. */
static int32_t remove_level_means(columns *data, const kc_points *points, const kc_feature *feature,
                                  double *scratch)
{
    int32_t levels = feature->level_count, taken = 0;
    double *sum_x = scratch, *sum_y = sum_x + levels, *size = sum_y + levels;
    if (levels <= PARABOLA_TERMS)
        return 0;
    memset(scratch, 0, 3 * (size_t)levels * sizeof *scratch);
    for (int32_t i = 0, row = 0; i < points->member_count; i++) {
        int32_t place = points->members[i], level = feature->levels[place];
        if (isnan(feature->numbers[place]))
            continue;
        sum_x[level] += data->x[row];
        sum_y[level] += data->y[row++];
        taken += size[level]++ == 0;
        if (5 * taken > 2 * data->count)
            return 0;
    }
    if (taken <= PARABOLA_TERMS)
        return 0;
    for (int32_t level = 0; level < levels; level++) {
        sum_x[level] /= KC_MAX(size[level], 1);
        sum_y[level] /= KC_MAX(size[level], 1);
    }
    for (int32_t i = 0, row = 0; i < points->member_count; i++) {
        int32_t place = points->members[i], level = feature->levels[place];
        if (isnan(feature->numbers[place]))
            continue;
        data->x[row] -= sum_x[level];
        data->y[row++] -= sum_y[level];
    }
    data->mean_x = data->mean_y = 0;
    return taken;
}

static products centre(const columns *data)
{
    kc_duo zz = {0, 0}, zzz = zz, zzzz = zz, xx = zz, xz = zz, xzz = zz, yy = zz, yz = zz, yzz = zz;
    const columns at = *data;
    double scale = 1 / at.widest_z;
    for (int32_t i = 0; i < at.count; i += 2) {
        kc_duo used = KC_DUO(at.used, i);
        kc_duo x = KC_DUO(at.x, i) = (KC_DUO(at.x, i) - at.mean_x) * used;
        kc_duo y = KC_DUO(at.y, i) = (KC_DUO(at.y, i) - at.mean_y) * used;
        kc_duo z = KC_DUO(at.z, i) = (KC_DUO(at.z, i) - at.mean_z) * scale * used;
        kc_duo square = z * z;
        zz += square;
        zzz += square * z;
        zzzz += square * square;
        xx += x * x;
        xz += x * z;
        xzz += x * square;
        yy += y * y;
        yz += y * z;
        yzz += y * square;
    }
    return (products){total(zz),  total(zzz), total(zzzz), total(xx), total(xz),
                      total(xzz), total(yy),  total(yz),   total(yzz)};
}

/* Takes out of each gene its line, and its part along the parabola that is orthogonal to that. */
static residuals remove_trends(const columns *data, const products *sums)
{
    const columns at = *data;
    double level = sums->zz / at.count, tilt = sums->zzz / sums->zz;
    double squares = sums->zzzz - level * sums->zz - tilt * sums->zzz;
    double per_square = squares > NO_PARABOLA * sums->zzzz ? 1 / squares : 0;
    double slope_x = sums->xz / sums->zz, bend_x = (sums->xzz - tilt * sums->xz) * per_square;
    double slope_y = sums->yz / sums->zz, bend_y = (sums->yzz - tilt * sums->yz) * per_square;
    kc_duo xx = {0, 0}, xy = xx, yy = xx;
    for (int32_t i = 0; i < at.count; i += 2) {
        kc_duo z = KC_DUO(at.z, i), parabola = (z - tilt) * z - level * KC_DUO(at.used, i);
        kc_duo x = KC_DUO(at.x, i) -= slope_x * z + bend_x * parabola;
        kc_duo y = KC_DUO(at.y, i) -= slope_y * z + bend_y * parabola;
        xx += x * x;
        xy += x * y;
        yy += y * y;
    }
    return (residuals){total(xx), total(xy), total(yy)};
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

static double log_tail(double r_squared, double share, double freedom)
{
    return kc_tail_beta(share * freedom / 2, share / 2, 1 - r_squared, r_squared);
}

double kc_dependence_log_p(double r_squared, double a, double b, double n)
{
    return log_tail(r_squared, share_of_freedom(a, b, n), n - 2);
}

/* The samples' pulls on r against the number, with each donor counted once. */
static double test_donors(const columns *data, const kc_points *points, const kc_feature *feature,
                          const double scales[2], double r, double *pulls)
{
    for (int32_t place = 0; place < feature->donors->starts[feature->donors->count]; place++)
        pulls[place] = NAN;
    for (int32_t i = 0, row = 0; i < points->member_count; i++)
        if (!isnan(feature->numbers[points->members[i]])) {
            double x = data->x[row] * scales[0], y = data->y[row++] * scales[1];
            pulls[points->members[i]] = KC_PULL(x, y, r);
        }
    return kc_donors_test(feature->donors, pulls, kc_feature_predictor(feature, 0)).log_p;
}

kc_test_finding kc_dependence_test(const kc_points *points, const kc_feature *feature,
                                   double *scratch)
{
    const kc_test_finding untested = {NAN, NAN, NAN};
    columns data = gather(points, feature->numbers, scratch);
    if (data.count < KC_DEPENDENCE_LEAST_SAMPLES || data.widest_z == 0)
        return untested;
    double *spare = data.used + points->member_count + KC_VECTOR_WIDTH;
    int32_t means = remove_level_means(&data, points, feature, spare);
    products sums = centre(&data);
    residuals left = remove_trends(&data, &sums);
    if (!(left.xx > VANISHED * sums.xx && left.yy > VANISHED * sums.yy))
        return untested;
    double n = data.count, scale_x = sqrt(n / left.xx), scale_y = sqrt(n / left.yy);
    double r = left.xy * scale_x * scale_y / n;

    /* Each sample's pull on r. They sum to 0, and a gene's spread alone moves them little. */
    kc_duo along = {0, 0}, squares = along, fourths = along;
    for (int32_t i = 0; i < data.count; i += 2) {
        kc_duo x = KC_DUO(data.x, i) * scale_x, y = KC_DUO(data.y, i) * scale_y;
        kc_duo pull = KC_PULL(x, y, r);
        along += pull * KC_DUO(data.z, i);
        squares += pull * pull;
        fourths += (pull * pull) * (pull * pull);
    }
    double uz = total(along), uu = total(squares);
    if (!(uu > VANISHED * VANISHED * n && (1 - r) * (1 + r) > VANISHED))
        return untested;
    double r_squared = KC_MIN(1, uz * uz / (uu * sums.zz));
    double share = share_of_freedom(total(fourths) / (uu * uu), sums.zzzz / (sums.zz * sums.zz), n);
    double log_p = log_tail(r_squared, share, n - means - 2);
    if (!isfinite(log_p))
        return untested;
    if (feature->donors->count) {
        double of_donors =
            test_donors(&data, points, feature, (double[]){scale_x, scale_y}, r, spare);
        log_p = of_donors < log_p ? log_p : of_donors;
    }
    return (kc_test_finding){log_p, (float)(uz / sqrt(n * sums.zz)), (float)r_squared};
}
