/* One run of kincc network: its settings, its folder, and what its steps have found so far.
 *
 * To add a step, write a kc_workflow_part that calls kc_workflow_do, and list it in workflow/run.c.
 * To show its results, write a kc_section and list it in workflow/report/report.c. */
#ifndef KC_WORKFLOW_WORKFLOW_H
#define KC_WORKFLOW_WORKFLOW_H

#include "analysis/conditions/bias.h"
#include "analysis/conditions/features.h"
#include "analysis/edge_pass/input.h"
#include "analysis/modules/module_results.h"
#include "analysis/prepare/prepare.h"
#include "analysis/propagate/propagate.h"
#include "analysis/threshold/fdr.h"
#include "core/output.h"
#include "io/annotations/join.h"

#include <jansson.h>
#include <limits.h>

enum { KC_WORKFLOW_CLUSTER_AUTO = KC_CLUSTER_GMM + 1 };
enum { KC_WORKFLOW_PREPARE_AUTO, KC_WORKFLOW_PREPARE_NONE };
enum { KC_WORKFLOW_CUT_NONE, KC_WORKFLOW_CUT_RMT, KC_WORKFLOW_CUT_POWERLAW };

typedef struct {
    const char *input, *folder;
    const char *command; /* as typed, for the report */
    kc_read_options read;
    kc_join_options join;
    int32_t preparation; /* KC_WORKFLOW_PREPARE_* */
    kc_prepare_params prepare;
    kc_params params; /* clusmethod may be KC_WORKFLOW_CLUSTER_AUTO, and minsamp 0 */
    kc_fdr_options fdr;
    int32_t cut; /* KC_WORKFLOW_CUT_* */
    bool filter_bias;
    kc_bias_options bias;
    kc_feature_options features;
    const char *groups; /* to contrast: COLUMN,A,B, auto or none */
    bool no_modules;
    kc_module_results_options results;
    const char *seeds; /* NULL: nothing is propagated */
    kc_propagation propagation;
    kc_run_resources resources;
    int32_t progress;
    bool dry_run, json;
} kc_workflow_settings;

typedef struct {
    char text[PATH_MAX];
} kc_workflow_path;

typedef struct {
    kc_workflow_settings settings; /* with every choice made, once the matrix is prepared */
    kc_dataset dataset;            /* prepared */
    kc_features features;
    kc_pass_input network; /* the latest */

    /* For the report. */
    json_t *facts;     /* by step */
    json_t *stages;    /* [title, edges] for each network */
    json_t *files;     /* [name, content] for each file that users want */
    kc_names choices;  /* a sentence for each default that was taken */
    kc_names methods;  /* the sentences of the methods paragraph */
    uint64_t all_keys; /* of the steps so far */

    /* Private. */
    kc_workflow_path network_path;
    kc_module_results results;
    kc_permutation_null chance;
    bool others_wait_to_score, others_wait_to_shuffle;
    int lock;
} kc_workflow;

typedef kc_status kc_workflow_part(kc_workflow *workflow, kc_error *error);

/* Of a file in the folder. */
kc_workflow_path kc_workflow_path_of(const kc_workflow *workflow, const char *name);

kc_status kc_workflow_open_output(const kc_workflow *workflow, const char *name, kc_output *output,
                                  kc_error *error) KC_MUST_USE;

/* Changes with any cell of the annotations, and with the samples. */
uint64_t kc_workflow_digest_annotations(const kc_workflow *workflow);

/* Tells the user of a choice that was made for them, now and in the report. */
kc_status kc_workflow_explain(kc_workflow *workflow, kc_error *error, const char *format, ...)
    KC_PRINTF(3) KC_MUST_USE;

/* Adds to the methods paragraph. */
kc_status kc_workflow_describe(kc_workflow *workflow, kc_error *error, const char *format, ...)
    KC_PRINTF(3) KC_MUST_USE;

/* Takes `value`, which is NULL if building it failed. */
kc_status kc_workflow_set_fact(json_t *facts, const char *name, json_t *value,
                               kc_error *error) KC_MUST_USE;
kc_status kc_workflow_append(json_t *list, json_t *value, kc_error *error) KC_MUST_USE;

/* NULL if the step was not done, or found no such thing. */
static inline json_t *kc_workflow_fact(const kc_workflow *workflow, const char *step,
                                       const char *name)
{
    return json_object_get(json_object_get(workflow->facts, step), name);
}

static inline int64_t kc_workflow_count(const kc_workflow *workflow, const char *step,
                                        const char *name)
{
    return json_integer_value(kc_workflow_fact(workflow, step, name));
}

#endif
