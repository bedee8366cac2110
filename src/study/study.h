/* One run of kincc network: its settings, its folder, and what its steps have found so far.
 *
 * To add a step, write a kc_study_part that calls kc_study_do, and list it in study/run.c. To show
 * its results, write a kc_section and list it in report/report.c. */
#ifndef KC_STUDY_STUDY_H
#define KC_STUDY_STUDY_H

#include "base/output.h"
#include "conditions/bias.h"
#include "conditions/features.h"
#include "io/annotations/join.h"
#include "modules/atlas.h"
#include "prepare/prepare.h"
#include "propagate/propagate.h"
#include "steps/input.h"
#include "threshold/fdr.h"

#include <jansson.h>
#include <limits.h>

enum { KC_STUDY_CLUSTER_AUTO = KC_CLUSTER_GMM + 1 };
enum { KC_STUDY_PREPARE_AUTO, KC_STUDY_PREPARE_NONE };
enum { KC_STUDY_CUT_NONE, KC_STUDY_CUT_RMT, KC_STUDY_CUT_POWERLAW };

typedef struct {
    const char *input, *folder;
    const char *command; /* as typed, for the report */
    kc_read_options read;
    kc_join_options join;
    int32_t preparation; /* KC_STUDY_PREPARE_* */
    kc_prepare_params prepare;
    kc_params params; /* clusmethod may be KC_STUDY_CLUSTER_AUTO, and minsamp 0 */
    kc_fdr_options fdr;
    int32_t cut; /* KC_STUDY_CUT_* */
    bool filter_bias;
    kc_bias_options bias;
    kc_feature_options features;
    const char *groups; /* to contrast: COLUMN,A,B, auto or none */
    bool no_modules;
    kc_atlas_options atlas;
    const char *seeds; /* NULL: nothing is propagated */
    kc_propagation propagation;
    kc_run_resources resources;
    int32_t progress;
    bool dry_run, json;
} kc_study_settings;

typedef struct {
    char text[PATH_MAX];
} kc_study_path;

typedef struct {
    kc_study_settings settings; /* with every choice made, once the matrix is prepared */
    kc_dataset dataset;         /* prepared */
    kc_features features;
    kc_step_input network; /* the latest */

    /* For the report. */
    json_t *facts;     /* by step */
    json_t *stages;    /* [title, edges] for each network */
    json_t *files;     /* [name, content] for each file that users want */
    kc_names choices;  /* a sentence for each default that was taken */
    kc_names methods;  /* the sentences of the methods paragraph */
    uint64_t all_keys; /* of the steps so far */

    /* Private. */
    kc_study_path network_path;
    kc_atlas atlas;
    kc_chance chance;
    bool others_wait_to_score, others_wait_to_shuffle;
    int lock;
} kc_study;

typedef kc_status kc_study_part(kc_study *study, kc_error *error);

/* Of a file in the folder. */
kc_study_path kc_study_path_of(const kc_study *study, const char *name);

kc_status kc_study_open_output(const kc_study *study, const char *name, kc_output *output,
                               kc_error *error) KC_MUST_USE;

/* Changes with any cell of the annotations, and with the samples. */
uint64_t kc_study_digest_annotations(const kc_study *study);

/* Tells the user of a choice that was made for them, now and in the report. */
kc_status kc_study_explain(kc_study *study, kc_error *error, const char *format, ...)
    KC_PRINTF(3) KC_MUST_USE;

/* Adds to the methods paragraph. */
kc_status kc_study_describe(kc_study *study, kc_error *error, const char *format, ...)
    KC_PRINTF(3) KC_MUST_USE;

/* Takes `value`, which is NULL if building it failed. */
kc_status kc_study_set_fact(json_t *facts, const char *name, json_t *value,
                            kc_error *error) KC_MUST_USE;
kc_status kc_study_append(json_t *list, json_t *value, kc_error *error) KC_MUST_USE;

/* NULL if the step was not done, or found no such thing. */
static inline json_t *kc_study_fact(const kc_study *study, const char *step, const char *name)
{
    return json_object_get(json_object_get(study->facts, step), name);
}

static inline int64_t kc_study_count(const kc_study *study, const char *step, const char *name)
{
    return json_integer_value(kc_study_fact(study, step, name));
}

#endif
