/* The tidy tables of kincc-modules(1). */
#ifndef KC_MODULES_TABLES_H
#define KC_MODULES_TABLES_H

#include "modules/atlas.h"

#include <stdio.h>

enum { KC_MODULE_TABLES = 7, KC_HUBS = 5 };

typedef struct kc_table_printer kc_table_printer;

typedef struct {
    const char *name, *heading;
    void (*print)(kc_table_printer *out, const kc_atlas *atlas);
    bool (*is_wanted)(const kc_atlas *atlas); /* NULL: always */
} kc_module_table;

extern const kc_module_table kc_module_tables[KC_MODULE_TABLES];

/* Write errors stay on the stream. */
kc_status kc_module_table_print(const kc_module_table *table, const kc_atlas *atlas, FILE *stream,
                                kc_error *error) KC_MUST_USE;

#endif
