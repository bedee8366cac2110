/* kincc propagate: ranks genes by closeness to known ones. */
#include "analysis/propagate/ranking.h"
#include "core/command.h"
#include "core/output.h"

typedef struct {
    const char *input, *seeds, *output;
    kc_propagation propagation;
    int32_t backend, threads;
    bool guard_formulas;
} propagate_settings;

#define AT(field) offsetof(propagate_settings, field)

static const kc_option options[] = {
    {"input", KC_OPTION_TEXT, AT(input), "NET.h5", .required = true, .help = "the network"},
    {"seeds", KC_OPTION_TEXT, AT(seeds), "FILE", .required = true,
     .help = "the known genes, a name a line"},
    {"output", KC_OPTION_TEXT, AT(output), "TABLE", .required = true,
     .help = "the table to write; - is stdout"},
    {"lambda", KC_OPTION_REAL, AT(propagation.lambda), "X", .initial = "1", .min = 0, .max = 1e15,
     .help = "how far the seeds' score spreads"},
    {"normalised", KC_OPTION_SWITCH, AT(propagation.normalised),
     .help = "use the degree-normalised Laplacian"},
    {"max-iterations", KC_OPTION_LONG, AT(propagation.max_iterations), "N", .initial = "100000",
     .min = 1, .max = 1e15, .help = "give up, with an error, after this many"},
    {"guard-formulas", KC_OPTION_BOOL, AT(guard_formulas), .initial = "true",
     .help = "put an apostrophe before a name that a spreadsheet would run"},
    {"backend", KC_OPTION_CHOICE, AT(backend), .initial = "auto", .choices = kc_backend_names,
     .help = "where to solve; the table is the same on each"},
    {"threads", KC_OPTION_INT, AT(threads), "N", .min = 1, .max = 4096,
     .help = "threads to use (default: every core)"},
    {0},
};

static const kc_option_group groups[] = {{"Options", options, 0}, {0}};

static kc_status run(void *context, const kc_arguments *arguments, kc_error *error)
{
    propagate_settings *settings = context;
    kc_status status;
    kc_pass_input input = {0};
    kc_ranking ranking = {0};
    kc_output output = {0};
    (void)arguments;
    KC_TRY(kc_output_check_not_input(settings->output, settings->input, error));
    KC_TRY(kc_output_check_not_input(settings->output, settings->seeds, error));
    KC_TRY(kc_pass_open(&input, settings->input, settings->threads, error));
    KC_TRY(kc_output_open(&output, settings->output, error));
    settings->propagation.threads = input.threads;
    KC_TRY(kc_ranking_make(&ranking, &input, settings->seeds, &settings->propagation,
                           (kc_backend_kind)settings->backend, error));
    KC_TRY(kc_ranking_print(&ranking, &input.info->genes, settings->guard_formulas, output.stream,
                            error));
    KC_TRY(kc_output_commit(&output, error));
cleanup:
    kc_output_discard(&output);
    kc_ranking_free(&ranking);
    kc_pass_close(&input);
    return status;
}

const kc_command kc_propagate_command = {
    .name = "propagate",
    .summary = "rank genes by closeness to a list of known ones",
    .synopsis = "--input NET.h5 --seeds FILE --output TABLE [OPTIONS]",
    .description =
        "Spreads a score from the seeds along the edges, by solving (I + lambda L) x = s, "
        "where L is the Laplacian with weights |r| and s is 1 on the seeds. The table lists "
        "every gene, best first.",
    .groups = groups,
    .settings_size = sizeof(propagate_settings),
    .run = run,
};
