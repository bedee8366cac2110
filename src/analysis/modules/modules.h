/* A network's modules, with the hubs and the eigengene of each. */
#ifndef KC_ANALYSIS_MODULES_MODULES_H
#define KC_ANALYSIS_MODULES_MODULES_H

#include "analysis/modules/eigengene.h"
#include "analysis/modules/leiden.h"
#include "analysis/modules/links/links.h"

enum { KC_METHOD_NEAREST, KC_METHOD_LEIDEN, KC_METHOD_LINKS };
enum { KC_MODULE_SIGN_AUTO, KC_MODULE_SIGN_ANY, KC_MODULE_SIGN_POSITIVE, KC_MODULE_SIGN_NEGATIVE };

/* What users type for each constant, in its order, ended by NULL. */
extern const char *const kc_module_method_names[], *const kc_module_sign_names[];

typedef struct {
    int32_t method;        /* KC_METHOD_* */
    int32_t sign;          /* KC_MODULE_SIGN_* */
    int32_t min_genes;     /* 0: the method's own */
    const char *condition; /* a test of the network, or NULL for every edge */
    double max_q;
    kc_leiden_options leiden;
    kc_links_options links;
} kc_module_options;

typedef struct {
    int32_t vertex, module;
    int32_t degree; /* within the module, as is the strength */
    double strength;
    double membership; /* r with the eigengene */
} kc_member;

typedef struct {
    int32_t size;
    kc_member *members; /* hubs first: by falling strength, then by name */
    int64_t links;
    double mean_weight;
    kc_eigengene eigengene; /* samples are in order of name */
} kc_module;

/* A zeroed one may be freed. The input must outlive it. */
typedef struct {
    const kc_pass_input *input;
    kc_graph graph;
    int32_t count;
    kc_module *items; /* largest first; users count them from 1 */
    int64_t member_count;
    kc_member *members;                   /* of one module after another */
    int32_t linked, placed;               /* genes with a link, and genes in a module */
    int32_t samples, *by_name;            /* their numbers in the network */
    int32_t *link_modules;                /* for link communities: by entry of the graph's lists */
    bool is_by_score, has_negative_links; /* the edges that were chosen */
    kc_leiden_outcome leiden;
} kc_modules;

/* Finding none is no error. Free them also after a failure. */
kc_status kc_modules_find(kc_modules *modules, kc_pass_input *input,
                          const kc_module_options *options, kc_error *error) KC_MUST_USE;

static inline const char *kc_modules_gene(const kc_modules *modules, int32_t vertex)
{
    return kc_names_get(&modules->input->info->genes, modules->graph.gene_of[vertex]);
}

/* A gene's values, with samples in order of name. The matrix must be loaded. */
void kc_modules_profile(const kc_modules *modules, int32_t vertex, double *values);

void kc_modules_free(kc_modules *modules);

#endif
