/* What the values of a table say about each of its columns of numbers. */
#ifndef KC_IO_MATRIX_COLUMN_VALUES_H
#define KC_IO_MATRIX_COLUMN_VALUES_H

#include "core/model/matrix.h"

#include <stdbool.h>

enum { KC_PROBE_ROWS = 500, KC_PROBE_COLUMNS = 400 };

typedef struct {
    int32_t sample;    /* in the matrix */
    bool is_reference; /* it is taken for a sample, unless its own values speak against that */
    float values[KC_PROBE_ROWS];
    float logs[KC_PROBE_ROWS]; /* of the values over their size, and near 0 for small ones */
    int32_t present, nonzero;
    bool is_unlogged;
    double size;                 /* the mean absolute value */
    double fractions, negatives; /* shares of the values that are not 0 */
    double width;                /* the standard deviation of the logs */
    double follows;              /* their correlation with the other references' mean */
    double follows_spread;       /* that of what is left with the references' spread */
    bool completes_centring;     /* with the references, it adds up to 0 in each row */
} kc_probed_column;

/* Some columns of a matrix, in rows from all over it. */
typedef struct {
    kc_probed_column *columns;
    int32_t count, rows;
    double *cosines[2]; /* between the columns' values and, if unlogged, their logs */
} kc_column_probe;

/* Set `sample` and `is_reference` of each column first. The caller frees the arrays. */
kc_status kc_column_probe_fill(kc_column_probe *probe, const kc_matrix *matrix,
                               kc_error *error) KC_MUST_USE;

/* What many `usable` columns leave unexplained of this one, over what the nearest alone does.
 * A sample has noise of its own, which keeps that well above 0. */
#define KC_COLUMN_EXACT 0.02 /* under this, it is a sum of multiples of them, but for rounding */
double kc_column_own_noise(const kc_column_probe *probe, int32_t item, const bool *usable);

/* Whether it is one of the others' values in every row, or midway between two: a median, say. */
bool kc_column_is_picked(const kc_column_probe *probe, int32_t item, int32_t control);

/* Whether it is the sum or the mean of a run of other columns. */
bool kc_column_is_total(const kc_column_probe *probe, int32_t item);

/* Two columns, and two that may be the same samples in another measure. Variances of logs. */
typedef struct {
    double between_samples, between_measures;
    double rest; /* of what neither explains */
} kc_column_twins;

kc_column_twins kc_column_compare_twins(const kc_column_probe *probe, const int32_t items[4]);

#endif
