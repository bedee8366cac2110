#include "analysis/inspect/diff/diff.h"
#include "core/command.h"
#include "core/log.h"
#include "core/output.h"
#include "core/wording.h"
#include "io/plot/plot.h"
#include "workflow/read_options.h"

typedef struct {
    kc_diff_options diff;
    const char *allow, *matrix, *output;
    bool json;
} diff_settings;

#define FIELD(name) offsetof(diff_settings, name)

static const kc_option rule_options[] = {
    {"tolerance", KC_OPTION_REAL, FIELD(diff.tolerance), "X", "1e-4", .min = 0, .max = 2,
     .help = "How far rounding may move r: between the two, or across a threshold."},
    {"allow", KC_OPTION_TEXT, FIELD(allow), "CLASSES", "rounding",
     .help = "Classes that leave the exit status 0 and are not drawn, joined by commas: rounding, "
             "threshold, cluster-boundary, input, unexplained; or none."},
    {"mincorr", KC_OPTION_REAL, FIELD(diff.mincorr), "R", "0", .min = 0, .max = 1,
     .help = "Compare only edges whose |r| reaches R in either network."},
    {0},
};

static const kc_option text_options[] = {
    {"matrix", KC_OPTION_TEXT, FIELD(matrix), "MATRIX",
     .help = "The matrix that a text network was built from, for its names and values. By default, "
             "it is taken to share the other network's order."},
    {"matrix-a", KC_OPTION_TEXT, FIELD(diff.matrices[0]), "MATRIX",
     .help = "The same, for A alone."},
    {"matrix-b", KC_OPTION_TEXT, FIELD(diff.matrices[1]), "MATRIX",
     .help = "The same, for B alone."},
    {"sort-memory", KC_OPTION_SIZE, FIELD(diff.sort_memory), "SIZE", "256M",
     .help = "Memory for putting edges in one order; the rest go through TMPDIR."},
    {0},
};

static const kc_option output_options[] = {
    {"output", KC_OPTION_TEXT, FIELD(output), "FILE",
     .help = "List every difference as tab-separated text; - for stdout."},
    {"json", KC_OPTION_SWITCH, FIELD(json), .help = "Print the summary as JSON."},
    {"plots", KC_OPTION_TEXT, FIELD(diff.plots), "DIR",
     .help = "Draw the differing pairs into this folder, A beside B."},
    {"max-plots", KC_OPTION_INT, FIELD(diff.max_plots), "N", "50", .min = 1, .max = 1e6,
     .help = "Draw only the first N pairs."},
    {"plot-format", KC_OPTION_CHOICE, FIELD(diff.plot_format), .initial = "png",
     .choices = kc_plot_format_names, .help = "The pictures' format."},
    {0},
};

static const kc_option_group groups[] = {
    {"What counts", rule_options, .offset = 0},
    {"Output", output_options, .offset = 0},
    {"Text networks", text_options, .offset = 0},
    {"Reading a matrix", kc_read_option_table, .offset = FIELD(diff.reading)},
    {0},
};

static kc_status read_allowed(const char *text, bool *allowed, kc_error *error)
{
    if (strcasecmp(text, "none") == 0)
        return KC_OK;
    for (const char *at = text;; at++) {
        char word[64];
        int32_t cause;
        size_t length = strcspn(at, ",");
        snprintf(word, sizeof word, "%.*s", (int)length, at);
        KC_CHECK(kc_options_choose("allow", kc_cause_names, word, &cause, error));
        allowed[cause] = true;
        at += length;
        if (!*at)
            return KC_OK;
    }
}

static kc_status settle_inputs(diff_settings *settings, char **operands, kc_error *error)
{
    kc_diff_options *options = &settings->diff;
    int from_stdin = 0, text_networks = 0;
    for (int i = 0; i < 2; i++) {
        const char *path = options->paths[i] = operands[i];
        bool is_text = strcmp(path, "-") == 0 || !kc_network_recognise(path);
        if (options->matrices[i] && !is_text)
            return kc_fail_usage(error, "%s holds its own matrix; leave out --matrix-%c", path,
                                 "ab"[i]);
        if (is_text && !options->matrices[i])
            options->matrices[i] = settings->matrix;
        text_networks += is_text;
        const char *inputs[] = {path, options->matrices[i]};
        for (int j = 0; j < 2 && inputs[j]; j++) {
            from_stdin += strcmp(inputs[j], "-") == 0;
            if (settings->output)
                KC_CHECK(kc_matrix_check_output(settings->output, inputs[j], error));
        }
    }
    if (settings->matrix && text_networks == 0)
        return kc_fail_usage(error, "both networks hold their own matrix; leave out --matrix");
    if (from_stdin > 1)
        return kc_fail_usage(error, "only one input can be read from standard input");
    return KC_OK;
}

static kc_status run(void *untyped, const kc_arguments *arguments, kc_error *error)
{
    diff_settings *settings = untyped;
    bool lists_to_stdout = settings->output && strcmp(settings->output, "-") == 0;
    if (lists_to_stdout && settings->json)
        return kc_fail_usage(error, "--json and --output - both want stdout; give --output a file");
    KC_CHECK(read_allowed(settings->allow, settings->diff.allowed, error));
    KC_CHECK(settle_inputs(settings, arguments->operands, error));

    kc_status status;
    kc_output list = {0};
    kc_diff diff = {0};
    if (settings->output)
        KC_TRY(kc_output_open(&list, settings->output, error));
    settings->diff.list = list.stream;
    settings->diff.list_path = settings->output;
    KC_TRY(kc_diff_run(&diff, &settings->diff, error));
    if (settings->output)
        KC_TRY(kc_output_commit(&list, error));
    if (settings->diff.plots)
        kc_log_info("drew %d of %s in %s", diff.plots,
                    kc_wording_count(diff.failing_pairs, "differing pair").text,
                    settings->diff.plots);
    if (settings->json)
        KC_TRY(kc_diff_print_json(&diff, stdout, error));
    else
        kc_diff_print(&diff, lists_to_stdout ? stderr : stdout);
    if (diff.failing > 0) {
        error->message[0] = '\0';
        status = KC_FAILED;
    }
cleanup:
    kc_diff_release(&diff);
    kc_output_discard(&list);
    return status;
}

const kc_command kc_diff_command = {
    .name = "diff",
    .summary = "compare two networks, kincc's or KINC's",
    .synopsis = "A B [OPTIONS]",
    .description =
        "Finds edges in only one network, changed clusters and changes in r, and classes "
        "each as rounding, threshold, cluster-boundary, input or unexplained. Genes are "
        "joined by name. A and B are kincc networks, or KINC's text, tidy, minimal, "
        "GraphML or export-cmx files, plain or compressed.\n"
        "The exit status is 0 if they agree apart from rounding, and 1 if not.",
    .groups = groups,
    .settings_size = sizeof(diff_settings),
    .min_operands = 2,
    .max_operands = 2,
    .run = run,
};
