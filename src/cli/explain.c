#include "analysis/inspect/explain/explain.h"
#include "core/command.h"
#include "core/output.h"
#include "io/annotations/gene_index.h"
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

/* Replaces a symbol that only one gene of a results folder has by that gene's name. */
static kc_status resolve_symbols(const kc_names *genes, const char *path, const char *words[2],
                                 kc_error *error)
{
    kc_status status;
    kc_gene_info info = {0};
    kc_gene_index index = {0};
    KC_TRY(kc_gene_info_read_beside(&info, path, genes, error));
    KC_TRY(kc_gene_index_make(&index, genes, &info, error));
    for (int i = 0; i < 2; i++) {
        kc_gene_match match = kc_gene_index_find(&index, kc_span_of(words[i]));
        if (match.count > 1)
            KC_TRY(kc_fail(error, "'%s' stands for %d genes; name one, such as '%s'", words[i],
                           match.count, kc_names_get(genes, index.genes[*match.places])));
        if (match.count == 1)
            words[i] = kc_names_get(genes, index.genes[*match.places]);
    }
cleanup:
    kc_gene_info_free(&info);
    kc_gene_index_free(&index);
    return status;
}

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
    const char *genes[] = {arguments->operands[1], arguments->operands[2]};
    KC_TRY(resolve_symbols(&kc_network_reader_info(reader)->genes, path, genes, error));
    KC_TRY(kc_explain_pair(&explanation, reader, path, genes[0], genes[1], error));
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
