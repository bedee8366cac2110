/* The tidy tables of kincc-modules(1). */
#ifndef KC_ANALYSIS_MODULES_TABLES_H
#define KC_ANALYSIS_MODULES_TABLES_H

#include "analysis/modules/module_results.h"
#include "io/text/table.h"

#include <stdio.h>

enum { KC_MODULE_TABLES = 9, KC_HUBS = 5 };

typedef struct {
    const char *name, *heading;
    const char *symbol_heading; /* follows if the genes have symbols; NULL for KC_GENE_INFO_CELLS */
    void (*print)(kc_table *out, const kc_module_results *results);
    bool (*is_wanted)(const kc_module_results *results); /* NULL: always */
} kc_module_table;

extern const kc_module_table kc_module_tables[KC_MODULE_TABLES];

/* Write errors stay on the stream. */
kc_status kc_module_table_print(const kc_module_table *table, const kc_module_results *results,
                                FILE *stream, kc_error *error) KC_MUST_USE;

#endif
