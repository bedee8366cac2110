#include "analysis/inspect/explain/explain.h"
#include "core/command.h"
#include "core/output.h"
#include "io/plot/plot.h"

typedef struct {
    const char *plot;
    bool all_samples, json;
} explain_settings;

static const kc_option options[] = {
    {"plot", KC_OPTION_TEXT, offsetof(explain_settings, plot), "FILE",
     .help = "Draw the samples, coloured by cluster, to FILE.png, FILE.svg or FILE.pdf."},
    {"all-samples", KC_OPTION_SWITCH, offsetof(explain_settings, all_samples),
     .help = "List every sample, also those that were used."},
    {"json", KC_OPTION_SWITCH, offsetof(explain_settings, json),
     .help = "Print the explanation as JSON, with every sample."},
    {0},
};

static const kc_option_group groups[] = {{"Options", options, .offset = 0}, {0}};

static kc_status run(void *untyped, const kc_arguments *arguments, kc_error *error)
{
    const explain_settings *settings = untyped;
    const char *path = arguments->operands[0];
    if (settings->plot) {
        kc_plot_format format;
        KC_CHECK(kc_plot_format_of(settings->plot, &format, error));
        KC_CHECK(kc_output_check_not_input(settings->plot, path, error));
    }

    kc_status status;
    kc_network_reader *reader = NULL;
    kc_explanation *explanation = NULL;
    KC_TRY(kc_network_reader_open(&reader, path, error));
    KC_TRY(kc_explain_pair(&explanation, reader, path, arguments->operands[1],
                           arguments->operands[2], error));
    if (settings->json)
        KC_TRY(kc_explain_print_json(explanation, stdout, error));
    else
        kc_explain_print(explanation, settings->all_samples, stdout);
    if (settings->plot)
        KC_TRY(kc_explain_plot(explanation, settings->plot, error));
    if (!explanation->file_agrees) {
        fflush(stdout);
        status = kc_fail(error,
                         "%s: the edges stored for this pair are not those that its matrix and "
                         "options give; run kincc verify --full",
                         path);
    }
cleanup:
    kc_explain_free(explanation);
    kc_network_reader_close(reader);
    return status;
}

const kc_command kc_explain_command = {
    .name = "explain",
    .summary = "say why two genes have the edges that they have, or none",
    .synopsis = "NET.h5 GENE GENE [OPTIONS]",
    .description = "Computes one pair again, step by step, from the matrix and options in the "
                   "network: the samples left out and why, the criterion for each number of "
                   "clusters, the margin, and each cluster's r and what became of it.",
    .groups = groups,
    .settings_size = sizeof(explain_settings),
    .min_operands = 3,
    .max_operands = 3,
    .run = run,
};
