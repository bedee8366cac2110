#include "io/matrix/column_values.h"

#include <math.h>
#include <string.h>

enum { LEAST_ROWS = 20, LARGEST_LOG = 30 };

static bool varies(const kc_column_probe *probe, const float *row)
{
    int32_t filled = 0;
    for (int32_t i = 0; i < probe->count; i++)
        filled += probe->columns[i].is_reference && fabsf(row[probe->columns[i].sample]) > 0;
    return filled > 1;
}

/* From each stretch of the table, the first row that is not all but empty. */
static void take_rows(kc_column_probe *probe, const kc_matrix *matrix)
{
    for (int32_t gene = 0, stretch = -1; gene < matrix->genes.count; gene++) {
        const float *row = kc_matrix_row(matrix, gene);
        int32_t own = (int32_t)((int64_t)gene * KC_PROBE_ROWS / matrix->genes.count);
        if (own == stretch || !varies(probe, row))
            continue;
        for (int32_t i = 0; i < probe->count; i++)
            probe->columns[i].values[probe->rows] = row[probe->columns[i].sample];
        stretch = own, probe->rows++;
    }
}

typedef struct {
    double n, x, y, xx, yy, xy;
} moments;

static void add_pair(moments *sums, double x, double y)
{
    if (isfinite(x + y))
        sums->n++, sums->x += x, sums->y += y, sums->xx += x * x, sums->yy += y * y,
            sums->xy += x * y;
}

static double variance(double n, double sum, double squares)
{
    return (squares - sum * sum / n) / n;
}

static double correlation(moments m)
{
    double spread = variance(m.n, m.x, m.xx) * variance(m.n, m.y, m.yy);
    return spread > 1e-12 ? (m.xy - m.x * m.y / m.n) / m.n / sqrt(spread) : 0;
}

static void describe(kc_probed_column *column, int32_t rows)
{
    for (const float *value = column->values; value < column->values + rows; value++)
        if (!isnan(*value)) {
            column->present++, column->nonzero += *value != 0, column->size += fabsf(*value);
            column->fractions += *value != truncf(*value), column->negatives += *value < 0;
            column->is_unlogged |= *value > LARGEST_LOG;
        }
    column->size /= KC_MAX(column->present, 1);
    column->fractions /= KC_MAX(column->nonzero, 1);
    column->negatives /= KC_MAX(column->nonzero, 1);
    column->is_unlogged |= column->fractions == 0;
    double scale = column->nonzero ? 30 / column->size : 0;
    for (int32_t row = 0; row < rows; row++)
        column->logs[row] =
            copysignf(logf((float)(1 + fabsf(column->values[row]) * scale)), column->values[row]);
}

static void compare_with_rows(kc_probed_column *column, const moments *rows, int32_t count)
{
    moments level = {0}, spread = {0}, total = {0};
    for (int32_t row = 0; row < count; row++) {
        double own = column->logs[row], counted = column->is_reference;
        double n = rows[row].n - counted, sum = rows[row].x - counted * own;
        add_pair(&level, own, sum / n);
        add_pair(&total, column->values[row], rows[row].y - counted * column->values[row]);
        if (sum / n > 1.5) /* low genes are spread by their noise alone */
            add_pair(&spread, own - sum / n,
                     sqrt(variance(n, sum, rows[row].xx - counted * own * own)));
    }
    column->width = sqrt(fmax(variance(level.n, level.x, level.xx), 0));
    column->completes_centring = correlation(total) < -0.9;
    column->follows = correlation(level);
    column->follows_spread = correlation(spread);
}

/* Rows of values are scaled to about 1, but not the lowest, which hold little but rounding. */
static void find_cosines(kc_column_probe *probe, bool of_logs)
{
    int32_t count = probe->count;
    double *products = probe->cosines[of_logs], scaled[KC_PROBE_COLUMNS];
    for (int32_t row = 0; row < probe->rows; row++) {
        moments all = {0};
        for (int32_t i = 0; i < count; i++) {
            const kc_probed_column *column = &probe->columns[i];
            scaled[i] = of_logs ? column->logs[row] : column->values[row];
            if (column->is_reference)
                add_pair(&all, scaled[i], fabsf(column->values[row]) / column->size);
        }
        double scale = of_logs ? 1 : ldexp(1, -ilogb(fmax(all.y / all.n, 0.25)));
        for (int32_t i = 0; i < count; i++) {
            scaled[i] = scale * (isnan(scaled[i]) ? all.x / all.n : scaled[i]);
            for (int32_t k = 0; k <= i; k++)
                products[i * count + k] += scaled[i] * scaled[k];
        }
    }
    for (int32_t i = 0; i < count; i++) {
        scaled[i] = products[i * count + i] > 0 ? 1 / sqrt(products[i * count + i]) : 0;
        for (int32_t k = 0; k <= i; k++)
            products[k * count + i] = products[i * count + k] *= scaled[i] * scaled[k];
    }
}

kc_status kc_column_probe_fill(kc_column_probe *probe, const kc_matrix *matrix, kc_error *error)
{
    moments rows[KC_PROBE_ROWS] = {0};
    int32_t unlogged = 0;
    take_rows(probe, matrix);
    for (kc_probed_column *one = probe->columns; one < probe->columns + probe->count; one++) {
        describe(one, probe->rows);
        for (int32_t row = 0; row < probe->rows && one->is_reference; row++)
            add_pair(&rows[row], one->logs[row], one->values[row]);
        unlogged += one->is_unlogged;
    }
    for (int32_t i = 0; i < probe->count; i++)
        compare_with_rows(&probe->columns[i], rows, probe->rows);
    for (int of_logs = 0; of_logs <= (2 * unlogged > probe->count); of_logs++) {
        KC_CHECK(KC_ALLOCATE(probe->cosines[of_logs], probe->count * probe->count, error));
        find_cosines(probe, of_logs);
    }
    return KC_OK;
}

/* Forward selection, by Cholesky's steps, for as long as a column explains more than chance. */
static double fit(const kc_column_probe *probe, const double *cosines, int32_t item,
                  const bool *usable)
{
    enum { MOST_STEPS = 40 };
    int32_t count = probe->count;
    double left[KC_PROBE_COLUMNS], shared[KC_PROBE_COLUMNS], nearest = 0;
    float chance = 3 * logf((float)count) / (float)probe->rows;
    double steps[MOST_STEPS][KC_PROBE_COLUMNS];
    for (int32_t i = 0; i < count; i++)
        left[i] = cosines[i * count + i], shared[i] = cosines[item * count + i];
    for (int32_t step = 0; step < KC_MIN(MOST_STEPS, probe->rows / 4); step++) {
        int32_t best = -1;
        double gain = step ? chance * left[item] : 0;
        for (int32_t i = 0; i < count; i++)
            if (usable[i] && i != item && left[i] > 1e-10 && shared[i] * shared[i] > gain * left[i])
                gain = shared[i] * shared[i] / left[i], best = i;
        if (best < 0)
            break;
        double *own = memcpy(steps[step], cosines + best * count, count * sizeof *own);
        for (int32_t k = 0; k < step; k++)
            for (int32_t i = 0; i < count; i++)
                own[i] -= steps[k][best] * steps[k][i];
        double scale = 1 / sqrt(left[best]), weight = own[item] * scale;
        for (int32_t i = 0; i < count; i++)
            own[i] *= scale, left[i] -= own[i] * own[i], shared[i] -= weight * own[i];
        nearest = step ? nearest : left[item];
    }
    return nearest > 1e-8 ? left[item] / nearest : 1;
}

double kc_column_own_noise(const kc_column_probe *probe, int32_t item, const bool *usable)
{
    const kc_probed_column *column = &probe->columns[item];
    if (column->completes_centring || column->nonzero < LEAST_ROWS ||
        2 * column->present < probe->rows)
        return 1;
    double noise = fit(probe, probe->cosines[0], item, usable);
    /* Logs show a geometric mean, but never as exactly as a caller may act on. */
    return probe->cosines[1]
               ? fmin(noise, KC_COLUMN_EXACT + fit(probe, probe->cosines[1], item, usable))
               : noise;
}

static bool is_midway(const kc_column_probe *probe, int32_t row, int32_t item, int32_t unused)
{
    double twice = 2.0 * probe->columns[item].values[row];
    for (int32_t i = 0; i < probe->count; i++)
        for (int32_t k = 0; k <= i && i != item && i != unused; k++)
            if (k != item && k != unused &&
                fabs(twice - probe->columns[i].values[row] - probe->columns[k].values[row]) <
                    1e-5 * fabs(twice))
                return true;
    return false;
}

/* Where values are few or coarse, any column is midway between some; the control shows that. */
bool kc_column_is_picked(const kc_column_probe *probe, int32_t item, int32_t control)
{
    const kc_probed_column *column = &probe->columns[item];
    int32_t tried = 0, by_chance = 0;
    for (int32_t row = 0; row < probe->rows && tried < 2 * LEAST_ROWS; row++) {
        if (!(fabsf(column->values[row]) > fmax(column->size / 2, column->fractions ? 0 : 50)))
            continue;
        if (!is_midway(probe, row, item, item))
            return false;
        tried++, by_chance += is_midway(probe, row, control, item);
    }
    for (int32_t i = 0; i < probe->count; i++)
        if (i != item && probe->cosines[0][item * probe->count + i] > 1 - 1e-8)
            return false; /* a mere copy */
    return tried >= LEAST_ROWS && 2 * by_chance < tried;
}

/* To within rounding in every row, and in too many for chance. */
static bool sums_up(const kc_column_probe *probe, int32_t item, int32_t first, int32_t end,
                    bool is_mean)
{
    int32_t telling = 0;
    for (int32_t row = 0; row < probe->rows; row++) {
        moments run = {0};
        for (int32_t i = first; i < end; i++)
            add_pair(&run, probe->columns[i].values[row], 0);
        double spread = sqrt(fmax(variance(run.n, run.x, run.xx), 0));
        double gap = fabs(probe->columns[item].values[row] - run.x / (is_mean ? run.n : 1));
        if (gap > 0.05 * spread + (probe->rows > LEAST_ROWS) * 1e-3 * probe->columns[item].size)
            return false;
        telling += gap < 0.05 * spread;
    }
    return telling >= 2 && 2 * telling > probe->rows;
}

bool kc_column_is_total(const kc_column_probe *probe, int32_t item)
{
    /* In a wide table, only of nearly all columns. */
    int32_t count = probe->count, reach = count > 64 ? 8 : count;
    for (int32_t first = 0; first < reach; first++)
        for (int32_t end = KC_MAX(first + 2 + (probe->rows < LEAST_ROWS), count - reach);
             end <= count; end++)
            if ((item < first || item >= end) &&
                (sums_up(probe, item, first, end, false) || sums_up(probe, item, first, end, true)))
                return true;
    return false;
}

kc_column_twins kc_column_compare_twins(const kc_column_probe *probe, const int32_t items[4])
{
    moments both = {0}, rest = {0};
    for (int32_t row = 0; row < probe->rows; row++) {
        double logs[4];
        bool is_high = true; /* so that rounding and pseudo-counts matter little */
        for (int i = 0; i < 4; i++) {
            const kc_probed_column *column = &probe->columns[items[i]];
            logs[i] = column->is_unlogged ? log2f(column->values[row]) : column->values[row];
            is_high &= column->negatives > 0.25 || column->values[row] > column->size / 8;
        }
        if (!is_high)
            continue;
        add_pair(&both, logs[0] - logs[1], logs[0] - logs[2]);
        add_pair(&rest, logs[0] - logs[1] - logs[2] + logs[3], 0);
    }
    return (kc_column_twins){variance(both.n, both.x, both.xx), variance(both.n, both.y, both.yy),
                             rest.n >= LEAST_ROWS ? variance(rest.n, rest.x, rest.xx) : NAN};
}
