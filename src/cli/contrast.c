/* kincc contrast: the links that differ between two groups of samples. */
#include "core/command.h"

#include "analysis/contrast/contrast.h"
#include "cli/device_options.h"
#include "cli/outputs.h"
#include "cli/read_options.h"
#include "core/log.h"
#include "core/stop.h"
#include "core/units.h"
#include "engine/mpi.h"

#include <string.h>

typedef struct {
    const char *input, *output, *nodes, *groups;
    kc_contrast_options contrast;
    kc_device_settings devices;
    kc_read_options read;
    kc_join_options join;
} contrast_settings;

#define FIELD(field) .offset = offsetof(contrast_settings, field)
#define PARAM(field) FIELD(contrast.params.field)

/* clang-format off */
static const kc_option options[] = {
    {.name = "input", .kind = KC_OPTION_TEXT, FIELD(input), .placeholder = "MATRIX",
     .required = true, .help = "the expression matrix, genes by samples; - is stdin"},
    {.name = "groups", .kind = KC_OPTION_TEXT, FIELD(groups), .placeholder = "COLUMN,A,B",
     .required = true, .help = "an annotation and two of its labels; changes are from A to B"},
    {.name = "output", .kind = KC_OPTION_TEXT, FIELD(output), .placeholder = "FILE",
     .initial = "-", .help = "the table of changed links: gzip if it ends in .gz, stdout if it is -"},
    {.name = "nodes", .kind = KC_OPTION_TEXT, FIELD(nodes), .placeholder = "FILE",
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
    {.name = "progress", .kind = KC_OPTION_CHOICE, FIELD(contrast.progress),
     .choices = kc_progress_names, .initial = "auto",
     .help = "auto draws a bar on a terminal, and prints lines elsewhere"},
    {0},
};
/* clang-format on */

static const kc_option_group groups[] = {
    {"Options", options, 0},
    {"Running (none of these changes the tables)", kc_device_option_table,
     offsetof(contrast_settings, devices)},
    {"Reading the matrix", kc_read_option_table, offsetof(contrast_settings, read)},
    {"Sample annotations", kc_join_option_table, offsetof(contrast_settings, join)},
    {0},
};

static kc_status open_table(kc_output *table, const char *path, const contrast_settings *settings,
                            kc_error *error)
{
    KC_CHECK(kc_output_check_not_input(path, settings->input, error));
    if (settings->join.path)
        KC_CHECK(kc_output_check_not_input(path, settings->join.path, error));
    return kc_output_open(table, path, error);
}

/* Leaves `nodes` zeroed if there is to be no such table. */
static kc_status open_tables(kc_output *pairs, kc_output *nodes, const contrast_settings *settings,
                             kc_error *error)
{
    static const char *const endings[] = {".gz", ".tsv", ".txt", ".edges"};
    KC_CHECK(open_table(pairs, settings->output, settings, error));
    if (settings->nodes) {
        KC_CHECK(open_table(nodes, settings->nodes, settings, error));
        return kc_outputs_are_one(pairs, nodes)
                   ? kc_fail_usage(error, "--nodes and --output are the same; name two files")
                   : KC_OK;
    }
    if (!pairs->target)
        return KC_OK;
    size_t stem = strlen(settings->output);
    for (size_t i = 0; i < KC_COUNT_OF(endings); i++) {
        size_t cut = strlen(endings[i]);
        if (stem > cut && strncasecmp(settings->output + stem - cut, endings[i], cut) == 0)
            stem -= cut;
    }
    char *path = kc_memory_printf(error, "%.*s.nodes.tsv", (int)stem, settings->output);
    kc_status status = path ? open_table(nodes, path, settings, error) : KC_FAILED;
    free(path);
    return status;
}

/* What the first rank reads and writes. */
typedef struct {
    contrast_settings *settings;
    kc_dataset dataset;
    kc_output pairs, nodes;
    kc_contrast_data data;
} contrast_files;

static kc_status open_files(void *context, kc_error *error)
{
    contrast_files *files = context;
    contrast_settings *settings = files->settings;
    kc_dataset *dataset = &files->dataset;
    KC_CHECK(open_tables(&files->pairs, &files->nodes, settings, error));
    files->data.genes = files->nodes.stream ? &files->nodes : NULL;
    settings->read.threads = settings->devices.resources.threads;
    KC_CHECK(kc_dataset_read(dataset, settings->input, &settings->read, &settings->join, error));
    /* Not before, so that a signal still ends a read that waits on a pipe. */
    settings->contrast.stop_signal = kc_stop_on_signals();
    kc_status status =
        kc_groups_parse(&files->data.groups, &dataset->annotations, settings->groups, 2, error);
    if (status != KC_OK)
        kc_error_prefix(error, "--groups");
    return status;
}

static void report(const contrast_settings *settings, const kc_contrast_outcome *outcome,
                   bool has_nodes)
{
    const int64_t *changes = outcome->changes;
    kc_log_info("of %s pairs, %s are links in either group; %s of those could not be tested",
                kc_units_count(outcome->pairs).text, kc_units_count(outcome->candidates).text,
                kc_units_count(outcome->untested).text);
    kc_log_info("at q <= %g, %s links are gained, %s lost and %s reversed%s",
                settings->contrast.max_q, kc_units_count(changes[KC_LINK_GAINED]).text,
                kc_units_count(changes[KC_LINK_LOST]).text,
                kc_units_count(changes[KC_LINK_REVERSED]).text,
                settings->nodes ? ""
                : has_nodes     ? "; the table of genes is beside them"
                                : "; --nodes would rank the genes");
}

static kc_status compare(contrast_settings *settings, kc_error *error)
{
    kc_status status;
    bool leads = settings->contrast.comm->rank == 0;
    contrast_files files = {.settings = settings};
    kc_contrast_outcome outcome;
    files.data = (kc_contrast_data){.matrix = &files.dataset.matrix,
                                    .pairs = &files.pairs,
                                    .read = open_files,
                                    .context = &files};
    if (!leads)
        settings->contrast.stop_signal = kc_stop_on_signals();
    KC_TRY(kc_contrast(&settings->contrast, &files.data, &outcome, error));
    if (!leads)
        goto cleanup;
    KC_TRY(kc_output_commit(&files.pairs, error));
    if (files.data.genes)
        KC_TRY(kc_output_commit(&files.nodes, error));
    report(settings, &outcome, files.data.genes != NULL);
cleanup:
    kc_contrast_outcome_free(&outcome);
    kc_output_discard(&files.pairs);
    kc_output_discard(&files.nodes);
    kc_dataset_free(&files.dataset);
    return status;
}

static kc_status run(void *untyped, const kc_arguments *arguments, kc_error *error)
{
    contrast_settings *settings = untyped;
    kc_contrast_options *contrast = &settings->contrast;
    kc_params given = contrast->params, *params = &contrast->params;
    *params = kc_params_default();
    params->corrmethod = given.corrmethod;
    params->minsamp = given.minsamp;
    params->minexpr = given.minexpr;
    params->maxexpr = given.maxexpr;
    params->preout = given.preout;
    KC_CHECK(kc_params_check(params, error));
    params->mincorr = kc_options_given(arguments, "mincorr") ? given.mincorr : -1;
    contrast->resources = settings->devices.resources;
    KC_CHECK(kc_backend_list_parse(settings->devices.backends, &contrast->resources, error));
    KC_CHECK(kc_mpi_join(&contrast->comm, error));
    return kc_mpi_leave(contrast->comm, compare(settings, error), error);
}

const kc_command kc_contrast_command = {
    .name = "contrast",
    .summary = "find the links that differ between two groups of samples",
    .synopsis = "--input MATRIX --amx TABLE --groups COLUMN,A,B [--output FILE] [OPTIONS]",
    .description =
        "Correlates every pair of genes in each group, and lists the links that are gained, lost "
        "or reversed from A to B, with p- and q-values that hold on skewed data too. A second "
        "table ranks the genes by how much they are rewired. It uses the devices and ranks that "
        "kincc similarity does, and the tables are the same on all of them.",
    .groups = groups,
    .settings_size = sizeof(contrast_settings),
    .on_every_rank = true,
    .run = run,
};
