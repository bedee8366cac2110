/* kincc similarity: from a matrix to a network, or to one part of it. */
#include "core/command.h"

#include "cli/backend_list.h"
#include "cli/read_options.h"
#include "core/log.h"
#include "core/stop.h"
#include "engine/mpi.h"
#include "engine/plan.h"
#include "engine/similarity.h"

#include <ctype.h>

typedef struct {
    kc_run_request request;
    const char *backends, *chunk;
    bool dry_run, json;
    int32_t ignored;
} similarity_settings;

#define FIELD(field) .offset = offsetof(similarity_settings, field)
#define PARAM(field) FIELD(request.params.field)
#define RESOURCE(field) FIELD(request.resources.field)

/* clang-format off */
static const kc_option file_options[] = {
    {.name = "input", .kind = KC_OPTION_TEXT, FIELD(request.input), .placeholder = "MATRIX",
     .required = true, .help = "the expression matrix, genes by samples; - is stdin"},
    {.name = "output", .kind = KC_OPTION_TEXT, FIELD(request.output), .placeholder = "NET.h5",
     .help = "the network to write, or the part with --chunk"},
    {0},
};

static const kc_option science_options[] = {
    {.name = "corrmethod", .kind = KC_OPTION_CHOICE, PARAM(corrmethod),
     .choices = kc_corrmethod_names, .initial = "pearson", .help = "the correlation"},
    {.name = "mincorr", .kind = KC_OPTION_REAL, PARAM(mincorr), .placeholder = "R", .max = 1,
     .help = "least |r| of an edge (default: 0.5, or 0 with --top-n or --top-k)"},
    {.name = "maxcorr", .kind = KC_OPTION_REAL, PARAM(maxcorr), .placeholder = "R", .max = 1,
     .initial = "1", .help = "greatest |r| of an edge"},
    {.name = "top-n", .kind = KC_OPTION_LONG, FIELD(request.selection.top_n), .placeholder = "N",
     .min = 1, .max = INFINITY, .help = "keep only the N strongest edges"},
    {.name = "top-k", .kind = KC_OPTION_INT, FIELD(request.selection.top_k), .placeholder = "K",
     .min = 1, .max = INFINITY, .help = "keep only each gene's K strongest edges"},
    {.name = "minsamp", .kind = KC_OPTION_INT, PARAM(minsamp), .placeholder = "N", .min = 1,
     .max = INFINITY, .initial = "30", .help = "fewest samples in a pair or a cluster"},
    {.name = "minexpr", .kind = KC_OPTION_REAL, PARAM(minexpr), .placeholder = "X",
     .min = -INFINITY, .max = INFINITY, .initial = "-inf",
     .help = "leave out samples in which either gene is below this"},
    {.name = "maxexpr", .kind = KC_OPTION_REAL, PARAM(maxexpr), .placeholder = "X",
     .min = -INFINITY, .max = INFINITY, .initial = "inf",
     .help = "leave out samples in which either gene is above this"},
    {.name = "preout", .kind = KC_OPTION_BOOL, PARAM(preout), .initial = "true",
     .help = "remove each pair's outliers, by Tukey's fences"},
    {0},
};

static const kc_option mixture_options[] = {
    {.name = "clusmethod", .kind = KC_OPTION_CHOICE, PARAM(clusmethod),
     .choices = kc_clusmethod_names, .initial = "none",
     .help = "gmm splits each pair's samples into clusters, and correlates each"},
    {.name = "gmm-model", .kind = KC_OPTION_CHOICE, PARAM(gmm_model),
     .choices = kc_gmm_model_names, .initial = "split",
     .help = "kinc reproduces KINC's clusters; split is faster and finds more modes"},
    {.name = "minclus", .kind = KC_OPTION_INT, PARAM(minclus), .placeholder = "K", .min = 1,
     .max = KC_MAX_CLUSTERS, .initial = "1", .help = "fewest clusters to try"},
    {.name = "maxclus", .kind = KC_OPTION_INT, PARAM(maxclus), .placeholder = "K", .min = 1,
     .max = KC_MAX_CLUSTERS, .initial = "5", .help = "most clusters to try"},
    {.name = "crit", .kind = KC_OPTION_CHOICE, PARAM(crit), .choices = kc_crit_names,
     .initial = "ICL", .help = "the criterion that picks their number"},
    {.name = "postout", .kind = KC_OPTION_BOOL, PARAM(postout), .initial = "true",
     .help = "remove outliers again within each cluster"},
    {0},
};

static const kc_option running_options[] = {
    {.name = "backend", .kind = KC_OPTION_TEXT, FIELD(backends), .placeholder = "NAME[,...]",
     .initial = "auto",
     .help = "auto, serial, cpu, cuda or opencl; a list is dealt to the ranks in turn, and one "
             "process uses them all"},
    {.name = "isa", .kind = KC_OPTION_CHOICE, RESOURCE(isa), .choices = kc_isa_names,
     .initial = "auto", .help = "the instructions of the cpu back end"},
    {.name = "threads", .kind = KC_OPTION_INT, RESOURCE(threads), .placeholder = "N", .max = 4096,
     .help = "threads of each rank (default: its share of the cores)"},
    {.name = "bsize", .kind = KC_OPTION_LONG, RESOURCE(bsize), .placeholder = "PAIRS",
     .max = INFINITY, .help = "most pairs in a chunk (default: sized to each worker's pace)"},
    {.name = "max-memory", .kind = KC_OPTION_SIZE, RESOURCE(max_memory), .placeholder = "SIZE",
     .help = "most memory on each machine, such as 8G (default: what the cgroup, Slurm or the "
             "machine allows)"},
    {.name = "device-memory", .kind = KC_OPTION_SIZE, RESOURCE(device_memory),
     .placeholder = "SIZE", .help = "most memory on each GPU (default: --max-memory if it is "
                                    "given, else what is free)"},
    {.name = "chunk", .kind = KC_OPTION_TEXT, FIELD(chunk), .placeholder = "I/N",
     .help = "write part I of N, counting from 0, for kincc merge"},
    {.name = "dry-run", .kind = KC_OPTION_SWITCH, FIELD(dry_run),
     .help = "print the plan, with estimates of time, edges and disk, and write nothing"},
    {.name = "json", .kind = KC_OPTION_SWITCH, FIELD(json),
     .help = "print that plan as JSON, with no values or names, fit for a bug report"},
    {.name = "audit", .kind = KC_OPTION_BOOL, RESOURCE(audit), .initial = "true",
     .help = "recompute a sample of each device's work, and drop a device that is wrong"},
    {.name = "no-screen", .kind = KC_OPTION_SWITCH, RESOURCE(no_screen),
     .help = "score every pair in full, without ruling weak ones out first"},
    {.name = "progress", .kind = KC_OPTION_CHOICE, FIELD(request.progress),
     .choices = kc_progress_names, .initial = "auto",
     .help = "auto draws a bar on a terminal, and prints lines elsewhere"},
    {.name = "gsize", .kind = KC_OPTION_INT, FIELD(ignored), .placeholder = "N", .min = 1,
     .max = INFINITY, .help = "KINC's global work size; has no effect"},
    {.name = "lsize", .kind = KC_OPTION_INT, FIELD(ignored), .placeholder = "N", .min = 1,
     .max = INFINITY, .help = "KINC's local work size; has no effect"},
    {0},
};
/* clang-format on */

static const kc_option_group groups[] = {
    {"Files", file_options, 0},
    {"Edges", science_options, 0},
    {"Mixtures", mixture_options, 0},
    {"Running (none of these changes the network)", running_options, 0},
    {"Reading the matrix", kc_read_option_table, offsetof(similarity_settings, request.read)},
    {0},
};

static kc_status parse_chunk(const char *text, kc_run_request *request, kc_error *error)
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
    request->part = (int32_t)part;
    request->parts = (int32_t)parts;
    return KC_OK;
}

static void warn_of_idle_options(const kc_params *params, const kc_arguments *arguments)
{
    static const char *const for_mixtures[] = {"gmm-model", "minclus", "maxclus", "crit"};
    if (params->clusmethod != KC_CLUSTER_NONE || kc_options_given(arguments, "clusmethod"))
        return;
    for (size_t i = 0; i < KC_COUNT_OF(for_mixtures); i++)
        if (kc_options_given(arguments, for_mixtures[i])) {
            kc_log_warning("--%s has no effect without --clusmethod gmm", for_mixtures[i]);
            return;
        }
}

/* Fills what follows from other options, and checks that all agree. */
static kc_status settle(similarity_settings *settings, const kc_arguments *arguments,
                        kc_error *error)
{
    kc_run_request *request = &settings->request;
    if (settings->json && !settings->dry_run)
        return kc_fail_usage(error, "--json goes with --dry-run; a real run writes its JSON report "
                                    "beside the output");
    if (!request->output && !settings->dry_run)
        return kc_fail_usage(error, "--output is required; see kincc similarity --help");
    if (request->selection.top_n > 0 && request->selection.top_k > 0)
        return kc_fail_usage(error, "--top-n and --top-k cannot be combined; give one of them");
    if (!kc_options_given(arguments, "mincorr") && !kc_selection_is_set(request->selection))
        request->params.mincorr = kc_params_default().mincorr;
    KC_CHECK(kc_params_check(&request->params, error));
    KC_CHECK(kc_backend_list_parse(settings->backends, &request->resources, error));
    return settings->chunk ? parse_chunk(settings->chunk, request, error) : KC_OK;
}

static kc_status run(void *untyped, const kc_arguments *arguments, kc_error *error)
{
    similarity_settings *settings = untyped;
    kc_run_request *request = &settings->request;
    KC_CHECK(settle(settings, arguments, error));
    if (!kc_command_is_worker_rank())
        warn_of_idle_options(&request->params, arguments);
    request->stop_signal = kc_stop_on_signals();
    KC_CHECK(kc_mpi_join(&request->comm, error));
    kc_outcome outcome;
    kc_status status = settings->dry_run ? kc_plan_print(request, settings->json, stdout, error)
                                         : kc_similarity_run(request, &outcome, error);
    return kc_mpi_leave(request->comm, status, error);
}

const kc_command kc_similarity_command = {
    .name = "similarity",
    .summary = "score every gene pair of a matrix, and write the network",
    .synopsis = "--input MATRIX --output NET.h5 [OPTIONS]",
    .description =
        "Correlates every pair of genes, whole or in each of its clusters of samples, and stores "
        "the edges whose |r| lies within the bounds. Alone it uses the whole machine; under mpirun "
        "the ranks share the work. The file is the same either way, byte for byte.\n"
        "If a run is stopped or killed, the same command resumes it. Devices and times go into "
        "NET.h5.run.json.",
    .groups = groups,
    .settings_size = sizeof(similarity_settings),
    .on_every_rank = true,
    .run = run,
};
