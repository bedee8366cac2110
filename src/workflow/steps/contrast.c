/* kincc contrast: the links that differ between two groups of samples. */
#include "workflow/step.h"

#include "analysis/contrast/contrast.h"
#include "analysis/contrast/split.h"
#include "core/log.h"
#include "core/units.h"
#include "core/wording.h"

#include <string.h>
#include <sys/stat.h>

enum { SHOWN_GENES = 10 };

typedef struct {
    const char *groups, *output, *nodes;
    kc_contrast_options contrast;
    kc_groups chosen;
    char *made_text; /* for `nodes` or `groups` */
} contrast_settings;

#define FIELD(field) .offset = offsetof(contrast_settings, field)
#define PARAM(field) FIELD(contrast.params.field)

/* clang-format off */
static const kc_option options[] = {
    {.name = "groups", .kind = KC_OPTION_TEXT, FIELD(groups), .placeholder = "COLUMN,A,B",
     .required = true, .help = "an annotation and two of its labels; changes are from A to B"},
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
    {.name = "groups", .kind = KC_OPTION_TEXT, FIELD(groups), .placeholder = "COLUMN,A,B",
     .initial = "auto", .help = "two groups to contrast, or none; auto takes the annotation with "
                                "two labels that has the most edges"},
    {0},
};

static const kc_option borrowed_options[] = {
    {.name = "max-q", .kind = KC_OPTION_REAL, FIELD(contrast.max_q), .max = 1},
    {.name = "corrmethod", .kind = KC_OPTION_CHOICE, PARAM(corrmethod), .choices = kc_corrmethod_names},
    {.name = "minexpr", .kind = KC_OPTION_REAL, PARAM(minexpr), .min = -INFINITY, .max = INFINITY},
    {0},
};
/* clang-format on */

static const kc_option_group option_groups[] = {
    {"Options", options, .use = KC_ONLY_ALONE},
    {"Between two groups", network_options, .use = KC_ONLY_IN_NETWORK},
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

static kc_status check(kc_step_call *call, kc_error *error)
{
    contrast_settings *settings = call->settings;
    const kc_workflow *workflow = call->workflow;
    const kc_params *params = &settings->contrast.params;
    if (!workflow->is_alone && strcmp(settings->groups, "auto") == 0)
        return KC_OK;
    kc_status status = kc_groups_parse(&settings->chosen, &workflow->dataset.annotations,
                                       settings->groups, 2, error);
    if (status == KC_OK && !workflow->is_alone &&
        !kc_contrast_is_possible(&workflow->dataset.matrix, &settings->chosen, params))
        status = kc_fail(error, "under 2 genes vary over %d samples of each group; compare others",
                         params->minsamp);
    if (status != KC_OK)
        kc_error_prefix(error, "--groups");
    return status;
}

/* Of the tested annotations with two labels, the one that the most edges are tied to. */
static void choose_groups(const kc_workflow *workflow, const kc_params *params, kc_groups *best)
{
    const json_t *tests = kc_workflow_fact(workflow, "cond-test", "tests");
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
        if (kc_contrast_is_possible(&workflow->dataset.matrix, &groups, params)) {
            *best = groups;
            most = edges;
        }
    }
}

static kc_status choose(kc_step_call *call, kc_error *error)
{
    contrast_settings *settings = call->settings;
    kc_groups *chosen = &settings->chosen;
    if (chosen->name)
        return KC_OK;
    choose_groups(call->workflow, &settings->contrast.params, chosen);
    if ((call->is_left_out = !chosen->name))
        return KC_OK;
    const char *a = kc_groups_label(chosen, 0), *b = kc_groups_label(chosen, 1);
    if (!(settings->groups = settings->made_text =
              kc_memory_printf(error, "%s,%s,%s", chosen->name, a, b)))
        return KC_FAILED;
    return kc_workflow_explain(call->workflow, error,
                               "%s and %s, the two labels of %s, are contrasted over all pairs; "
                               "--groups names others.",
                               a, b, chosen->name);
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

static void report(const contrast_settings *settings, const kc_contrast_outcome *outcome,
                   bool is_alone)
{
    const int64_t *changes = outcome->changes;
    kc_log_info("of %s pairs, %s are links in either group; %s of those could not be tested",
                kc_units_count(outcome->pairs).text, kc_units_count(outcome->candidates).text,
                kc_units_count(outcome->untested).text);
    kc_log_info("at q <= %g, %s links are gained, %s lost and %s reversed%s",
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
    const contrast_settings *settings = call->settings;
    const kc_workflow *workflow = call->workflow;
    kc_contrast_data data = {&workflow->dataset.matrix, settings->chosen, &call->files[0],
                             call->files[1].stream ? &call->files[1] : NULL};
    kc_contrast_outcome outcome;
    KC_TRY(kc_contrast(workflow->engine, &settings->contrast, &data, &outcome, error));
    report(settings, &outcome, workflow->is_alone);
    KC_TRY(record(&outcome, &data.groups, call->facts, error));
cleanup:
    kc_contrast_outcome_free(&outcome);
    return status;
}

static kc_status describe(kc_step_call *call, kc_error *error)
{
    const contrast_settings *settings = call->settings;
    kc_workflow *workflow = call->workflow;
    return kc_workflow_describe(
        workflow, error,
        "Pairs with |r| \u2265 %g in %s or in %s were tested for a difference between the two, by "
        "Fisher's z with a guard for skewed data; %s had q \u2264 %g over all pairs.",
        json_number_value(kc_workflow_fact(workflow, "contrast", "mincorr")),
        kc_groups_label(&settings->chosen, 0), kc_groups_label(&settings->chosen, 1),
        kc_wording_count(kc_workflow_count(workflow, "contrast", "changed"), "link").text,
        settings->contrast.max_q);
}

static void release(void *settings)
{
    free(((contrast_settings *)settings)->made_text);
}

const kc_step kc_contrast_step = {
    .name = "contrast",
    .summary = "find the links that differ between two groups of samples",
    .synopsis = "--input MATRIX --amx TABLE --groups COLUMN,A,B [--output FILE] [OPTIONS]",
    .description =
        "Correlates every pair of genes in each group, and lists the links that are gained, lost "
        "or reversed from A to B, with p- and q-values that hold on skewed data too. A second "
        "table ranks the genes by how much they are rewired. It uses the devices and ranks that "
        "kincc similarity does, and the tables are the same on all of them. If it is stopped, the "
        "same command resumes it.",
    .traits = KC_READS_MATRIX | KC_READS_ANNOTATIONS | KC_SCORES_PAIRS,
    .groups = option_groups,
    .settings_size = sizeof(contrast_settings),
    .files = {{"contrast.tsv", "the links that differ between two groups", "output"},
              {"contrast.nodes.tsv", "the genes, ranked by rewiring", "nodes"}},
    .settle = settle,
    .check = check,
    .choose = choose,
    .run = run,
    .describe = describe,
    .release = release,
    .section = {"contrast", "Between two groups", kc_section_contrast, 80},
};
