/* kincc fdr: q-values, and the edges within a false discovery rate. */
#include "core/command.h"

#include "analysis/threshold/fdr.h"
#include "cli/device_options.h"
#include "cli/threshold_scan.h"
#include "core/log.h"
#include "core/units.h"
#include "engine/mpi.h"

typedef struct {
    const char *input, *output, *log;
    kc_fdr_options fdr;
    kc_device_settings devices;
} fdr_settings;

#define FIELD(field) .offset = offsetof(fdr_settings, field)

/* clang-format off */
static const kc_option options[] = {
    {.name = "input", .kind = KC_OPTION_TEXT, FIELD(input), .placeholder = "NET.h5",
     .required = true, .help = "the network to read"},
    {.name = "output", .kind = KC_OPTION_TEXT, FIELD(output), .placeholder = "NET.h5",
     .required = true, .help = "the network to write"},
    {.name = "log", .kind = KC_OPTION_TEXT, FIELD(log), .placeholder = "FILE",
     .help = "also write a table of real against shuffled edges, by cluster size and |r|"},
    {.name = "max-q", .kind = KC_OPTION_REAL, FIELD(fdr.max_q), .placeholder = "Q", .min = 1e-300,
     .max = 1, .initial = "0.05", .help = "the greatest q-value of an edge that stays; 1 keeps all"},
    {.name = "method", .kind = KC_OPTION_CHOICE, FIELD(fdr.method), .choices = kc_fdr_method_names,
     .initial = "auto", .help = "auto takes Benjamini-Hochberg where it is valid, else shuffles"},
    {.name = "seed", .kind = KC_OPTION_LONG, FIELD(fdr.seed), .placeholder = "N", .max = INFINITY,
     .initial = "1", .help = "of the shuffles"},
    {.name = "shuffled-pairs", .kind = KC_OPTION_LONG, FIELD(fdr.shuffled_pairs),
     .placeholder = "N", .min = 1, .max = 1e15,
     .help = "score this many, or a few more (default: as many as the q-values need)"},
    {0},
};
/* clang-format on */

static const kc_option_group groups[] = {
    {"Options", options, 0},
    {"Running (none of these changes the network)", kc_device_option_table,
     offsetof(fdr_settings, devices)},
    {0},
};

static void report(const fdr_settings *settings, const kc_pass_input *input,
                   const kc_fdr_outcome *outcome)
{
    if (outcome->method == KC_FDR_BH)
        kc_log_info("Benjamini-Hochberg over all %s pairs",
                    kc_units_count(outcome->real->pairs).text);
    else
        kc_log_info("compared with %s shuffled pairs%s%s",
                    kc_units_count(outcome->shuffled->pairs).text,
                    outcome->doubt ? "; a textbook p-value would not hold, as " : "",
                    outcome->doubt ? outcome->doubt : "");
    kc_log_info("kept %s of %s edges at q <= %g; %s could not be tested",
                kc_units_count(outcome->file.edges).text, kc_units_count(input->info->edges).text,
                settings->fdr.max_q, kc_units_count(outcome->untested).text);
}

static kc_status lead(fdr_settings *settings, kc_permutation_null *chance, kc_error *error)
{
    kc_status status;
    kc_pass_input input = {0};
    kc_output log = {0};
    kc_fdr_outcome outcome = {0};
    settings->fdr.wants_comparison = settings->log != NULL;
    KC_TRY(kc_scan_open_log(&log, settings->log, settings->input, settings->output, error));
    KC_TRY(kc_pass_open(&input, settings->input, settings->devices.resources.threads, error));
    KC_TRY(kc_fdr(&input, settings->output, &settings->fdr, chance, &outcome, error));
    if (settings->log) {
        kc_fdr_print_counts(&outcome, log.stream);
        KC_TRY(kc_output_commit(&log, error));
    }
    report(settings, &input, &outcome);
cleanup:
    kc_output_discard(&log);
    kc_fdr_outcome_free(&outcome);
    kc_pass_close(&input);
    return status;
}

static kc_status run(void *untyped, const kc_arguments *arguments, kc_error *error)
{
    fdr_settings *settings = untyped;
    kc_permutation_null chance = {.resources = &settings->devices.resources};
    kc_error late = {""};
    KC_CHECK(
        kc_backend_list_parse(settings->devices.backends, &settings->devices.resources, error));
    KC_CHECK(kc_mpi_join(&chance.comm, error));
    kc_status status = chance.comm->rank == 0 ? lead(settings, &chance, error) : KC_OK;
    kc_status finished = kc_permutation_null_finish(&chance, status == KC_OK ? error : &late);
    (void)arguments;
    return kc_mpi_leave(chance.comm, status == KC_OK ? finished : status, error);
}

const kc_command kc_fdr_command = {
    .name = "fdr",
    .summary = "keep the edges within a false discovery rate, with their q-values",
    .synopsis = "--input NET.h5 --output NET.h5 [--max-q Q] [OPTIONS]",
    .description =
        "Of the edges kept, a share of about Q or less is expected to be chance. Where a textbook "
        "p-value holds, q comes from Benjamini-Hochberg over all pairs. With mixtures, Pearson "
        "with outliers kept, Spearman on few samples, or many ties, it does not: the same pipeline "
        "is then run on shuffled genes, and "
        "each edge is compared with shuffled ones of like cluster size. Under mpirun the ranks "
        "share the shuffles.",
    .groups = groups,
    .settings_size = sizeof(fdr_settings),
    .on_every_rank = true,
    .run = run,
};
