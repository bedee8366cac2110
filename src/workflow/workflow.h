/* What steps work on: one step as a command, or all of them in kincc network. */
#ifndef KC_WORKFLOW_WORKFLOW_H
#define KC_WORKFLOW_WORKFLOW_H

#include "analysis/conditions/features.h"
#include "analysis/edge_pass/input.h"
#include "analysis/prepare/prepare.h"
#include "engine/similarity.h"
#include "io/annotations/join.h"

#include <jansson.h>
#include <limits.h>

enum { KC_USUAL_MINSAMP = 25 }; /* in kincc network */

/* The options that no one step owns. */
typedef struct {
    const char *input;
    const char *output; /* a step's network, or the folder of kincc network */
    const char *gene_info;
    kc_read_options read;
    kc_join_options join;
    kc_feature_options features;
    kc_run_resources resources;
} kc_workflow_settings;

typedef struct {
    char text[PATH_MAX];
} kc_workflow_path;

typedef struct {
    kc_workflow_settings *settings;
    const kc_arguments *arguments;
    bool is_alone; /* it is one step's command */
    bool is_dry_run;
    int64_t trial_of_pairs; /* while a dry run tries the steps on some genes: all the pairs; or 0 */
    kc_engine *engine;      /* NULL if no step scores pairs */
    kc_dataset dataset;     /* prepared; beside a network that is the input, only its annotations */
    kc_params params;       /* with which the whole pairs are scored */
    kc_selection selection;
    kc_features features;
    kc_pass_input network; /* the latest */
    kc_pass_input whole;   /* only while the clusters' edges are being made */
    kc_later_work later;   /* in a dry run: what the steps after the scoring will take */

    /* For the report. */
    json_t *facts;     /* by step */
    json_t *stages;    /* [title, edges] for each network */
    json_t *files;     /* [name, content] for each file that users want */
    kc_names choices;  /* a sentence for each default that was taken */
    kc_names methods;  /* the sentences of the methods paragraph */
    uint64_t all_keys; /* of the steps so far */

    kc_workflow_path network_path, whole_path;
} kc_workflow;

/* Reads the matrix and its annotations. */
kc_status kc_workflow_read(kc_workflow *workflow, kc_error *error) KC_MUST_USE;

/* Gives the dataset the symbols of --gene-info, or else of the folder that the input is from. */
kc_status kc_workflow_read_gene_info(kc_workflow *workflow, kc_error *error) KC_MUST_USE;

/* Makes this file the latest network. Its matrix is the dataset's. */
kc_status kc_workflow_take_network(kc_workflow *workflow, const char *path,
                                   kc_error *error) KC_MUST_USE;

/* Opens the latest network as `whole` too. */
kc_status kc_workflow_set_aside(kc_workflow *workflow, kc_error *error) KC_MUST_USE;

/* A new list of the columns that steps gave the genes, each in its fact "nodes", in the form that
 * kc_export takes. NULL if memory ran out. */
json_t *kc_workflow_node_columns(const kc_workflow *workflow);

/* Chooses the annotations to test, and says how donors count. */
kc_status kc_workflow_choose_features(kc_workflow *workflow, const kc_names *samples,
                                      kc_error *error) KC_MUST_USE;

void kc_workflow_free(kc_workflow *workflow);

/* Of a file in the folder. */
kc_workflow_path kc_workflow_path_of(const kc_workflow *workflow, const char *name);

/* For the methods: an input's name without its folders. */
const char *kc_workflow_file_name(const char *path);

/* Tells the user of a choice that was made for them, now and in the report. */
kc_status kc_workflow_explain(kc_workflow *workflow, kc_error *error, const char *format, ...)
    KC_PRINTF(3) KC_MUST_USE;

/* Adds to the methods paragraph. */
kc_status kc_workflow_describe(kc_workflow *workflow, kc_error *error, const char *format, ...)
    KC_PRINTF(3) KC_MUST_USE;

/* Gives the latest network its title among the report's steps. */
kc_status kc_workflow_name_stage(kc_workflow *workflow, kc_error *error, const char *format, ...)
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
