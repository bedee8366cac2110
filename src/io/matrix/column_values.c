#include "io/matrix/column_values.h"

#include <math.h>

enum { MOST_ROWS = 400, LEAST_TELLING = 8, LARGEST_LOG = 30 };

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void describe(kc_column_values *column, int32_t rows)
{
    double log_sum = 0;
    for (int32_t row = 0; row < rows; row++) {
        double value = column->values[row];
        if (isnan(value))
            continue;
        column->sorted[column->count++] = value;
        column->in_unit += value >= 0 && value <= 1;
        column->telling += value != 0 && fabs(value) < 1000;
        column->whole += value != 0 && fabs(value) < 1000 && value == floor(value);
    }
    qsort(column->sorted, (size_t)column->count, sizeof(double), compare_doubles);
    int32_t tenth = column->count / 10, last = KC_MAX(column->count - 1, 0);
    column->high = fmax(fabs(column->sorted[tenth]), fabs(column->sorted[last - tenth]));
    column->whole /= KC_MAX(column->telling, 1);
    column->in_unit /= KC_MAX(column->count, 1);
    bool is_unlogged =
        column->sorted[0] >= 0 && (column->sorted[last] > LARGEST_LOG || column->whole > 0.9);
    int32_t logged = 0;
    for (int32_t row = 0; row < rows; row++) {
        double value = column->values[row];
        column->logs[row] = !is_unlogged ? value : value > 0 ? log2(value) : NAN;
        logged += !isnan(column->logs[row]);
        log_sum += isnan(column->logs[row]) ? 0 : column->logs[row];
    }
    for (int32_t row = 0; row < rows && logged; row++)
        column->logs[row] -= log_sum / logged;
}

kc_status kc_value_columns_read(kc_value_columns *values, const kc_text_layout *layout,
                                const kc_columns *columns, kc_error *error)
{
    size_t rows = (size_t)KC_MAX(KC_MIN(layout->tallied, MOST_ROWS), 1);
    *values = (kc_value_columns){0};
    KC_CHECK(KC_ALLOCATE(values->items, layout->width, error));
    KC_CHECK(KC_ALLOCATE(values->storage, (3 * (size_t)layout->width + 2) * rows, error));
    values->scratch = values->storage + 3 * (size_t)layout->width * rows;
    for (int32_t i = 0; i < layout->width; i++) {
        double *own = values->storage + 3 * (size_t)i * rows;
        if (kc_role_holds_values(columns->roles[i]))
            values->items[values->count++] =
                (kc_column_values){i, own, own + rows, own + 2 * rows, .count = 0};
    }
    for (int32_t row = layout->body; row < layout->head.count && values->rows < (int32_t)rows;
         row++) {
        if (!kc_text_layout_is_usual(layout, row))
            continue;
        kc_cells cells = kc_cells_of(layout->head.rows[row].record.text, layout->delimiter);
        kc_cell cell;
        for (int32_t i = 0, item = 0; item < values->count; i++) {
            kc_cells_next(&cells, &cell);
            if (values->items[item].column != i)
                continue;
            double *value = &values->items[item++].values[values->rows];
            if ((layout->missing && kc_span_equals(cell.text, layout->missing)) ||
                kc_number_parse_double(kc_span_trim(cell.text), columns->style, value) !=
                    KC_NUMBER_FINITE)
                *value = NAN;
        }
        values->rows++;
    }
    for (int32_t i = 0; i < values->count; i++)
        describe(&values->items[i], values->rows);
    return KC_OK;
}

void kc_value_columns_free(kc_value_columns *values)
{
    free(values->items);
    free(values->storage);
}

static bool is_other_kind(const kc_column_values *a, const kc_column_values *b)
{
    if (KC_MIN(a->count, b->count) < LEAST_TELLING)
        return false;
    bool has_fractions = a->telling >= LEAST_TELLING && a->whole < 0.3;
    return (has_fractions && b->telling >= LEAST_TELLING && b->whole > a->whole + 0.5) ||
           (has_fractions && a->in_unit == 1 && b->in_unit < 0.75) ||
           (has_fractions && a->sorted[a->count - 1] <= LARGEST_LOG &&
            b->high > 10 * LARGEST_LOG) ||
           (a->high > 0 && b->high > 100 * a->high);
}

bool kc_column_kinds_differ(const kc_column_values *a, const kc_column_values *b)
{
    return is_other_kind(a, b) || is_other_kind(b, a);
}

static size_t count_under(const double *sorted, size_t count, double value, bool or_equal)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (sorted[middle] < value || (or_equal && sorted[middle] == value))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

double kc_column_distance(const kc_column_values *column, const double *pool, size_t count)
{
    double widest = 0;
    for (int32_t i = 0; i < column->count && count; i++) {
        double value = column->sorted[i];
        if (i == 0 || value > column->sorted[i - 1])
            widest = fmax(widest, (double)count_under(pool, count, value, false) / (double)count -
                                      (double)i / column->count);
        if (i + 1 == column->count || value < column->sorted[i + 1])
            widest =
                fmax(widest, (i + 1.0) / column->count -
                                 (double)count_under(pool, count, value, true) / (double)count);
    }
    return widest;
}

double kc_column_rank(const kc_column_values *column, double value)
{
    size_t count = (size_t)column->count;
    return (double)(count_under(column->sorted, count, value, false) +
                    count_under(column->sorted, count, value, true)) /
           (2.0 * column->count);
}

double kc_column_follows(const kc_value_columns *values, int32_t item, const double *levels)
{
    const kc_column_values *column = &values->items[item];
    double n = 0, x = 0, y = 0, xx = 0, yy = 0, xy = 0;
    for (int32_t row = 0; row < values->rows; row++) {
        if (isnan(column->values[row]) || isnan(levels[row]))
            continue;
        double rank = kc_column_rank(column, column->values[row]) - 0.5;
        n++, x += rank, y += levels[row];
        xx += rank * rank, yy += levels[row] * levels[row], xy += rank * levels[row];
    }
    double spread = (n * xx - x * x) * (n * yy - y * y);
    return spread > 1e-9 ? (n * xy - x * y) / sqrt(spread) : NAN;
}

/* The interquartile range of a sum of columns with these signs. */
static double spread_of(const kc_value_columns *values, const int32_t items[4], const int signs[4])
{
    size_t count = 0;
    for (int32_t row = 0; row < values->rows; row++) {
        double sum = 0;
        for (int i = 0; i < 4; i++)
            sum += signs[i] * values->items[items[i]].logs[row];
        values->scratch[count] = sum;
        count += !isnan(sum);
    }
    qsort(values->scratch, count, sizeof(double), compare_doubles);
    return count < 2 * LEAST_TELLING ? NAN
                                     : values->scratch[3 * count / 4] - values->scratch[count / 4];
}

bool kc_column_ratio_recurs(const kc_value_columns *values, const int32_t items[4])
{
    double rest = spread_of(values, items, (const int[]){1, -1, -1, 1});
    return rest < 0.1 * spread_of(values, items, (const int[]){1, -1, 0, 0}) &&
           rest < 0.1 * spread_of(values, items, (const int[]){1, 0, -1, 0});
}
