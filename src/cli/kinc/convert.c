#include "cli/kinc/convert.h"

#include "cli/kinc/analytic.h"
#include "core/parallel.h"
#include "io/kinc/origin.h"
#include "io/kinc/writer.h"
#include "io/matrix/write.h"
#include "io/network/reader.h"

#include <fnmatch.h>

typedef struct {
    const char *input, *output;
    kc_kinc_paths paths;
    int32_t threads;
} convert_settings;
#define SETTINGS convert_settings

#define SET_FLAGS(role)                                                                            \
    KC_KINC_TEXT("emx", paths.emx, role ".emx", NULL, "the expression matrix"),                    \
        KC_KINC_TEXT("ccm", paths.ccm, role ".ccm", NULL, "the edges' samples"),                   \
        KC_KINC_TEXT("cmx", paths.cmx, role ".cmx", NULL, "their correlations"),                   \
        KC_KINC_TEXT("csm", paths.csm, role ".csm", NULL, "their condition tests, if any")
#define INPUT_FLAG                                                                                 \
    KC_KINC_TEXT("input", input, "IN.h5", NULL, "the network to write as KINC's files")
#define OUTPUT_FLAG KC_KINC_TEXT("output", output, "OUT.h5", NULL, "the network to make of them")

static const kc_option set_options[] = {SET_FLAGS("FILE"), {0}};
static const kc_option own_options[] = {
    INPUT_FLAG,
    OUTPUT_FLAG,
    KC_KINC_COUNT("threads", threads, 0, 4096, NULL, "threads to use (default: every core)"),
    {0},
};

static bool matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

bool kc_kinc_convert_claims(int argc, char **argv)
{
    for (int i = 2; i < argc; i++) {
        const char *equals = strchr(argv[i], '=');
        const char *value = equals ? equals + 1 : i + 1 < argc ? argv[i + 1] : "";
        if (matches("--@(emx|ccm|cmx|csm)?(=*)", argv[i]) ||
            (matches("--input?(=*)", argv[i]) && kc_kinc_file_recognise(value)) ||
            (matches("--output?(=*)", argv[i]) && matches("*.@(emx|ccm|cmx|csm)", value)))
            return true;
    }
    return false;
}

static kc_status write_matrix(const char *emx_path, const char *path, int threads, kc_error *error)
{
    kc_status status;
    kc_kinc_file emx;
    kc_dataset dataset = {0};
    kc_output output = {0};
    KC_TRY(kc_kinc_file_open(&emx, emx_path, KC_KINC_EMX, error));
    KC_TRY(kc_kinc_file_matrix(&emx, &dataset.matrix, error));
    KC_TRY(kc_output_open(&output, path, error));
    KC_TRY(matches("*.h5ad", path) ? kc_dataset_write_anndata(&dataset, &output, error)
                                   : kc_matrix_write_text(&dataset.matrix, matches("*.gz", path),
                                                          threads, &output, error));
    KC_TRY(kc_output_commit(&output, error));
cleanup:
    kc_output_discard(&output);
    kc_dataset_free(&dataset);
    kc_kinc_file_close(&emx);
    return status;
}

static kc_status write_emx(const char *input, const char *path, int threads, kc_error *error)
{
    kc_status status;
    kc_matrix matrix;
    kc_kinc_writer writer = {0};
    KC_CHECK(kc_matrix_read(&matrix, input, &(kc_read_options){.threads = threads}, error));
    json_t *origin = kc_kinc_origin_make(KC_KINC_CONVERT, json_object());
    KC_TRY(kc_kinc_writer_open_matrix(&writer, path, &matrix, origin, error));
    KC_TRY(kc_kinc_writer_commit(&writer, 1, error));
cleanup:
    kc_kinc_writer_close(&writer);
    json_decref(origin);
    kc_matrix_free(&matrix);
    return status;
}

/* Takes a file of KINC's under --input or --output for what its own flag would say. */
static void sort_paths(convert_settings *settings)
{
    kc_kinc_paths *paths = &settings->paths;
    if (settings->input && !paths->emx && kc_kinc_file_recognise(settings->input) &&
        !matches("*.@(ccm|cmx|csm|cpm)", settings->input)) {
        paths->emx = settings->input;
        settings->input = NULL;
    } else if (settings->input && settings->output && !paths->emx &&
               matches("*.emx", settings->output)) {
        paths->emx = settings->output;
        settings->output = NULL;
    }
}

static kc_status run(void *untyped, const kc_arguments *arguments, kc_error *error)
{
    static const kc_option importing[] = {SET_FLAGS("IN"), OUTPUT_FLAG, {0}};
    static const kc_option exporting[] = {SET_FLAGS("OUT"), INPUT_FLAG, {0}};
    convert_settings *settings = untyped;
    (void)arguments;
    sort_paths(settings);
    kc_kinc_paths paths = settings->paths;
    int threads = settings->threads > 0 ? settings->threads : kc_parallel_cores();
    bool has_edges = paths.ccm || paths.cmx || paths.csm;
    if (!settings->input == !settings->output || (has_edges && !(paths.ccm && paths.cmx)) ||
        (settings->output && (!paths.emx || matches("*.@(emx|ccm|cmx|csm)", settings->output))) ||
        (settings->output && !has_edges && matches("*.h5", settings->output)))
        return kc_fail_usage(error, "a network of KINC's is several files: give --emx, --ccm and "
                                    "--cmx, with --output NET.h5 to import them or --input NET.h5 "
                                    "to write them");
    KC_CHECK(kc_kinc_check_paths(settings->output ? importing : exporting, settings, error));
    if (settings->output)
        return has_edges ? kc_kinc_import_network(paths, settings->output, threads, error)
                         : write_matrix(paths.emx, settings->output, threads, error);
    return has_edges || kc_network_recognise(settings->input)
               ? kc_kinc_export_network(settings->input, paths, threads, error)
               : write_emx(settings->input, paths.emx, threads, error);
}

#define SYNOPSIS                                                                                   \
    "--emx FILE --ccm FILE --cmx FILE [--csm FILE] --output NET.h5\n"                              \
    "       kincc convert --input NET.h5 --emx FILE --ccm FILE --cmx FILE [--csm FILE]"
#define DESCRIPTION                                                                                \
    "Turns a set of KINC's files into a network, which is marked as imported, or a network into "  \
    "such a set. An .emx alone may also be the --input or --output of a matrix."

const kc_command kc_kinc_convert_command = {
    .name = "convert",
    .synopsis = SYNOPSIS,
    .description = DESCRIPTION,
    .groups = (const kc_option_group[]){{"KINC's files", set_options, .offset = 0},
                                        {"Options", own_options, .offset = 0},
                                        {0}},
    .settings_size = sizeof(convert_settings),
    .run = run,
};

const kc_command kc_kinc_convert_help = {
    .name = "convert",
    .synopsis = SYNOPSIS,
    .description = DESCRIPTION,
    .groups = (const kc_option_group[]){{"KINC's files", set_options, .offset = 0}, {0}},
};
