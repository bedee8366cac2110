/* A growing network's connected components. Its spectrum is the union of theirs, so only those that
 * a step changes need solving again. */
#ifndef KC_ANALYSIS_THRESHOLD_COMPONENTS_H
#define KC_ANALYSIS_THRESHOLD_COMPONENTS_H

#include "analysis/threshold/eigen.h"
#include "analysis/threshold/sweep.h"

/* A component as one step left it. */
typedef struct {
    int32_t step, size;
    int64_t links;    /* of the whole network by then */
    int32_t *members; /* in order of name, so that the order of the input changes no bit */
    double *values;
} kc_component;

/* A zeroed one may be closed. */
typedef struct {
    int32_t linked_genes, largest;
    int64_t pairs;
    kc_component *changed; /* since the last kc_components_forget, in order of step */
    size_t changed_count;

    /* Private. */
    size_t changed_capacity, link_count, link_capacity;
    int32_t *gene_places; /* each gene's place in order of name; the rest go by place */
    struct kc_component_gene *genes;
    struct kc_component_link *links;
} kc_components;

kc_status kc_components_open(kc_components *graph, const kc_threshold_sweep *sweep,
                             kc_error *error) KC_MUST_USE;

/* Adds a step's links, and lists the components that they touch in `changed`. */
kc_status kc_components_grow(kc_components *graph, kc_threshold_sweep *sweep, int32_t step,
                             kc_error *error) KC_MUST_USE;

/* Fills the values of one of `changed`. Safe on many threads while nothing grows. */
kc_status kc_components_solve(const kc_components *graph, kc_component *component, kc_eigen *solver,
                              kc_error *error) KC_MUST_USE;

void kc_components_forget(kc_components *graph);
void kc_components_close(kc_components *graph);

#endif
