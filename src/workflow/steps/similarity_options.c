#include "workflow/steps/similarity_options.h"

#include "core/command.h"
#include "core/log.h"
#include "core/units.h"

#include <ctype.h>

static const char *const edge_rules[] = {"nearest", "all", NULL};

#define FIELD(field) .offset = offsetof(kc_similarity_settings, field)
#define PARAM(field) FIELD(task.params.field)

/* clang-format off */
static const kc_option nearest_options[] = {
    {.name = "top-k", .kind = KC_OPTION_INT, FIELD(task.selection.top_k), .placeholder = "K",
     .min = 1, .max = INFINITY, .initial = "50", .help = "the nearest partners of each gene"},
    {.name = "sign", .kind = KC_OPTION_CHOICE, FIELD(task.selection.sign),
     .choices = kc_partner_sign_names, .initial = "positive",
     .help = "both adds as many negative partners"},
    {0},
};

static const kc_option rule_options[] = {
    {.name = "edges", .kind = KC_OPTION_CHOICE, FIELD(edges), .choices = edge_rules,
     .initial = "nearest",
     .help = "each gene's nearest partners by score, or all pairs past --mincorr"},
    {0},
};

static const kc_option network_options[] = {
    {.name = "corrmethod", .kind = KC_OPTION_CHOICE, PARAM(corrmethod),
     .choices = kc_corrmethod_names, .initial = "spearman", .help = "the correlation"},
    {.name = "mincorr", .kind = KC_OPTION_REAL, PARAM(mincorr), .placeholder = "R", .max = 1,
     .help = "least |r| of an edge (default: none for the nearest, else 0.5)"},
    {.name = "minsamp", .kind = KC_OPTION_INT, PARAM(minsamp), .placeholder = "N", .min = 1,
     .max = INFINITY, .help = "fewest samples in an edge (default: 25, or two thirds of them)"},
    {.name = "minexpr", .kind = KC_OPTION_REAL, PARAM(minexpr), .placeholder = "X",
     .min = -INFINITY, .max = INFINITY, .initial = "-inf",
     .help = "leave out samples in which either gene is below this, once prepared"},
    {.name = "preout", .kind = KC_OPTION_BOOL, PARAM(preout),
     .help = "remove each pair's outliers (default: false for the nearest, else true)"},
    {0},
};

static const kc_option threshold_options[] = {
    {.name = "threshold", .kind = KC_OPTION_CHOICE, FIELD(rule), .choices = kc_threshold_rule_names},
    {0},
};

static const kc_option part_options[] = {
    {.name = "chunk", .kind = KC_OPTION_TEXT, FIELD(chunk), .placeholder = "I/N",
     .help = "write part I of N, counting from 0, for kincc merge"},
    {0},
};

static const kc_option planning_options[] = {
    {.name = "dry-run", .kind = KC_OPTION_SWITCH, FIELD(dry_run),
     .help = "print the plan, with estimates of time, edges and disk, and write nothing"},
    {.name = "json", .kind = KC_OPTION_SWITCH, FIELD(json),
     .help = "print that plan as JSON, with no values or names, fit for a bug report"},
    {0},
};

static const kc_option tuning_options[] = {
    {.name = "bsize", .kind = KC_OPTION_LONG, FIELD(bsize), .placeholder = "PAIRS",
     .max = INFINITY, .help = "most pairs in a chunk (default: sized to each worker's pace)"},
    {.name = "no-screen", .kind = KC_OPTION_SWITCH, FIELD(no_screen),
     .help = "score every pair in full, without ruling weak ones out first"},
    {.name = "gsize", .kind = KC_OPTION_INT, FIELD(ignored), .placeholder = "N", .min = 1,
     .max = INFINITY, .help = "KINC's global work size; has no effect"},
    {.name = "lsize", .kind = KC_OPTION_INT, FIELD(ignored), .placeholder = "N", .min = 1,
     .max = INFINITY, .help = "KINC's local work size; has no effect"},
    {0},
};
/* clang-format on */

const kc_option_group kc_similarity_groups[] = {
    {"Options", part_options, .use = KC_ONLY_ALONE},
    {"Edges", kc_params_options, FIELD(task.params), .use = KC_ONLY_ALONE},
    {"Edges", kc_selection_options, FIELD(task.selection), .use = KC_ONLY_ALONE},
    {"Edges", rule_options, .use = KC_ONLY_IN_NETWORK},
    {"Edges", nearest_options, .use = KC_ONLY_IN_NETWORK},
    {"Edges", network_options, .use = KC_ONLY_IN_NETWORK},
    {NULL, threshold_options, .use = KC_ONLY_IN_NETWORK | KC_NO_EFFECT},
    {KC_RUNNING_TITLE, planning_options, .use = KC_NO_EFFECT},
    {KC_RUNNING_TITLE, tuning_options, .use = KC_ONLY_ALONE | KC_NO_EFFECT},
    {0},
};

static kc_status parse_chunk(const char *text, kc_task *task, kc_error *error)
{
    char *slash, *end = NULL;
    long part = strtol(text, &slash, 10), parts = 0;
    if (isdigit((unsigned char)*text) && *slash == '/' && isdigit((unsigned char)slash[1]))
        parts = strtol(slash + 1, &end, 10);
    if (!end || *end || parts < 1 || parts > KC_MAX_PARTS)
        return kc_fail_usage(error, "--chunk: '%s' is not I/N, such as 0/16, with N from 1 to %d",
                             text, KC_MAX_PARTS);
    if (part >= parts)
        return kc_fail_usage(error, "--chunk %s: chunks count from 0, so the last is %ld/%ld", text,
                             parts - 1, parts);
    task->part = (int32_t)part;
    task->parts = (int32_t)parts;
    return KC_OK;
}

static void warn_of_idle_options(const kc_params *params, const kc_arguments *arguments)
{
    static const char *const for_mixtures[] = {"gmm-model", "gmm-search", "minclus", "maxclus",
                                               "crit"};
    if (params->clusmethod != KC_CLUSTER_NONE || kc_options_given(arguments, "clusmethod"))
        return;
    for (size_t i = 0; i < KC_COUNT_OF(for_mixtures); i++)
        if (kc_options_given(arguments, for_mixtures[i])) {
            kc_log_warning("--%s has no effect without --clusmethod gmm", for_mixtures[i]);
            return;
        }
}

static kc_status settle_in_network(kc_similarity_settings *settings, const kc_arguments *arguments,
                                   kc_error *error)
{
    kc_task *task = &settings->task;
    if (settings->rule && kc_options_given(arguments, "edges") &&
        settings->edges == KC_EDGES_NEAREST)
        return kc_fail_usage(error, "--threshold cuts all pairs at one |r|, so it cannot go with "
                                    "--edges nearest; leave one of them out");
    if (settings->rule)
        settings->edges = KC_EDGES_ALL;
    bool is_nearest = settings->edges == KC_EDGES_NEAREST;
    KC_CHECK(
        kc_options_refuse_unless(is_nearest, nearest_options, "--edges nearest", arguments, error));
    task->selection.rank_by = KC_TOP_BY_SCORE;
    if (!is_nearest)
        task->selection = (kc_selection){0};
    if (!kc_options_given(arguments, "mincorr"))
        task->params.mincorr = is_nearest ? 0 : kc_params_default().mincorr;
    if (!kc_options_given(arguments, "preout"))
        task->params.preout = !is_nearest;
    return KC_OK;
}

kc_status kc_similarity_settle(kc_step_call *call, kc_error *error)
{
    kc_similarity_settings *settings = call->settings;
    kc_workflow *workflow = call->workflow;
    kc_task *task = &settings->task;
    if (settings->json && !settings->dry_run)
        return kc_fail_usage(error, "--json goes with --dry-run; a real run writes its JSON report "
                                    "beside the output");
    workflow->is_dry_run = settings->dry_run;
    workflow->settings->resources.bsize = settings->bsize;
    workflow->settings->resources.no_screen = settings->no_screen;
    if (!workflow->is_alone)
        return settle_in_network(settings, workflow->arguments, error);
    KC_CHECK(kc_selection_check(task->selection, &task->params, error));
    if (!kc_options_given(workflow->arguments, "mincorr") && kc_selection_is_set(task->selection))
        task->params.mincorr = 0;
    KC_CHECK(kc_params_check(&task->params, error));
    if (!kc_command_is_worker_rank())
        warn_of_idle_options(&task->params, workflow->arguments);
    return settings->chunk ? parse_chunk(settings->chunk, task, error) : KC_OK;
}

kc_status kc_similarity_describe_selection(kc_workflow *workflow, kc_error *error)
{
    kc_selection selection = workflow->selection;
    if (!kc_selection_is_set(selection))
        return KC_OK;
    if (selection.rank_by != KC_TOP_BY_SCORE)
        return kc_workflow_describe(workflow, error, "It held only %s %s strongest edges.",
                                    selection.top_k ? "each gene's" : "the",
                                    kc_units_count(selection.top_k + selection.top_n).text);
    KC_CHECK(kc_workflow_describe(
        workflow, error,
        "A pair's score is Pearson's r of its genes once they are standardised, clipped at 3 "
        "standard deviations, and "
        "damped in the leading 50 principal components. A pair was a candidate if its score was "
        "positive and among either gene's %d highest%s.",
        selection.top_k, selection.sign ? ", or negative and among as many lowest" : ""));
    return kc_workflow_explain(
        workflow, error,
        "The network is a selection: each gene's %d nearest partners. It lacks other strong pairs, "
        "as in large modules%s. "
        "--top-k goes deeper, %s--edges all keeps every pair past --mincorr.",
        selection.top_k, selection.sign ? "" : ", and negative ones",
        selection.sign ? "and " : "--sign both adds negative partners, and ");
}
