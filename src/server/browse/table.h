/* Reads a table that kincc wrote, by its headings. */
#ifndef KC_SERVER_BROWSE_TABLE_H
#define KC_SERVER_BROWSE_TABLE_H

#include "core/error.h"

#include <stdbool.h>

enum { KC_RESULT_TABLE_MOST_COLUMNS = 12 };

typedef struct {
    /* Ended by NULL. The first `required` must be there; any other that is absent has empty cells.
     */
    const char *headings[KC_RESULT_TABLE_MOST_COLUMNS];
    int required;
    bool is_first_free; /* the first is the table's first column, whatever its heading */
    /* The cells are in the order of the headings, without an apostrophe before a formula. */
    kc_status (*take_row)(void *context, const char *const *cells, kc_error *error);
} kc_result_table;

/* Errors name the file. */
kc_status kc_result_table_read(const kc_result_table *table, const char *path, void *context,
                               kc_error *error) KC_MUST_USE;

/* NaN for NA. */
double kc_result_table_number(const char *cell);

#endif
