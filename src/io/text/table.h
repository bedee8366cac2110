/* Writes tab-separated tables. Text is quoted where it must be, and kept from being a formula. */
#ifndef KC_IO_TEXT_TABLE_H
#define KC_IO_TEXT_TABLE_H

#include "core/memory.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Set `stream`, on which write errors stay; or else `text` and `error`, and check `status` last. */
typedef struct {
    FILE *stream;
    bool leaves_formulas;
    kc_bytes *text;
    kc_error *error;
    kc_status status;
} kc_table;

typedef struct {
    enum { KC_TABLE_TEXT, KC_TABLE_COUNT, KC_TABLE_REAL, KC_TABLE_POWER } kind;
    const char *text; /* for a real: its format, or NULL */
    union {
        int64_t count;
        double real;
    };
} kc_table_cell;

/* A text that is NULL is no cell at all, for a column that not every such table has.
 * NaN and a negative count are NA. A real has eight digits, as has the power of ten. */
#define KC_CELL_TEXT(value) ((kc_table_cell){KC_TABLE_TEXT, .text = (value)})
#define KC_CELL_COUNT(value) ((kc_table_cell){KC_TABLE_COUNT, .count = (value)})
#define KC_CELL_REAL(value) ((kc_table_cell){KC_TABLE_REAL, .real = (value)})
#define KC_CELL_POWER(log10_value) ((kc_table_cell){KC_TABLE_POWER, .real = (log10_value)})
#define KC_CELL_PRINTF(format, value) ((kc_table_cell){KC_TABLE_REAL, (format), .real = (value)})

/* Our own text, as it is: a line of headings. */
void kc_table_put(kc_table *table, const char *text);

void kc_table_row(kc_table *table, const kc_table_cell *cells, size_t count);

/* KC_TABLE_ROW(&table, KC_CELL_TEXT(name), KC_CELL_REAL(r)) */
#define KC_TABLE_ROW(table, ...)                                                                   \
    kc_table_row(table, (kc_table_cell[]){__VA_ARGS__},                                            \
                 KC_COUNT_OF(((kc_table_cell[]){__VA_ARGS__})))

#endif
