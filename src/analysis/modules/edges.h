/* The edges of a network that modules are made of. */
#ifndef KC_ANALYSIS_MODULES_EDGES_H
#define KC_ANALYSIS_MODULES_EDGES_H

#include "analysis/modules/modules.h"

/* Sets the modules' graph, and what kind of edges it has. */
kc_status kc_module_edges_read(kc_modules *modules, kc_pass_input *input,
                               const kc_module_options *options, kc_error *error) KC_MUST_USE;

/* Those of them that rank `count` or better: by score, which then weighs them, or else by |r|. */
kc_status kc_module_edges_read_closest(kc_graph *closest, const kc_modules *modules,
                                       kc_pass_input *input, int32_t count,
                                       kc_error *error) KC_MUST_USE;

#endif
