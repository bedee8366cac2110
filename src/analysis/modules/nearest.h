/* The default modules, as in docs/method.md: Leiden on each gene's closest links, then merged by
 * their profiles. */
#ifndef KC_ANALYSIS_MODULES_NEAREST_H
#define KC_ANALYSIS_MODULES_NEAREST_H

#include "analysis/modules/modules.h"

enum { KC_MODULE_NEIGHBOURS = 10, KC_MODULE_LEAST_LINKS = 3 };
#define KC_MODULE_LEAST_SHARE                                                                      \
    0.25 /* of the links that the module's genes have within it, on average */
#define KC_MERGE_PLAIN 0.9
#define KC_MERGE_BALANCED 0.75

/* Labels the vertices of the modules' graph, and sets their `leiden`. */
kc_status kc_nearest_modules_find(kc_labelling *labelling, kc_modules *modules,
                                  kc_pass_input *input, kc_leiden_options leiden, int32_t least,
                                  kc_error *error) KC_MUST_USE;

#endif
