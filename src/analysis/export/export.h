/* Writes a network's edges as text. The bytes are the same for any number of threads. */
#ifndef KC_ANALYSIS_EXPORT_EXPORT_H
#define KC_ANALYSIS_EXPORT_EXPORT_H

#include "analysis/export/formats.h"
#include "core/output.h"
#include "io/annotations/gene_info.h"

#include <jansson.h>

typedef struct {
    kc_export_format format;
    kc_edge_filter filter;
    bool guard_formulas;
    int threads;              /* 0: every core */
    kc_output *edges, *nodes; /* open; `nodes` may be NULL. A name in .gz gets gzip. */
    /* NULL, or a list of [heading, type, values]. The type is GraphML's: int, double or string.
     * Each gene of the network has a value, or null. */
    const json_t *node_columns;
    const kc_gene_info *gene_info; /* NULL, or gives a table of edges its last two columns */
} kc_export_request;

/* A new list of node columns, of those texts that any gene has. NULL if memory ran out. */
json_t *kc_export_symbol_columns(const kc_gene_info *info, const kc_names *genes);

/* Leaves the outputs flushed, for the caller to commit. `*exported` counts the edges that passed.
 */
kc_status kc_export(kc_network_reader *reader, const kc_export_request *request, int64_t *exported,
                    kc_error *error) KC_MUST_USE;

#endif
