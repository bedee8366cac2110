/* The genes of an export, as a table or as GraphML. */
#ifndef KC_ANALYSIS_EXPORT_NODES_H
#define KC_ANALYSIS_EXPORT_NODES_H

#include "analysis/export/export.h"

/* Both append to `text`, and need the view's counts. */
kc_status kc_export_nodes_table(kc_bytes *text, const kc_export_view *view, const kc_names *genes,
                                const kc_export_request *request, kc_error *error) KC_MUST_USE;

/* From the nodes' keys to the last node. */
kc_status kc_export_nodes_graphml(kc_bytes *text, const kc_export_view *view,
                                  const kc_export_request *request, kc_error *error) KC_MUST_USE;

#endif
