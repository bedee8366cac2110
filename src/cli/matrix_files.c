#include "cli/matrix_files.h"

#include "cli/outputs.h"
#include "core/log.h"
#include "io/matrix/write.h"

#include <errno.h>
#include <fnmatch.h>

enum { MATRIX, ANNOTATIONS, LOG, OUTPUTS };
enum { FORMAT_AUTO, FORMAT_TSV, FORMAT_H5AD };
static const char *const formats[] = {"auto", "tsv", "h5ad", NULL};

#define FIELD(field) .offset = offsetof(kc_matrix_files, field)

/* clang-format off */
const kc_option kc_matrix_file_options[] = {
    {.name = "input", .kind = KC_OPTION_TEXT, FIELD(input), .placeholder = "MATRIX",
     .required = true, .help = "the matrix, in any format of kincc-formats(7); - for stdin"},
    {.name = "output", .kind = KC_OPTION_TEXT, FIELD(output), .placeholder = "FILE",
     .required = true, .help = "AnnData if it ends in .h5ad, else text: gzip for .gz, stdout for -"},
    {.name = "format", .kind = KC_OPTION_CHOICE, FIELD(format), .choices = formats,
     .initial = "auto", .help = "the output's format, whatever its name"},
    {.name = "output-amx", .kind = KC_OPTION_TEXT, FIELD(output_annotations), .placeholder = "TABLE",
     .help = "also write the samples' annotations, as tab-separated text"},
    {.name = "log", .kind = KC_OPTION_TEXT, FIELD(log), .placeholder = "TABLE",
     .help = "also list each gene, sample and column that was left out, and why"},
    {.name = "threads", .kind = KC_OPTION_INT, FIELD(threads), .placeholder = "N",
     .max = 4096, .help = "threads to use (default: every core)"},
    {0},
};
/* clang-format on */

static bool matches(const char *pattern, const char *path)
{
    return fnmatch(pattern, path, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static kc_status settle(kc_matrix_files *files, kc_error *error)
{
    const char *inputs[] = {files->input, files->join.path};
    const char *outputs[] = {files->output, files->output_annotations, files->log};
    if (files->format == FORMAT_AUTO &&
        matches("*.@(@(csv|xls|xlsx|loom|mtx|gct|h5|zst|bz2|xz|zip)?(.gz)|h5ad.gz)", files->output))
        return kc_fail_usage(
            error,
            "%s: kincc writes tab-separated text or AnnData; end the name in .tsv, "
            ".tsv.gz or .h5ad, or insist with --format",
            files->output);
    if (files->format == FORMAT_AUTO)
        files->format = matches("*.h5ad", files->output) ? FORMAT_H5AD : FORMAT_TSV;
    for (size_t i = 0; i < 2 * OUTPUTS; i++)
        if (inputs[i / OUTPUTS] && outputs[i % OUTPUTS])
            KC_CHECK(kc_matrix_check_output(outputs[i % OUTPUTS], inputs[i / OUTPUTS], error));
    if (inputs[1] && strcmp(inputs[0], "-") == 0 && strcmp(inputs[1], "-") == 0)
        return kc_fail_usage(error, "--input and --amx cannot both be standard input");
    files->read.threads = files->threads;
    return KC_OK;
}

static kc_status open_outputs(const kc_matrix_files *files, kc_output outputs[OUTPUTS],
                              kc_error *error)
{
    static const char *const flags[] = {"--output", "--output-amx", "--log"};
    const char *paths[] = {files->output, files->output_annotations, files->log};
    for (int i = 0; i < OUTPUTS; i++) {
        if (paths[i])
            KC_CHECK(kc_output_open(&outputs[i], paths[i], error));
        for (int k = 0; paths[i] && k < i; k++)
            if (paths[k] && kc_outputs_are_one(&outputs[k], &outputs[i]))
                return kc_fail_usage(error, "%s and %s are the same file", flags[k], flags[i]);
    }
    return KC_OK;
}

static kc_status write_outputs(const kc_matrix_files *files, const kc_dataset *dataset,
                               kc_output outputs[OUTPUTS], kc_error *error)
{
    kc_output *matrix = &outputs[MATRIX], *table = &outputs[ANNOTATIONS];
    if (files->format == FORMAT_H5AD) {
        KC_CHECK(kc_dataset_write_anndata(dataset, matrix, error));
    } else {
        KC_CHECK(kc_matrix_write_text(&dataset->matrix, matches("*.gz", files->output),
                                      files->threads, matrix, error));
    }
    /* Find a full disk before any old file is replaced, so that the two stay a pair. */
    if (fflush(matrix->stream) != 0)
        return kc_output_fail(matrix->path, errno, error);
    if (files->output_annotations) {
        KC_CHECK(kc_dataset_write_annotations(dataset, matches("*.gz", files->output_annotations),
                                              table, error));
        KC_CHECK(kc_output_commit(table, error));
    }
    if (files->log) {
        KC_CHECK(
            kc_dataset_write_omissions(dataset, matches("*.gz", files->log), &outputs[LOG], error));
        KC_CHECK(kc_output_commit(&outputs[LOG], error));
    }
    KC_CHECK(kc_output_commit(matrix, error));
    bool drops_annotations = dataset->annotations.names.count && files->format == FORMAT_TSV &&
                             !files->output_annotations;
    kc_log_info("wrote %d genes by %d samples%s", dataset->matrix.genes.count,
                dataset->matrix.samples.count,
                drops_annotations ? "; --output-amx would save the samples' annotations" : "");
    return KC_OK;
}

kc_status kc_matrix_files_run(kc_matrix_files *files, kc_dataset_step step, const void *context,
                              kc_error *error)
{
    kc_status status;
    kc_dataset dataset = {0};
    kc_output outputs[OUTPUTS] = {0};
    KC_TRY(settle(files, error));
    KC_TRY(open_outputs(files, outputs, error));
    KC_TRY(kc_dataset_read(&dataset, files->input, &files->read, &files->join, error));
    if (step)
        KC_TRY(step(&dataset, context, error));
    KC_TRY(write_outputs(files, &dataset, outputs, error));
cleanup:
    for (int i = 0; i < OUTPUTS; i++)
        kc_output_discard(&outputs[i]);
    kc_dataset_free(&dataset);
    return status;
}
