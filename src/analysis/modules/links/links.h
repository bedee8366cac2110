/* Link communities (Ahn, Bagrow and Lehmann, 2010): links are clustered, so a gene can be in
 * several. kincc-modules(1) gives the steps. */
#ifndef KC_ANALYSIS_MODULES_LINKS_LINKS_H
#define KC_ANALYSIS_MODULES_LINKS_LINKS_H

#include "analysis/graph/graph.h"
#include "analysis/modules/cover.h"

typedef enum {
    KC_LINKAGE_AUTO,
    KC_LINKAGE_WARD,
    KC_LINKAGE_SINGLE,
    KC_LINKAGE_COMPLETE,
    KC_LINKAGE_AVERAGE,
    KC_LINKAGE_MCQUITTY,
    KC_LINKAGE_MEDIAN,
    KC_LINKAGE_CENTROID,
} kc_linkage;

/* What users type for each constant, in its order, ended by NULL. */
extern const char *const kc_linkage_names[];

typedef struct {
    int32_t linkage; /* KC_LINKAGE_* */
    int32_t min_component;
    double merge_overlap;
    bool no_merge;
} kc_links_options;

/* Labels each entry of the graph's lists with its link's community, before small ones are dropped.
 * The graph must have no padding. Free `labelling->labels`, also after a failure. */
kc_status kc_links_find(const kc_graph *graph, const kc_links_options *options,
                        kc_labelling *labelling, kc_error *error) KC_MUST_USE;

#endif
