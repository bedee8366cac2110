/* The graph in which modules are sought: the edges of one sign, or of one condition. */
#ifndef KC_ANALYSIS_MODULES_EDGES_H
#define KC_ANALYSIS_MODULES_EDGES_H

#include "analysis/modules/modules.h"

kc_status kc_module_edges_read(kc_graph *graph, kc_pass_input *input,
                               const kc_module_options *options, kc_error *error) KC_MUST_USE;

#endif
