/* kincc propagate: ranks genes by closeness to known ones. */
#include "workflow/step.h"

#include "analysis/modules/module_results.h"
#include "analysis/propagate/ranking.h"
#include "core/json.h"
#include "core/stats/elementary.h"
#include "core/wording.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { SHOWN_CANDIDATES = 100 };

typedef struct {
    const char *seeds, *output;
    kc_propagation propagation;
    int32_t backend;
    bool guard_formulas;
} propagate_settings;

#define AT(field) offsetof(propagate_settings, field)

static const kc_option options[] = {
    {"seeds", KC_OPTION_INPUT, AT(seeds), "FILE",
     .help = "rank all genes by closeness to these, a name or symbol a line"},
    {"lambda", KC_OPTION_REAL, AT(propagation.lambda), "X", .initial = "1", .min = 0, .max = 1e15,
     .help = "how far the seeds' score spreads"},
    {"normalised", KC_OPTION_SWITCH, AT(propagation.normalised),
     .help = "use the degree-normalised Laplacian"},
    {"draws", KC_OPTION_INT, AT(propagation.draws), "N", .initial = "200", .max = 1e6,
     .help = "sets of random seeds of like degree, for the q-values; 0 leaves those out"},
    {0},
};

static const kc_option own_options[] = {
    {"output", KC_OPTION_OUTPUT, AT(output), "TABLE", .required = true,
     .help = "the table to write; - is stdout"},
    {"max-iterations", KC_OPTION_LONG, AT(propagation.max_iterations), "N", .initial = "100000",
     .min = 1, .max = 1e15, .help = "give up, with an error, after this many"},
    {"guard-formulas", KC_OPTION_BOOL, AT(guard_formulas), .initial = "true",
     .help = "put an apostrophe before a name that a spreadsheet would run"},
    {"backend", KC_OPTION_CHOICE, AT(backend), .initial = "auto", .choices = kc_backend_names,
     .help = "where to solve; the table is the same on each"},
    {0},
};

static const kc_option_group groups[] = {
    {"Candidate genes", options, .needs = "seeds"},
    {"Candidate genes", own_options, .use = KC_ONLY_ALONE},
    {0},
};

static kc_status settle(kc_step_call *call, kc_error *error)
{
    const char *seeds = ((propagate_settings *)call->settings)->seeds;
    call->is_left_out = !seeds;
    if (!seeds && call->workflow->is_alone)
        return kc_fail_usage(error, "--seeds is required; see kincc propagate --help");
    return KC_OK;
}

static kc_status check(kc_step_call *call, kc_error *error)
{
    const char *seeds = ((propagate_settings *)call->settings)->seeds;
    if (!call->workflow->is_alone && strcmp(seeds, "-") != 0 && access(seeds, R_OK) != 0)
        return kc_fail(error, "%s: cannot be read: %s", seeds, strerror(errno));
    return KC_OK;
}

/* "seeds" has gene numbers; "candidates" has [gene, score, degree, q] for the best of the others.
 */
static kc_status record(const kc_ranking *ranking, json_t *facts, kc_error *error)
{
    if (json_object_update_new(facts, json_pack("{s[] s[]}", "seeds", "candidates")) != 0)
        return kc_fail(error, "out of memory");
    json_t *seeds = json_object_get(facts, "seeds"), *best = json_object_get(facts, "candidates");
    for (const kc_ranked_gene *row = ranking->genes; row < ranking->genes + ranking->count; row++)
        if (row->is_seed)
            KC_CHECK(kc_workflow_append(seeds, json_integer(row->gene), error));
        else if (row->score > ranking->outcome.residual && json_array_size(best) < SHOWN_CANDIDATES)
            KC_CHECK(kc_workflow_append(best,
                                        json_pack("[ifio]", row->gene, row->score, row->degree,
                                                  kc_json_real(kc_stats_exp(row->log_q))),
                                        error));
    int32_t significant = 0;
    for (int32_t i = 0; i < ranking->count; i++)
        significant += ranking->genes[i].log_q <= kc_stats_log(KC_MODULE_LEVEL);
    return kc_workflow_set_fact(facts, "significant", json_integer(significant), error);
}

static kc_status run(kc_step_call *call, kc_error *error)
{
    kc_status status;
    propagate_settings *settings = call->settings;
    kc_workflow *workflow = call->workflow;
    kc_ranking ranking = {0};
    kc_backend_list backends = {1, {(kc_backend_kind)settings->backend}};
    if (!workflow->is_alone)
        KC_CHECK(kc_resources_backends(&workflow->settings->resources, &backends, error));
    settings->propagation.threads = workflow->network.threads;
    KC_TRY(kc_ranking_make(&ranking, &workflow->network, &workflow->dataset.gene_info,
                           settings->seeds, &settings->propagation, backends.items[0], error));
    kc_ranking_print(&ranking, &workflow->network.info->genes, &workflow->dataset.gene_info,
                     settings->guard_formulas, call->files->stream);
    KC_TRY(record(&ranking, call->facts, error));
cleanup:
    kc_ranking_free(&ranking);
    return status;
}

static kc_status describe(kc_step_call *call, kc_error *error)
{
    kc_workflow *workflow = call->workflow;
    const propagate_settings *settings = call->settings;
    const kc_propagation *propagation = &settings->propagation;
    int64_t seeds = (int64_t)json_array_size(kc_workflow_fact(workflow, "propagate", "seeds"));
    KC_CHECK(kc_workflow_describe(
        workflow, error,
        "Genes were ranked by closeness to %s from %s, by solving (I + \u03bbL)x = s "
        "with \u03bb = %g and the %sLaplacian of the weights |r|.",
        kc_wording_count(seeds, "known gene").text, kc_workflow_file_name(settings->seeds),
        propagation->lambda, propagation->normalised ? "degree-normalised " : ""));
    if (propagation->draws == 0)
        return KC_OK;
    return kc_workflow_describe(workflow, error,
                                "Scores were compared with those from %s of random seeds of like "
                                "degree, with Benjamini and Hochberg's correction.",
                                kc_wording_count(propagation->draws, "set").text);
}

const kc_step kc_propagate_step = {
    .name = "propagate",
    .summary = "rank genes by closeness to a list of known ones",
    .synopsis = "--input NET.h5 --seeds FILE --output TABLE [OPTIONS]",
    .description =
        "Spreads a score from the seeds along the edges, by solving (I + lambda L) x = s, "
        "where L is the Laplacian with weights |r| and s is 1 on the seeds. The table lists "
        "every gene, best first, with a q-value against random seeds of like degree.",
    .traits = KC_READS_NETWORK | KC_READS_GENE_INFO,
    .groups = groups,
    .settings_size = sizeof(propagate_settings),
    .files = {{"candidates.tsv", "every gene, ranked by closeness to the seeds", "output"}},
    .settle = settle,
    .check = check,
    .run = run,
    .describe = describe,
    .section = {"candidates", "Candidate genes", kc_section_candidates, 16},
};
