/* kincc network: from a matrix to a tested network and its report. */
#include "core/command.h"

#include "cli/condition_options.h"
#include "cli/device_options.h"
#include "cli/module_options.h"
#include "cli/prepare_options.h"
#include "engine/mpi.h"
#include "workflow/run.h"

#include <string.h>

typedef struct {
    kc_workflow_settings workflow;
    kc_device_settings devices;
} network_settings;

static const char *const preparations[] = {"auto", "none", NULL};
static const char *const clusterings[] = {"none", "gmm", "auto", NULL};
static const char *const cuts[] = {"none", "rmt", "powerlaw", NULL};

#define AT(field) offsetof(network_settings, field)
#define FIELD(field) .offset = AT(workflow.field)

/* clang-format off */
static const kc_option main_options[] = {
    {.name = "input", .kind = KC_OPTION_TEXT, FIELD(input), .placeholder = "MATRIX",
     .required = true, .help = "the expression matrix, genes by samples; - is stdin"},
    {.name = "output", .kind = KC_OPTION_TEXT, FIELD(folder), .placeholder = "DIR",
     .help = "the folder for the results; it is made if need be"},
    {.name = "prepare", .kind = KC_OPTION_CHOICE, FIELD(preparation), .choices = preparations,
     .initial = "auto", .help = "auto merges near copies, filters genes, and scales and logs "
                                "values that need it; none does only the steps that are named"},
    {.name = "max-q", .kind = KC_OPTION_REAL, FIELD(fdr.max_q), .placeholder = "Q", .min = 1e-300,
     .max = 1, .initial = "0.05", .help = "the false discovery rate of the edges"},
    {.name = "threshold", .kind = KC_OPTION_CHOICE, FIELD(cut), .choices = cuts, .initial = "none",
     .help = "also cut at the |r| that this rule chooses; the report shows both rules anyway"},
    {.name = "filter-bias", .kind = KC_OPTION_SWITCH, FIELD(filter_bias),
     .help = "also drop the edges that one gene alone could have made"},
    {.name = "groups", .kind = KC_OPTION_TEXT, FIELD(groups), .placeholder = "COLUMN,A,B",
     .initial = "auto", .help = "two groups to contrast, or none; auto takes the annotation with "
                                "two labels that has the most edges"},
    {.name = "no-modules", .kind = KC_OPTION_SWITCH, FIELD(no_modules),
     .help = "do not look for modules"},
    {.name = "fdr-method", .kind = KC_OPTION_CHOICE, FIELD(fdr.method),
     .choices = kc_fdr_method_names, .initial = "auto", .help = "as --method in kincc fdr"},
    {.name = "seed", .kind = KC_OPTION_LONG, FIELD(fdr.seed), .placeholder = "N", .max = INFINITY,
     .initial = "1", .help = "of the shuffles"},
    {.name = "shuffled-pairs", .kind = KC_OPTION_LONG, FIELD(fdr.shuffled_pairs), .placeholder = "N",
     .min = 1, .max = 1e15, .help = "to score (default: as many as the q-values need)"},
    {0},
};

static const kc_option scoring_options[] = {
    {.name = "corrmethod", .kind = KC_OPTION_CHOICE, FIELD(params.corrmethod),
     .choices = kc_corrmethod_names, .initial = "spearman", .help = "the correlation"},
    {.name = "mincorr", .kind = KC_OPTION_REAL, FIELD(params.mincorr), .placeholder = "R", .max = 1,
     .initial = "0.5", .help = "least |r| of an edge"},
    {.name = "minsamp", .kind = KC_OPTION_INT, FIELD(params.minsamp), .placeholder = "N", .min = 1,
     .max = INFINITY, .help = "fewest samples in an edge (default: 25, or two thirds of them)"},
    {.name = "minexpr", .kind = KC_OPTION_REAL, FIELD(params.minexpr), .placeholder = "X",
     .min = -INFINITY, .max = INFINITY, .initial = "-inf",
     .help = "leave out samples in which either gene is below this, once prepared"},
    {.name = "preout", .kind = KC_OPTION_BOOL, FIELD(params.preout), .initial = "true",
     .help = "remove each pair's outliers"},
    {.name = "clusmethod", .kind = KC_OPTION_CHOICE, FIELD(params.clusmethod),
     .choices = clusterings, .initial = "auto",
     .help = "auto splits each pair's samples into clusters if they have labels and are enough"},
    {.name = "gmm-model", .kind = KC_OPTION_CHOICE, FIELD(params.gmm_model),
     .choices = kc_gmm_model_names, .initial = "split", .help = "kinc reproduces KINC's clusters"},
    {.name = "maxclus", .kind = KC_OPTION_INT, FIELD(params.maxclus), .placeholder = "K", .min = 1,
     .max = KC_MAX_CLUSTERS, .initial = "5", .help = "most clusters to try"},
    {0},
};

static const kc_option seed_options[] = {
    {.name = "seeds", .kind = KC_OPTION_TEXT, FIELD(seeds), .placeholder = "FILE",
     .help = "rank all genes by closeness to these, a name a line"},
    {.name = "lambda", .kind = KC_OPTION_REAL, FIELD(propagation.lambda), .placeholder = "X",
     .max = 1e15, .initial = "1", .help = "how far the seeds' score spreads"},
    {.name = "normalised", .kind = KC_OPTION_SWITCH, FIELD(propagation.normalised),
     .help = "use the degree-normalised Laplacian"},
    {0},
};

static const kc_option planning_options[] = {
    {.name = "max-memory", .kind = KC_OPTION_SIZE, .offset = AT(devices.resources.max_memory),
     .placeholder = "SIZE", .help = "most memory for scoring, on each machine, and for rmt"},
    {.name = "progress", .kind = KC_OPTION_CHOICE, FIELD(progress), .choices = kc_progress_names,
     .initial = "auto", .help = "auto draws a bar on a terminal, and prints lines elsewhere"},
    {.name = "dry-run", .kind = KC_OPTION_SWITCH, FIELD(dry_run),
     .help = "print the choices, and the plan for scoring with its cost; write nothing"},
    {.name = "json", .kind = KC_OPTION_SWITCH, FIELD(json), .help = "print that plan as JSON"},
    {0},
};
/* clang-format on */

static const kc_option_group groups[] = {
    {"Options", main_options, 0},
    {"Sample annotations", kc_join_option_table, AT(workflow.join)},
    {"Tests of conditions", kc_feature_option_table, AT(workflow.features)},
    {"Scoring", scoring_options, 0},
    {"Preparation, as in kincc prepare", kc_prepare_option_table, AT(workflow.prepare)},
    {"For --filter-bias", kc_bias_option_table, AT(workflow.bias)},
    {"Modules, as in kincc modules", kc_leiden_option_table, AT(workflow.results.modules.leiden)},
    {"Gene sets", kc_set_test_option_table, AT(workflow.results.sets)},
    {"Candidate genes, as in kincc propagate", seed_options, 0},
    {"Devices (none of these changes a result)", kc_device_option_table, AT(devices)},
    {"Running", planning_options, 0},
    {"Reading the matrix", kc_read_option_table, AT(workflow.read)},
    {0},
};

/* The command line, quoted so that a shell reads it back. */
static kc_status quote_command(const kc_arguments *arguments, kc_bytes *command, kc_error *error)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
    KC_CHECK(kc_bytes_append(command, "kincc", 5, error));
    for (int i = 1; i < arguments->argc; i++) {
        const char *word = arguments->argv[i];
        bool is_plain = *word && !word[strspn(word, plain)];
        KC_CHECK(kc_bytes_append(command, " '", 2 - is_plain, error));
        for (; *word; word++)
            KC_CHECK(kc_bytes_append(command, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1,
                                     error));
        KC_CHECK(kc_bytes_append(command, "'", !is_plain, error));
    }
    return kc_bytes_append(command, "", 1, error);
}

static kc_status check_answers(const kc_workflow_settings *workflow, const kc_arguments *arguments,
                               kc_error *error)
{
    const char *modules = "modules; leave out --no-modules";
    KC_CHECK(kc_options_refuse_unless(!workflow->no_modules, kc_leiden_option_table, modules,
                                      arguments, error));
    KC_CHECK(kc_options_refuse_unless(!workflow->no_modules, kc_set_test_option_table, modules,
                                      arguments, error));
    KC_CHECK(kc_options_refuse_unless(workflow->results.sets.file.path, kc_set_test_option_table,
                                      "--gene-sets", arguments, error));
    return kc_options_refuse_unless(workflow->seeds, seed_options, "--seeds", arguments, error);
}

static kc_status settle(network_settings *settings, const kc_arguments *arguments, kc_error *error)
{
    kc_workflow_settings *workflow = &settings->workflow;
    const kc_params usual = kc_params_default();
    if (workflow->json && !workflow->dry_run)
        return kc_fail_usage(error, "--json goes with --dry-run");
    if (!workflow->folder && !workflow->dry_run)
        return kc_fail_usage(error, "--output is required; see kincc network --help");
    if (!workflow->folder)
        workflow->folder = ".";
    for (const kc_option *option = kc_bias_option_table; option->name; option++)
        if (!workflow->filter_bias && kc_options_given(arguments, option->name))
            return kc_fail_usage(error, "--%s needs --filter-bias", option->name);
    KC_CHECK(check_answers(workflow, arguments, error));
    workflow->params.maxcorr = usual.maxcorr;
    workflow->params.maxexpr = usual.maxexpr;
    workflow->params.minclus = usual.minclus;
    workflow->params.crit = usual.crit;
    workflow->params.postout = usual.postout;
    KC_CHECK(kc_prepare_options_settle(&workflow->prepare, arguments, error));
    if (workflow->preparation == KC_WORKFLOW_PREPARE_AUTO &&
        !kc_options_given(arguments, "merge-by"))
        workflow->prepare.merge_by = "auto";
    KC_CHECK(
        kc_backend_list_parse(settings->devices.backends, &settings->devices.resources, error));
    workflow->resources = settings->devices.resources;
    return KC_OK;
}

static kc_status run(void *untyped, const kc_arguments *arguments, kc_error *error)
{
    network_settings *settings = untyped;
    kc_status status;
    kc_bytes command = {0};
    kc_comm *comm;
    KC_TRY(settle(settings, arguments, error));
    KC_TRY(quote_command(arguments, &command, error));
    settings->workflow.command = (const char *)command.data;
    KC_TRY(kc_mpi_join(&comm, error));
    status = kc_mpi_leave(comm, kc_workflow_run(&settings->workflow, comm, error), error);
cleanup:
    kc_bytes_free(&command);
    return status;
}

const kc_command kc_network_command = {
    .name = "network",
    .summary = "go from a matrix to a tested network and a report, in one command",
    .synopsis = "--input MATRIX [--amx TABLE] --output DIR [OPTIONS]",
    .description =
        "Reads and prepares the matrix, scores every pair of genes, keeps the edges within a false "
        "discovery rate, tests them against the samples' annotations, and finds modules. It says "
        "which choices it "
        "made, and why. DIR gets network.h5, edges.tsv, nodes.tsv, network.graphml and "
        "report.html.\n"
        "Run again, it skips the steps whose inputs and options have not changed. Under mpirun the "
        "ranks share the scoring and the shuffles.",
    .groups = groups,
    .settings_size = sizeof(network_settings),
    .on_every_rank = true,
    .run = run,
};
