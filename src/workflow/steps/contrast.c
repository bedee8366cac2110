/* kincc contrast: the links that differ between two groups of samples. */
#include "workflow/step.h"

#include "analysis/conditions/catalogue.h"
#include "analysis/contrast/contrast.h"
#include "analysis/contrast/split.h"
#include "analysis/prepare/single_cells.h"
#include "core/log.h"
#include "core/units.h"
#include "core/wording.h"

#include <string.h>
#include <sys/stat.h>

/* Each label takes a run of its own, so only a flag chooses a column with more. */
enum { SHOWN_GENES = 10, MOST_LABELS_UNASKED = 6 };

typedef struct {
    const char *groups, *donor, *output, *nodes;
    const kc_annotation *donors;
    bool lacks_donors;
    kc_contrast_options contrast;
    kc_contrast_plan plan;
    char *made_text; /* for `nodes` or `groups` */
} contrast_settings;

#define FIELD(field) .offset = offsetof(contrast_settings, field)
#define PARAM(field) FIELD(contrast.params.field)

/* clang-format off */
static const kc_option options[] = {
    {.name = "groups", .kind = KC_OPTION_TEXT, FIELD(groups), .placeholder = "COLUMN[,A,B]",
     .required = true, .help = "an annotation, and two labels for changes from A to B; without them, "
                               "each label is compared with the rest"},
    {.name = "donor", .kind = KC_OPTION_TEXT, FIELD(donor), .placeholder = "COLUMN",
     .help = "the annotation that tells whose each cell or sample is; the test is then across donors"},
    {.name = "output", .kind = KC_OPTION_OUTPUT, FIELD(output), .placeholder = "FILE",
     .initial = "-", .help = "the table of changed links: gzip if it ends in .gz, stdout if it is -"},
    {.name = "nodes", .kind = KC_OPTION_OUTPUT, FIELD(nodes), .placeholder = "FILE",
     .help = "the table of genes, ranked by rewiring (default: NAME.nodes.tsv, beside the output)"},
    {.name = "max-q", .kind = KC_OPTION_REAL, FIELD(contrast.max_q), .placeholder = "Q",
     .min = 1e-300, .max = 1, .initial = "0.05", .help = "the greatest q-value of a changed link"},
    {.name = "mincorr", .kind = KC_OPTION_REAL, PARAM(mincorr), .placeholder = "R", .max = 1,
     .help = "a pair needs this |r| in either group (default: 0.3, or more for small groups)"},
    {.name = "corrmethod", .kind = KC_OPTION_CHOICE, PARAM(corrmethod),
     .choices = kc_corrmethod_names, .initial = "pearson", .help = "the correlation"},
    {.name = "minsamp", .kind = KC_OPTION_INT, PARAM(minsamp), .placeholder = "N",
     .min = KC_CONTRAST_LEAST_SAMPLES, .max = INFINITY, .initial = "10",
     .help = "fewest samples of a pair in each group"},
    {.name = "minexpr", .kind = KC_OPTION_REAL, PARAM(minexpr), .placeholder = "X",
     .min = -INFINITY, .max = INFINITY, .initial = "-inf",
     .help = "leave out samples in which either gene is below this"},
    {.name = "maxexpr", .kind = KC_OPTION_REAL, PARAM(maxexpr), .placeholder = "X",
     .min = -INFINITY, .max = INFINITY, .initial = "inf",
     .help = "leave out samples in which either gene is above this"},
    {.name = "preout", .kind = KC_OPTION_BOOL, PARAM(preout), .initial = "false",
     .help = "leave each group's outliers out of its r; a change must also hold with them"},
    {0},
};

static const kc_option network_options[] = {
    {.name = "groups", .kind = KC_OPTION_TEXT, FIELD(groups), .placeholder = "COLUMN[,A,B]",
     .initial = "auto", .help = "the groups to contrast, or none; auto takes the annotation with "
                                "up to six labels that has the most edges"},
    {0},
};

static const kc_option borrowed_options[] = {
    {.name = "donor", .kind = KC_OPTION_TEXT, FIELD(donor)},
    {.name = "max-q", .kind = KC_OPTION_REAL, FIELD(contrast.max_q), .max = 1},
    {.name = "corrmethod", .kind = KC_OPTION_CHOICE, PARAM(corrmethod), .choices = kc_corrmethod_names},
    {.name = "minexpr", .kind = KC_OPTION_REAL, PARAM(minexpr), .min = -INFINITY, .max = INFINITY},
    {0},
};
/* clang-format on */

static const kc_option_group option_groups[] = {
    {"Options", options, .use = KC_ONLY_ALONE},
    {"Between groups", network_options, .use = KC_ONLY_IN_NETWORK},
    {NULL, borrowed_options, .use = KC_ONLY_IN_NETWORK},
    {0},
};

/* Beside the table of links, if that is a file. */
static kc_status name_nodes(contrast_settings *settings, kc_error *error)
{
    static const char *const endings[] = {".gz", ".tsv", ".txt", ".edges"};
    struct stat found;
    if (strcmp(settings->output, "-") == 0 ||
        (stat(settings->output, &found) == 0 && !S_ISREG(found.st_mode)))
        return KC_OK;
    size_t stem = strlen(settings->output);
    for (size_t i = 0; i < KC_COUNT_OF(endings); i++) {
        size_t cut = strlen(endings[i]);
        if (stem > cut && strncasecmp(settings->output + stem - cut, endings[i], cut) == 0)
            stem -= cut;
    }
    settings->nodes = settings->made_text =
        kc_memory_printf(error, "%.*s.nodes.tsv", (int)stem, settings->output);
    return settings->nodes ? KC_OK : KC_FAILED;
}

static kc_status settle(kc_step_call *call, kc_error *error)
{
    contrast_settings *settings = call->settings;
    const kc_workflow *workflow = call->workflow;
    kc_params *params = &settings->contrast.params;
    params->minclus = params->maxclus = 1;
    params->maxcorr = 1;
    KC_CHECK(kc_params_check(params, error));
    if (!workflow->is_alone || !kc_options_given(workflow->arguments, "mincorr"))
        params->mincorr = -1;
    call->is_left_out = strcmp(settings->groups, "none") == 0;
    return workflow->is_alone && !settings->nodes ? name_nodes(settings, error) : KC_OK;
}

static kc_status find_donors(contrast_settings *settings, const kc_workflow *workflow,
                             kc_error *error)
{
    const kc_dataset *dataset = &workflow->dataset;
    kc_single_cells found = {.are_cells = workflow->features.donors.are_unknown};
    if (settings->donor)
        return kc_donors_find_column(&dataset->annotations, &dataset->matrix.samples,
                                     settings->donor, &settings->donors, error);
    if (workflow->is_alone)
        KC_CHECK(kc_single_cells_examine(&found, dataset, error));
    if (found.are_cells && workflow->is_alone)
        kc_log_warning("%s", KC_DONORS_UNKNOWN);
    settings->lacks_donors = found.are_cells;
    return KC_OK;
}

static kc_status check(kc_step_call *call, kc_error *error)
{
    contrast_settings *settings = call->settings;
    const kc_workflow *workflow = call->workflow;
    const kc_params *params = &settings->contrast.params;
    KC_CHECK(find_donors(settings, workflow, error));
    if (!workflow->is_alone && strcmp(settings->groups, "auto") == 0)
        return KC_OK;
    kc_contrast_plan *plan = &settings->plan;
    kc_status status =
        kc_contrast_plan_make(plan, &workflow->dataset, settings->groups, params, error);
    if (status == KC_OK && (plan->count == 0 || (!workflow->is_alone &&
                                                 !kc_contrast_is_possible(&workflow->dataset.matrix,
                                                                          plan->items, params))))
        status = kc_fail(error, "under 2 genes vary over %d samples of each group; compare others",
                         params->minsamp);
    if (status != KC_OK)
        kc_error_prefix(error, "--groups");
    return status;
}

static int64_t count_tied_edges(const kc_workflow *workflow, const kc_catalogue *catalogue,
                                const char *feature)
{
    const json_t *tests = kc_workflow_fact(workflow, "cond-test", "tests");
    int64_t edges = 0;
    for (int32_t t = 0; t < catalogue->count; t++)
        if (strcmp(catalogue->tests[t].feature, feature) == 0)
            edges += json_integer_value(json_array_get(json_array_get(tests, (size_t)t), 0));
    return edges;
}

/* Of the tested annotations with few labels, the one that the most edges are tied to, and then the
 * one that takes the fewest comparisons. */
static kc_status choose_groups(const kc_workflow *workflow, const kc_params *params,
                               kc_contrast_plan *best, kc_error *error)
{
    kc_catalogue catalogue = {0};
    kc_status status = kc_catalogue_read(&catalogue, &workflow->network.info->extras, error);
    int64_t most = -1;
    for (int32_t f = 0; f < workflow->features.count && status == KC_OK; f++) {
        const kc_feature *feature = &workflow->features.items[f];
        kc_contrast_plan plan;
        int64_t edges = count_tied_edges(workflow, &catalogue, feature->name);
        if (!feature->codes || feature->labels.count > MOST_LABELS_UNASKED || edges < most)
            continue;
        status = kc_contrast_plan_make(&plan, &workflow->dataset, feature->name, params, error);
        bool is_better = plan.count > 0 && (edges > most || plan.count < best->count);
        free(is_better ? best->items : plan.items);
        if (is_better) {
            *best = plan;
            most = edges;
        }
    }
    kc_catalogue_free(&catalogue);
    return status;
}

static kc_status choose(kc_step_call *call, kc_error *error)
{
    contrast_settings *settings = call->settings;
    kc_contrast_plan *plan = &settings->plan;
    if (plan->count > 0)
        return KC_OK;
    KC_CHECK(choose_groups(call->workflow, &settings->contrast.params, plan, error));
    if ((call->is_left_out = plan->count == 0))
        return KC_OK;
    const char *column = settings->groups = plan->items->name;
    if (kc_contrast_plan_takes_rest(plan))
        return kc_workflow_explain(call->workflow, error,
                                   "Each label of %s is contrasted with the rest over all pairs; "
                                   "--groups names others.",
                                   column);
    const char *a = kc_groups_label(plan->items, 0), *b = kc_groups_label(plan->items, 1);
    if (!(settings->groups = settings->made_text =
              kc_memory_printf(error, "%s,%s,%s", column, a, b)))
        return KC_FAILED;
    return kc_workflow_explain(call->workflow, error,
                               "%s and %s, the two labels of %s, are contrasted over all pairs; "
                               "--groups names others.",
                               a, b, column);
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
    for (const kc_contrast_link *link = outcome->best; link < outcome->best + outcome->best_count;
         link++)
        KC_CHECK(kc_workflow_append(best,
                                    json_pack("[ssff]", kc_names_get(names, link->pair.source),
                                              kc_names_get(names, link->pair.target), link->r[0],
                                              link->r[1]),
                                    error));
    for (int a = 0; a < KC_CONTRAST_BINS; a++)
        for (int b = 0; b < KC_CONTRAST_BINS; b++)
            if (outcome->bins[a][b])
                KC_CHECK(kc_workflow_append(json_object_get(facts, "bins"),
                                            json_pack("[iii]", a, b, outcome->bins[a][b]), error));
    return KC_OK;
}

static json_int_t count_changes(const kc_contrast_outcome *outcome)
{
    return outcome->changes[0] + outcome->changes[1] + outcome->changes[2];
}

static kc_status record(const kc_contrast_outcome *outcome, const kc_groups *groups, json_t *facts,
                        kc_error *error)
{
    const int64_t *changes = outcome->changes;
    json_t *summary = json_pack(
        "{ss s[ss] s[ii] sf sI s[III] s[] s[] s[]}", "column", groups->name, "labels",
        kc_groups_label(groups, 0), kc_groups_label(groups, 1), "sizes",
        outcome->groups[0].samples.count, outcome->groups[1].samples.count, "mincorr",
        outcome->mincorr, "changed", count_changes(outcome), "changes", (json_int_t)changes[0],
        (json_int_t)changes[1], (json_int_t)changes[2], "genes", "best", "bins");
    if (json_object_update_new(facts, summary) != 0)
        return kc_fail(error, "out of memory");
    return record_details(outcome, facts, error);
}

/* "against_rest" has [label, samples, gained, lost, reversed] for each label so compared; the other
 * facts are of the comparison with the most changes. */
static kc_status record_all(const kc_contrast_outcome *outcomes, const kc_contrast_plan *plan,
                            json_t *facts, kc_error *error)
{
    int32_t leading = 0;
    KC_CHECK(kc_workflow_set_fact(facts, "against_rest", json_array(), error));
    for (int32_t i = 0; i < plan->count && kc_contrast_plan_takes_rest(plan); i++) {
        const int64_t *changes = outcomes[i].changes;
        leading = count_changes(&outcomes[i]) > count_changes(&outcomes[leading]) ? i : leading;
        KC_CHECK(kc_workflow_append(json_object_get(facts, "against_rest"),
                                    json_pack("[siIII]", kc_groups_label(&plan->items[i], 1),
                                              outcomes[i].groups[1].samples.count,
                                              (json_int_t)changes[0], (json_int_t)changes[1],
                                              (json_int_t)changes[2]),
                                    error));
    }
    return record(&outcomes[leading], &plan->items[leading], facts, error);
}

static void report(const contrast_settings *settings, const kc_contrast_outcome *outcome,
                   const kc_groups *groups, bool is_alone)
{
    const int64_t *changes = outcome->changes;
    kc_log_info(
        "from %s to %s: of %s pairs, %s are links in either group; %s of those could not be tested",
        kc_groups_label(groups, 0), kc_groups_label(groups, 1), kc_units_count(outcome->pairs).text,
        kc_units_count(outcome->candidates).text, kc_units_count(outcome->untested).text);
    kc_log_info("%s q <= %g, %s links are gained, %s lost and %s reversed%s",
                settings->lacks_donors ? "were the cells independent, then at" : "at",
                settings->contrast.max_q, kc_units_count(changes[KC_LINK_GAINED]).text,
                kc_units_count(changes[KC_LINK_LOST]).text,
                kc_units_count(changes[KC_LINK_REVERSED]).text,
                !is_alone             ? ""
                : settings->made_text ? "; the table of genes is beside them"
                : settings->nodes     ? ""
                                      : "; --nodes would rank the genes");
}

static kc_status run(kc_step_call *call, kc_error *error)
{
    kc_status status;
    contrast_settings *settings = call->settings;
    const kc_workflow *workflow = call->workflow;
    kc_contrast_plan *plan = &settings->plan;
    kc_contrast_data data = {&workflow->dataset.matrix,
                             &workflow->dataset.gene_info,
                             plan,
                             settings->donors,
                             settings->lacks_donors,
                             &call->files[0],
                             call->files[1].stream ? &call->files[1] : NULL};
    kc_contrast_outcome *outcomes;
    if (plan->passed_over.count > 0)
        kc_log_warning("%s: not compared, as under 2 genes vary over %d samples of each group: %s",
                       plan->items->name, settings->contrast.params.minsamp,
                       kc_name_list_text(&plan->passed_over));
    KC_CHECK(KC_ALLOCATE(outcomes, plan->count, error));
    KC_TRY(kc_contrast(workflow->engine, &settings->contrast, &data, outcomes, error));
    for (int32_t i = 0; i < plan->count; i++)
        report(settings, &outcomes[i], &plan->items[i], workflow->is_alone);
    KC_TRY(kc_workflow_set_fact(call->facts, "max_q", json_real(settings->contrast.max_q), error));
    KC_TRY(record_all(outcomes, plan, call->facts, error));
cleanup:
    for (int32_t i = 0; i < plan->count; i++)
        kc_contrast_outcome_free(&outcomes[i]);
    free(outcomes);
    return status;
}

static kc_status describe(kc_step_call *call, kc_error *error)
{
    const contrast_settings *settings = call->settings;
    kc_workflow *workflow = call->workflow;
    const kc_groups *groups = settings->plan.items;
    if (settings->lacks_donors)
        return kc_workflow_describe(workflow, error,
                                    "The links that differ most between the groups of %s were "
                                    "listed, with no test.",
                                    groups->name);
    if (settings->plan.count > 1)
        return kc_workflow_describe(
            workflow, error,
            "For each of %d labels of %s, the pairs that were linked in its samples or in the rest "
            "were tested for a difference between the two, by Fisher's z with a guard for skewed "
            "data, at q \u2264 %g over all pairs.",
            settings->plan.count, groups->name, settings->contrast.max_q);
    return kc_workflow_describe(
        workflow, error,
        "Pairs with |r| \u2265 %g in %s or in %s were tested for a difference between the two, by "
        "Fisher's z with a guard for skewed data; %s had q \u2264 %g over all pairs.",
        json_number_value(kc_workflow_fact(workflow, "contrast", "mincorr")),
        kc_groups_label(groups, 0), kc_groups_label(groups, 1),
        kc_wording_count(kc_workflow_count(workflow, "contrast", "changed"), "link").text,
        settings->contrast.max_q);
}

static void release(void *settings)
{
    free(((contrast_settings *)settings)->made_text);
    free(((contrast_settings *)settings)->plan.items);
}

const kc_step kc_contrast_step = {
    .name = "contrast",
    .summary = "find the links that differ between two groups of samples",
    .synopsis = "--input MATRIX --amx TABLE --groups COLUMN[,A,B] [--output FILE] [OPTIONS]",
    .description =
        "Correlates every pair of genes in each group, and lists the links that are gained, lost "
        "or reversed from A to B, with p- and q-values that hold on skewed data too. Given only a "
        "column with over two labels, it compares each with the rest. A second "
        "table ranks the genes by how much they are rewired. It uses the devices and ranks that "
        "kincc similarity does, and the tables are the same on all of them. If it is stopped, the "
        "same command resumes it.",
    .traits = KC_READS_MATRIX | KC_READS_ANNOTATIONS | KC_READS_GENE_INFO | KC_SCORES_PAIRS,
    .groups = option_groups,
    .settings_size = sizeof(contrast_settings),
    .files = {{"contrast.tsv", "the links that differ between groups", "output"},
              {"contrast.nodes.tsv", "the genes, ranked by rewiring", "nodes"}},
    .settle = settle,
    .check = check,
    .choose = choose,
    .run = run,
    .describe = describe,
    .release = release,
    .section = {"contrast", "Between groups", kc_section_contrast, 22},
};
