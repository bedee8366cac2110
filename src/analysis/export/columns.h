/* A network's extra columns as text: its tests of conditions first, and then all others. */
#ifndef KC_ANALYSIS_EXPORT_COLUMNS_H
#define KC_ANALYSIS_EXPORT_COLUMNS_H

#include "analysis/export/formats.h"
#include "analysis/export/test_filter.h"

enum { KC_CELL_OF_CONDITIONS = -2 };

typedef struct {
    int32_t column; /* among the extras; -1 for a value that is always missing; or
                       KC_CELL_OF_CONDITIONS */
    bool is_power;  /* it holds the logarithm of what is printed */
} kc_export_cell;

/* A zeroed one has no columns. */
typedef struct {
    const kc_export_style *style;
    kc_names headings;
    kc_names test_names;   /* escaped; only where each test has a line of its own */
    int32_t lines;         /* for each edge, at most */
    kc_export_cell *cells; /* those of each line in turn, without the test's name */
    size_t cell_count, capacity;
    kc_catalogue catalogue;
    bool guards_formulas;
    bool *is_read; /* for each of the extras; NULL if there is no column */
    size_t room;   /* that a line needs for them */
} kc_export_columns;

/* Free it also after a failure. */
kc_status kc_export_columns_plan(kc_export_columns *columns, const kc_export_style *style,
                                 const kc_names *extras, bool guard_formulas,
                                 kc_error *error) KC_MUST_USE;

/* Adds the cells of one of an edge's lines to the text that ends at `end`. The edge's value in
 * extra column c is values[c * stride]. */
char *kc_export_columns_put(char *end, const kc_export_columns *columns, int32_t line,
                            const double *values, size_t stride);

void kc_export_columns_free(kc_export_columns *columns);

#endif
