/* The graph in which modules are sought: the edges of one sign, or of one condition. */
#ifndef KC_MODULES_EDGES_H
#define KC_MODULES_EDGES_H

#include "modules/modules.h"

kc_status kc_module_edges_read(kc_graph *graph, kc_step_input *input,
                               const kc_module_options *options, kc_error *error) KC_MUST_USE;

#endif
