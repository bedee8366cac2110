/* Columns that were computed from others. */
#include "io/matrix/column_values.h"

#include <math.h>

/* Of a run of columns in one row, beside the value that may sum them up. */
typedef struct {
    double own, count, sum, squares, least, most;
    double below, above, next_below, next_above;
} running_sums;

static void add_to_run(running_sums *run, double value)
{
    if (isnan(value))
        return;
    run->count++, run->sum += value, run->squares += value * value;
    run->least = KC_MIN(run->least, value), run->most = KC_MAX(run->most, value);
    run->below += value<run->own, run->above += value> run->own;
    run->next_below = value <= run->own ? KC_MAX(run->next_below, value) : run->next_below;
    run->next_above = value >= run->own ? KC_MIN(run->next_above, value) : run->next_above;
}

enum { SUM, MEAN, MEDIAN, DEVIATION, VARIANCE, LEAST, MOST, SUMMARIES };

/* A bit for each summary that the value is, to within rounding. */
static unsigned match_summaries(const running_sums *run, int32_t *telling)
{
    if (isnan(run->own) || run->count == 0)
        return ~0u;
    double variance = run->most > run->least
                          ? (run->squares - run->sum * run->sum / run->count) / (run->count - 1)
                          : 0;
    double summaries[] = {run->sum,
                          run->sum / run->count,
                          (run->next_below + run->next_above) / 2,
                          sqrt(variance),
                          variance,
                          run->least,
                          run->most};
    unsigned kinds = 0;
    *telling += variance > 0;
    for (int i = 0; i < SUMMARIES; i++) {
        double rounding = i >= LEAST ? 0 : 0.03 * summaries[i == VARIANCE ? VARIANCE : DEVIATION];
        kinds |= (unsigned)(fabs(run->own - summaries[i]) <= rounding) << i;
    }
    return 2 * KC_MAX(run->below, run->above) > run->count ? kinds & ~(1u << MEDIAN) : kinds;
}

/* The rows whose values differ most, where rounding matters least. Returns their number. */
static int32_t choose_varied_rows(const kc_value_columns *values, int32_t item, int32_t *rows,
                                  int32_t most)
{
    const double *a = values->items[item > 0 ? item - 1 : 1].values,
                 *own = values->items[item].values;
    const double *b = values->items[values->count / 2 + (values->count / 2 == item)].values;
    int32_t count = 0;
    for (int32_t row = 0; row < values->rows; row++) {
        double spread = fabs(a[row] - b[row]) + fabs(own[row] - b[row]);
        values->scratch[row] = isnan(spread) ? 0 : spread;
        int32_t at = count < most ? count++ : most;
        for (; at > 0 && values->scratch[rows[at - 1]] < values->scratch[row]; at--)
            rows[at] = rows[at - 1];
        rows[at] = row;
    }
    return count;
}

static running_sums start_run(const kc_value_columns *values, int32_t item, int32_t row)
{
    return (running_sums){values->items[item].values[row], .least = INFINITY, .most = -INFINITY,
                          .next_below = -INFINITY, .next_above = INFINITY};
}

/* The summaries of a run that hold in all these rows, if that is beyond chance and no mere copy. */
static unsigned check_run(const kc_value_columns *values, int32_t item, int32_t first, int32_t last,
                          const int32_t *rows, int32_t count)
{
    unsigned kinds = ~0u;
    int32_t telling = 0;
    for (int32_t i = count - 1; i >= 0 && kinds; i--) {
        running_sums run = start_run(values, item, rows[i]);
        for (int32_t column = first; column <= last; column++)
            add_to_run(&run, values->items[column].values[rows[i]]);
        kinds &= match_summaries(&run, &telling);
    }
    for (int32_t column = first; column <= last && kinds; column++) {
        int32_t equal = 0;
        for (int32_t i = 0; i < count; i++)
            equal += values->items[column].values[rows[i]] == values->items[item].values[rows[i]];
        kinds *= equal < count;
    }
    return 0.5 * values->count * values->count * pow(0.03, telling) < 0.01 ? kinds : 0;
}

const char *kc_column_find_summary(const kc_value_columns *values, int32_t item)
{
    static const char *const names[] = {"sum",      "mean",  "median",  "standard deviation",
                                        "variance", "least", "greatest"};
    enum { ROWS = 12, MOST_RUNS = 20000, MOST_CHECKS = 2000 };
    int32_t rows[ROWS + 1], count = choose_varied_rows(values, item, rows, ROWS), telling = 0,
                            checks = 0;
    for (int32_t first = 0; count && first < KC_MIN(values->count, MOST_RUNS / values->count + 8);
         first++) {
        running_sums runs[] = {start_run(values, item, rows[0]),
                               start_run(values, item, rows[count / 2])};
        for (int32_t last = first; last < values->count && last != item && checks < MOST_CHECKS;
             last++) {
            add_to_run(&runs[0], values->items[last].values[rows[0]]);
            add_to_run(&runs[1], values->items[last].values[rows[count / 2]]);
            unsigned kinds = last > first ? match_summaries(&runs[0], &telling) : 0;
            if (!kinds || !(kinds & match_summaries(&runs[1], &telling)))
                continue;
            checks += 1 + (last - first) / 100;
            if ((kinds = check_run(values, item, first, last, rows, count)))
                return names[__builtin_ctz(kinds)];
        }
    }
    return NULL;
}

enum { LEAST_ROWS = 24, NEIGHBOURS = 4, MOST_TERMS = 120 };

/* The mean product of two columns' differences from a third. */
static double product_about(const kc_value_columns *values, int32_t centre, int32_t one,
                            int32_t other)
{
    const double *m = values->items[centre].logs, *a = values->items[one].logs,
                 *b = values->items[other].logs;
    double n = 0, x = 0, y = 0, xy = 0;
    for (int32_t row = 0; row < values->rows; row++)
        if (!isnan(m[row] + a[row] + b[row]))
            n++, x += a[row] - m[row], y += b[row] - m[row],
                xy += (a[row] - m[row]) * (b[row] - m[row]);
    return n >= LEAST_ROWS ? (xy - x * y / n) / n : NAN;
}

/* Lists the nearest columns, and returns their number; 0 if this one, unless suspect, has noise of
 * its own, which its differences from any two of them would share. */
static int32_t find_neighbours(const kc_value_columns *values, int32_t item, const bool *usable,
                               bool is_suspect, int32_t near[MOST_TERMS + 1])
{
    int32_t count = 0;
    double distances[MOST_TERMS + 1], shared = 0, total = 0;
    for (int32_t other = 0; other < values->count; other++) {
        double distance =
            other == item || !usable[other] ? NAN : product_about(values, item, other, other);
        if (isnan(distance))
            continue;
        int32_t at = count < MOST_TERMS ? count++ : MOST_TERMS;
        for (; at > 0 && distances[at - 1] > distance; at--)
            near[at] = near[at - 1], distances[at] = distances[at - 1];
        near[at] = other, distances[at] = distance;
    }
    for (int32_t i = 1; i < KC_MIN(count, NEIGHBOURS); i++)
        for (int32_t k = 0; k < i; k++) {
            shared += product_about(values, item, near[i], near[k]);
            total += (distances[i] + distances[k]) / 2;
        }
    return is_suspect || shared < 0.3 * total ? count : 0;
}

static double dot(const double *a, const double *b, int32_t length)
{
    double sum = 0;
    for (int32_t i = 0; i < length; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Least squares by Gram and Schmidt, over the differences of the columns from the nearest. What
 * they fit exactly is an average of them, or a difference of averages such as a fold change. */
kc_status kc_column_is_mixture(const kc_value_columns *values, int32_t item, const bool *usable,
                               bool is_suspect, bool *is_mixture, kc_error *error)
{
    int32_t near[MOST_TERMS + 1], terms = find_neighbours(values, item, usable, is_suspect, near),
                                  rows = 0, stride = values->rows;
    double *vectors;
    *is_mixture = false;
    if (terms < 2)
        return KC_OK;
    terms = KC_MIN(terms, 3 * stride / 4);
    KC_CHECK(KC_ALLOCATE(vectors, (terms + 1) * stride, error));
    for (int32_t row = 0; row < stride; row++) {
        double base = values->items[near[0]].values[row], own = values->items[item].values[row],
               size = 0;
        for (int32_t k = 0; k <= terms; k++) {
            double value = k + 1 < terms ? values->items[near[k + 1]].values[row] - base
                           : k < terms   ? own - base
                                         : own;
            vectors[k * stride + rows] = value;
            size += k + 1 < terms ? fabs(value) : 0 * value;
        }
        for (int32_t k = 0; k <= terms; k++)
            vectors[k * stride + rows] /= size;
        rows += size > 0;
    }
    double *average = vectors + (terms - 1) * stride, *difference = average + stride;
    double before = fmin(dot(average, average, rows), dot(difference, difference, rows));
    for (double *term = vectors; term < average; term += stride)
        for (double *later = term + stride, length = dot(term, term, rows);
             later <= difference && length > 1e-12; later += stride) {
            double share = dot(term, later, rows) / length;
            for (int32_t row = 0; row < rows; row++)
                later[row] -= share * term[row];
        }
    double after = fmin(dot(average, average, rows), dot(difference, difference, rows));
    *is_mixture = rows > terms + 4 && after * rows / (rows - terms) < 0.005 * before;
    free(vectors);
    return KC_OK;
}
