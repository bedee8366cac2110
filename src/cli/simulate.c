/* kincc simulate: a matrix with planted modules, and the truth beside it. */
#include "core/command.h"

#include "analysis/simulate/tables.h"
#include "core/log.h"
#include "core/memory.h"
#include "kernels/spec.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { DEFAULT_MODULE_SIZE = 50 };

typedef struct {
    const char *output;
    int32_t threads;
    kc_simulation_params params;
} simulate_settings;

#define FIELD(field) .offset = offsetof(simulate_settings, field)

/* clang-format off */
static const kc_option options[] = {
    {.name = "output", .kind = KC_OPTION_TEXT, FIELD(output), .placeholder = "MATRIX",
     .required = true, .help = "the matrix to write: gzip if it ends in .gz, stdout if it is -"},
    {.name = "genes", .kind = KC_OPTION_INT, FIELD(params.genes), .placeholder = "N",
     .initial = "1000", .min = 2, .max = 1e9, .help = "rows"},
    {.name = "samples", .kind = KC_OPTION_INT, FIELD(params.samples), .placeholder = "N",
     .initial = "120", .min = 2, .max = KC_MAX_SAMPLES, .help = "columns"},
    {.name = "conditions", .kind = KC_OPTION_INT, FIELD(params.conditions), .placeholder = "N",
     .initial = "2", .min = 1, .max = KC_MAX_SAMPLES, .help = "equal groups of samples"},
    {.name = "modules", .kind = KC_OPTION_INT, FIELD(params.modules), .placeholder = "N",
     .initial = "4", .max = INFINITY, .help = "groups of correlated genes; 0 gives pure noise"},
    {.name = "module-size", .kind = KC_OPTION_INT, FIELD(params.module_size), .placeholder = "N",
     .min = 2, .max = INFINITY,
     .help = "genes in each module (default: 50, or fewer, so that half the genes are noise)"},
    {.name = "specific", .kind = KC_OPTION_INT, FIELD(params.specific), .placeholder = "N",
     .max = INFINITY, .help = "modules that act in one condition only (default: half of them)"},
    {.name = "correlation", .kind = KC_OPTION_REAL, FIELD(params.correlation), .placeholder = "R",
     .initial = "0.9", .max = 1, .help = "expected |r| of two genes where their module acts"},
    {.name = "shift", .kind = KC_OPTION_REAL, FIELD(params.shift), .placeholder = "SD",
     .initial = "4", .max = 1000,
     .help = "how far a condition moves its modules' genes, in standard deviations"},
    {.name = "missing", .kind = KC_OPTION_REAL, FIELD(params.missing), .placeholder = "SHARE",
     .initial = "0", .max = 1, .help = "share of the cells that are NA"},
    {.name = "outliers", .kind = KC_OPTION_REAL, FIELD(params.outliers), .placeholder = "SHARE",
     .initial = "0", .max = 1, .help = "share of the cells moved by 12 standard deviations"},
    {.name = "counts", .kind = KC_OPTION_SWITCH, FIELD(params.counts),
     .help = "write read counts at uneven depths, in place of logs"},
    {.name = "traits", .kind = KC_OPTION_INT, FIELD(params.traits), .placeholder = "N",
     .max = 1000, .help = "annotate the samples with a number for each of the first N modules"},
    {.name = "cohort", .kind = KC_OPTION_INT, FIELD(params.cohort), .placeholder = "N",
     .initial = "1", .min = 1, .max = INFINITY, .help = "each has other samples of the same genes and modules"},
    {.name = "seed", .kind = KC_OPTION_LONG, FIELD(params.seed), .placeholder = "N",
     .initial = "1", .max = INFINITY, .help = "one seed gives the same text on any machine"},
    {.name = "threads", .kind = KC_OPTION_INT, FIELD(threads), .placeholder = "N",
     .max = 4096, .help = "threads to use (default: every core)"},
    {0},
};
/* clang-format on */

static const kc_option_group groups[] = {{"Options", options, .offset = 0}, {0}};

/* Fills the defaults that follow other options, and checks that all agree. */
static kc_status settle(kc_simulation_params *params, const kc_arguments *arguments,
                        kc_error *error)
{
    if (!kc_options_given(arguments, "module-size") && params->modules > 0) {
        int32_t share = params->genes / 2 / params->modules;
        params->module_size = KC_MAX(2, KC_MIN(DEFAULT_MODULE_SIZE, share));
    }
    if (!kc_options_given(arguments, "specific"))
        params->specific = params->conditions > 1 ? params->modules / 2 : 0;
    if ((int64_t)params->modules * params->module_size > params->genes)
        return kc_fail_usage(error,
                             "%d modules of %d genes do not fit in %d genes; raise --genes, or "
                             "lower --modules or --module-size",
                             params->modules, params->module_size, params->genes);
    if (params->specific > params->modules)
        return kc_fail_usage(error, "--specific %d is more than --modules %d", params->specific,
                             params->modules);
    if (params->traits > params->modules)
        return kc_fail_usage(error, "--traits %d is more than --modules %d", params->traits,
                             params->modules);
    if (params->specific > 0 && params->conditions == 1)
        return kc_fail_usage(error, "--specific needs --conditions of 2 or more");
    if (params->conditions > params->samples)
        return kc_fail_usage(error, "--conditions %d is more than --samples %d", params->conditions,
                             params->samples);
    if (params->missing + params->outliers > 1)
        return kc_fail_usage(error, "--missing and --outliers add up to more than 1");
    return KC_OK;
}

static size_t length_without(const char *path, size_t length, const char *suffix)
{
    size_t cut = strlen(suffix);
    return length > cut && strncmp(path + length - cut, suffix, cut) == 0 ? length - cut : length;
}

/* Opens NAME.KIND.tsv, for a matrix NAME.tsv or NAME.txt, with or without .gz. */
static kc_status open_beside(kc_output *output, const char *matrix, const char *kind,
                             kc_error *error)
{
    size_t plain = length_without(matrix, strlen(matrix), ".gz");
    size_t stem =
        KC_MIN(length_without(matrix, plain, ".tsv"), length_without(matrix, plain, ".txt"));
    char *path = kc_memory_printf(error, "%.*s.%s.tsv", (int)stem, matrix, kind);
    kc_status status = path ? kc_output_open(output, path, error) : KC_FAILED;
    free(path);
    return status;
}

static kc_status run(void *context, const kc_arguments *arguments, kc_error *error)
{
    simulate_settings *settings = context;
    const char *path = settings->output;
    bool gzip = length_without(path, strlen(path), ".gz") < strlen(path);
    kc_simulation simulation = {0};
    kc_output matrix = {0}, truth = {0}, annotations = {0};
    kc_status status;
    KC_TRY(settle(&settings->params, arguments, error));
    KC_TRY(kc_simulation_plant(&simulation, &settings->params, error));
    KC_TRY(kc_output_open(&matrix, path, error));
    bool is_file = matrix.target != NULL;
    if (is_file) {
        KC_TRY(open_beside(&truth, path, "truth", error));
        KC_TRY(open_beside(&annotations, path, "annotations", error));
        kc_tables_print_truth(&simulation, truth.stream);
        kc_tables_print_annotations(&simulation, annotations.stream);
    }
    KC_TRY(kc_tables_write_matrix(&simulation, gzip, settings->threads, &matrix, error));
    if (is_file) {
        /* Find a full disk before any old file is replaced, so that the three stay a set. */
        const kc_output *all[] = {&matrix, &truth, &annotations};
        for (size_t i = 0; i < KC_COUNT_OF(all); i++)
            if (fflush(all[i]->stream) != 0 || ferror(all[i]->stream))
                KC_TRY(kc_output_fail(all[i]->path, errno, error));
        KC_TRY(kc_output_commit(&truth, error));
        KC_TRY(kc_output_commit(&annotations, error));
    }
    KC_TRY(kc_output_commit(&matrix, error));
    kc_log_info("simulated %d genes by %d samples, with %d modules%s", settings->params.genes,
                settings->params.samples, settings->params.modules,
                is_file ? "; the truth and the annotations are beside the matrix" : "");
cleanup:
    kc_output_discard(&matrix);
    kc_output_discard(&truth);
    kc_output_discard(&annotations);
    kc_simulation_free(&simulation);
    return status;
}

const kc_command kc_simulate_command = {
    .name = "simulate",
    .summary = "make a matrix with planted modules, and its truth",
    .synopsis = "--output MATRIX [OPTIONS]",
    .description = "Writes an expression matrix with planted modules of correlated genes, some of "
                   "which act in one condition only. Beside NAME.tsv go NAME.truth.tsv, with each "
                   "gene's module, and NAME.annotations.tsv, with each sample's condition.",
    .groups = groups,
    .settings_size = sizeof(simulate_settings),
    .run = run,
};
