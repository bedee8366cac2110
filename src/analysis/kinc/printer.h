/* Puts a set's edges through the exporter's formats, and adds the results of a .csm as KINC
 * prints them. */
#ifndef KC_ANALYSIS_KINC_PRINTER_H
#define KC_ANALYSIS_KINC_PRINTER_H

#include "analysis/export/formats.h"
#include "io/kinc/set.h"

/* A zeroed one may be freed. */
typedef struct {
    const kc_kinc_set *set;
    const kc_export_style *style;
    kc_export_view view;
    kc_names test_names; /* escaped */
    bool *has_node;
    size_t line_room;
} kc_kinc_printer;

/* Appends what comes before the edges. Free the printer also after a failure. */
kc_status kc_kinc_printer_start(kc_kinc_printer *printer, const kc_kinc_set *set,
                                const kc_export_style *style, kc_bytes *text,
                                kc_error *error) KC_MUST_USE;

/* Appends an edge of the set's batch. The tidy format gives the results of `test` alone. */
kc_status kc_kinc_printer_add(kc_kinc_printer *printer, size_t edge, int32_t test, kc_bytes *text,
                              kc_error *error) KC_MUST_USE;

void kc_kinc_printer_free(kc_kinc_printer *printer);

#endif
