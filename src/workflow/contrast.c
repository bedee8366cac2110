/* The step that compares two groups of samples over all pairs. */
#include "workflow/parts.h"

#include "analysis/contrast/contrast.h"
#include "analysis/contrast/split.h"
#include "core/log.h"
#include "core/wording.h"

#include <inttypes.h>
#include <string.h>

enum { LEAST_GROUP = 10, SHOWN_GENES = 10 };

static kc_params params_of(const kc_workflow *workflow)
{
    kc_params params = kc_params_default();
    params.corrmethod = workflow->settings.params.corrmethod;
    params.minexpr = workflow->settings.params.minexpr;
    params.minsamp = LEAST_GROUP;
    params.preout = false;
    params.mincorr = -1;
    return params;
}

static bool is_named(const kc_workflow *workflow)
{
    return workflow->settings.groups && strcmp(workflow->settings.groups, "auto") != 0;
}

static bool is_declined(const kc_workflow *workflow)
{
    return workflow->settings.groups && strcmp(workflow->settings.groups, "none") == 0;
}

/* Of the tested annotations with two labels, the one that the most edges are tied to. */
static void choose_groups(const kc_workflow *workflow, kc_groups *best)
{
    const json_t *tests = kc_workflow_fact(workflow, "cond-test", "tests");
    kc_params params = params_of(workflow);
    kc_error ignored;
    int64_t most = -1;
    for (int32_t f = 0, test = 0; f < workflow->features.count; f++) {
        const kc_feature *feature = &workflow->features.items[f];
        kc_groups groups = {.name = feature->name};
        int64_t edges = 0;
        for (int32_t i = 0; i < KC_MAX(1, feature->labels.count); i++)
            edges += json_integer_value(json_array_get(json_array_get(tests, (size_t)test++), 0));
        if (feature->labels.count != 2 || edges <= most ||
            kc_annotations_find(&workflow->dataset.annotations, groups.name, &groups.column,
                                &ignored))
            continue;
        for (int32_t level = 0; level < groups.column->levels.count; level++)
            for (int group = 0; group < 2; group++)
                if (strcmp(kc_names_get(&groups.column->levels, level),
                           kc_names_get(&feature->labels, group)) == 0)
                    groups.levels[group] = level;
        if (kc_contrast_is_possible(&workflow->dataset.matrix, &groups, &params)) {
            *best = groups;
            most = edges;
        }
    }
}

/* Leaves the name NULL if there is nothing to compare. */
static kc_status find_groups(const kc_workflow *workflow, kc_groups *groups, kc_error *error)
{
    *groups = (kc_groups){0};
    if (is_declined(workflow))
        return KC_OK;
    if (!is_named(workflow)) {
        choose_groups(workflow, groups);
        return KC_OK;
    }
    kc_params params = params_of(workflow);
    kc_status status = kc_groups_parse(groups, &workflow->dataset.annotations,
                                       workflow->settings.groups, 2, error);
    if (status == KC_OK && !kc_contrast_is_possible(&workflow->dataset.matrix, groups, &params))
        status = kc_fail(error, "under 2 genes vary over %d samples of each group; compare others",
                         LEAST_GROUP);
    if (status != KC_OK)
        kc_error_prefix(error, "--groups");
    return status;
}

kc_status kc_workflow_check_groups(kc_workflow *workflow, kc_error *error)
{
    kc_groups groups;
    return is_named(workflow) ? find_groups(workflow, &groups, error) : KC_OK;
}

/* Lists of [name, rewiring, gained, lost, reversed]; of [name, name, r in A, r in B]; and of
 * [bin of r in A, bin of r in B, a bit for each kind of change]. */
static kc_status record_details(const kc_contrast_outcome *outcome, json_t *facts, kc_error *error)
{
    const kc_names *names = &outcome->groups[0].genes;
    json_t *genes = json_object_get(facts, "genes"), *best = json_object_get(facts, "best");
    for (int32_t i = 0; i < KC_MIN(names->count, SHOWN_GENES); i++) {
        const kc_rewired_gene *gene = &outcome->ranking[i];
        if (gene->rewiring > 0)
            KC_CHECK(kc_workflow_append(genes,
                                        json_pack("[sfIII]", kc_names_get(names, gene->gene),
                                                  gene->rewiring, (json_int_t)gene->changes[0],
                                                  (json_int_t)gene->changes[1],
                                                  (json_int_t)gene->changes[2]),
                                        error));
    }
    for (const kc_contrast_link *comm = outcome->best; comm < outcome->best + outcome->best_count;
         comm++)
        KC_CHECK(kc_workflow_append(best,
                                    json_pack("[ssff]", kc_names_get(names, comm->pair.source),
                                              kc_names_get(names, comm->pair.target), comm->r[0],
                                              comm->r[1]),
                                    error));
    for (int a = 0; a < KC_CONTRAST_BINS; a++)
        for (int b = 0; b < KC_CONTRAST_BINS; b++)
            if (outcome->bins[a][b])
                KC_CHECK(kc_workflow_append(json_object_get(facts, "bins"),
                                            json_pack("[iii]", a, b, outcome->bins[a][b]), error));
    return KC_OK;
}

static kc_status record(const kc_contrast_outcome *outcome, const kc_groups *groups, json_t *facts,
                        kc_error *error)
{
    const int64_t *changes = outcome->changes;
    json_int_t changed = changes[0];
    changed += changes[1] + changes[2];
    json_t *summary =
        json_pack("{ss s[ss] s[ii] sf sI s[III] s[] s[] s[]}", "column", groups->name, "labels",
                  kc_groups_label(groups, 0), kc_groups_label(groups, 1), "sizes",
                  outcome->groups[0].samples.count, outcome->groups[1].samples.count, "mincorr",
                  outcome->mincorr, "changed", changed, "changes", (json_int_t)changes[0],
                  (json_int_t)changes[1], (json_int_t)changes[2], "genes", "best", "bins");
    if (json_object_update_new(facts, summary) != 0)
        return kc_fail(error, "out of memory");
    return record_details(outcome, facts, error);
}

/* The other ranks have gone by now, so the first does it alone. */
static kc_status run_contrast(kc_workflow *workflow, const char *network, json_t *facts,
                              kc_error *error)
{
    kc_status status;
    kc_output pairs = {0}, genes = {0};
    kc_contrast_data data = {&workflow->dataset.matrix, .pairs = &pairs, .genes = &genes};
    kc_contrast_options options = {.params = params_of(workflow),
                                   .max_q = workflow->settings.fdr.max_q,
                                   .resources = workflow->settings.resources,
                                   .progress = workflow->settings.progress};
    kc_contrast_outcome outcome = {0};
    (void)network;
    KC_TRY(find_groups(workflow, &data.groups, error));
    if (!data.groups.column)
        return kc_fail(error, "there are no groups to contrast; name them with --groups");
    KC_TRY(kc_workflow_open_output(workflow, "contrast.tsv", &pairs, error));
    KC_TRY(kc_workflow_open_output(workflow, "contrast.nodes.tsv", &genes, error));
    KC_TRY(kc_contrast(&options, &data, &outcome, error));
    KC_TRY(kc_output_commit(&pairs, error));
    KC_TRY(kc_output_commit(&genes, error));
    KC_TRY(record(&outcome, &data.groups, facts, error));
    kc_log_info(
        "contrast: %s changed",
        kc_wording_count(json_integer_value(json_object_get(facts, "changed")), "link").text);
cleanup:
    kc_contrast_outcome_free(&outcome);
    kc_output_discard(&pairs);
    kc_output_discard(&genes);
    return status;
}

kc_status kc_workflow_contrast(kc_workflow *workflow, kc_error *error)
{
    kc_groups groups;
    KC_CHECK(find_groups(workflow, &groups, error));
    if (!groups.name)
        return KC_OK;
    const char *a = kc_groups_label(&groups, 0), *b = kc_groups_label(&groups, 1);
    if (!is_named(workflow))
        KC_CHECK(
            kc_workflow_explain(workflow, error,
                                "%s and %s, the two labels of %s, are contrasted over all pairs; "
                                "--groups names others.",
                                a, b, groups.name));
    char *options =
        kc_memory_printf(error, "%" PRIx64 " %d %d %s", kc_workflow_digest_annotations(workflow),
                         groups.levels[0], groups.levels[1], groups.name);
    if (!options)
        return KC_FAILED;
    kc_workflow_step step = {"contrast",
                             options,
                             NULL,
                             {{"contrast.tsv", "the links that differ between two groups"},
                              {"contrast.nodes.tsv", "the genes, ranked by rewiring"}},
                             run_contrast};
    kc_status status = kc_workflow_do(workflow, &step, error);
    free(options);
    KC_CHECK(status);
    return kc_workflow_describe(
        workflow, error,
        "Pairs with |r| \u2265 %g in %s or in %s were tested for a difference between the two, by "
        "Fisher's z with a guard for skewed data; %s had q \u2264 %g over all pairs.",
        json_number_value(kc_workflow_fact(workflow, "contrast", "mincorr")), a, b,
        kc_wording_count(kc_workflow_count(workflow, "contrast", "changed"), "link").text,
        workflow->settings.fdr.max_q);
}
