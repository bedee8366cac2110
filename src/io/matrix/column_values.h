/* What the values in the first rows of a table say about each of its columns of numbers. */
#ifndef KC_IO_MATRIX_COLUMN_VALUES_H
#define KC_IO_MATRIX_COLUMN_VALUES_H

#include "io/matrix/layout.h"

typedef struct {
    int32_t column;  /* in the table */
    double *values;  /* for each row, or NaN */
    double *logs;    /* likewise: logged unless they seem to be, and centred */
    double *sorted;  /* those that are not missing */
    int32_t count;   /* of those */
    int32_t telling; /* how many are neither 0 nor too large to have a fraction */
    double whole;    /* the share of those with none */
    double high;     /* the size that a tenth of the values pass */
    double in_unit;  /* the share from 0 to 1 */
} kc_column_values;

typedef struct {
    kc_column_values *items;
    int32_t count, rows;
    double *storage, *scratch; /* scratch holds two columns */
} kc_value_columns;

/* Free them also after a failure. */
kc_status kc_value_columns_read(kc_value_columns *values, const kc_text_layout *layout,
                                const kc_columns *columns, kc_error *error) KC_MUST_USE;
void kc_value_columns_free(kc_value_columns *values);

/* Whether one is of counts and the other not, or of shares, logs or a hundred times the size. */
bool kc_column_kinds_differ(const kc_column_values *a, const kc_column_values *b);

/* How far its distribution is from that of `pool`, which is sorted: Kolmogorov and Smirnov's D. */
double kc_column_distance(const kc_column_values *column, const double *pool, size_t count);

/* Spearman's correlation with `levels`, which has a number for each row; NaN if either is flat. */
double kc_column_follows(const kc_value_columns *values, int32_t item, const double *levels);

/* The place of a value among the column's, from 0 to 1. */
double kc_column_rank(const kc_column_values *column, double value);

/* Such as "mean", if it is that of a run of other columns, row by row; or NULL. */
const char *kc_column_find_summary(const kc_value_columns *values, int32_t item);

/* Whether it is an average of any columns that are `usable`, or a difference of averages. Unless
 * it `is_suspect`, a quick test comes first, which a fold change can pass. */
kc_status kc_column_is_mixture(const kc_value_columns *values, int32_t item, const bool *usable,
                               bool is_suspect, bool *is_mixture, kc_error *error) KC_MUST_USE;

/* Whether a is to b as c is to d in every row, as for two samples that are each given twice. */
bool kc_column_ratio_recurs(const kc_value_columns *values, const int32_t items[4]);

#endif
