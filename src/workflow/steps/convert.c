/* kincc convert: any matrix to clean text or AnnData. */
#include "workflow/steps/matrix_output.h"

#include "core/log.h"
#include "io/matrix/write.h"

#include <fnmatch.h>

enum { MATRIX, ANNOTATIONS, LOG };
enum { FORMAT_AUTO, FORMAT_TSV, FORMAT_H5AD };
static const char *const formats[] = {"auto", "tsv", "h5ad", NULL};

#define FIELD(field) .offset = offsetof(kc_matrix_output, field)

/* clang-format off */
const kc_option kc_matrix_output_table[] = {
    {.name = "output", .kind = KC_OPTION_OUTPUT, FIELD(matrix), .placeholder = "FILE",
     .required = true, .help = "AnnData if it ends in .h5ad, else text: gzip for .gz, stdout for -"},
    {.name = "format", .kind = KC_OPTION_CHOICE, FIELD(format), .choices = formats,
     .initial = "auto", .help = "the output's format, whatever its name"},
    {.name = "output-amx", .kind = KC_OPTION_OUTPUT, FIELD(annotations), .placeholder = "TABLE",
     .help = "also write the samples' annotations, as tab-separated text"},
    {.name = "log", .kind = KC_OPTION_OUTPUT, FIELD(log), .placeholder = "TABLE",
     .help = "also list each gene, sample and column that was left out, and why"},
    {0},
};
/* clang-format on */

static bool matches(const char *pattern, const char *path)
{
    return fnmatch(pattern, path, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

kc_status kc_matrix_output_settle(kc_step_call *call, kc_error *error)
{
    kc_matrix_output *files = call->settings;
    if (files->format == FORMAT_AUTO &&
        matches("*.@(@(csv|xls|xlsx|loom|mtx|gct|h5|zst|bz2|xz|zip)?(.gz)|h5ad.gz)", files->matrix))
        return kc_fail_usage(
            error,
            "%s: kincc writes tab-separated text or AnnData; end the name in .tsv, "
            ".tsv.gz or .h5ad, or insist with --format",
            files->matrix);
    if (files->format == FORMAT_AUTO)
        files->format = matches("*.h5ad", files->matrix) ? FORMAT_H5AD : FORMAT_TSV;
    return KC_OK;
}

kc_status kc_matrix_output_write(kc_step_call *call, kc_error *error)
{
    const kc_matrix_output *files = call->settings;
    const kc_dataset *dataset = &call->workflow->dataset;
    if (files->format == FORMAT_H5AD)
        KC_CHECK(kc_dataset_write_anndata(dataset, &call->files[MATRIX], error));
    else
        KC_CHECK(kc_matrix_write_text(&dataset->matrix, matches("*.gz", files->matrix),
                                      call->workflow->settings->resources.threads,
                                      &call->files[MATRIX], error));
    if (files->annotations)
        KC_CHECK(kc_dataset_write_annotations(dataset, matches("*.gz", files->annotations),
                                              &call->files[ANNOTATIONS], error));
    if (files->log)
        KC_CHECK(kc_dataset_write_omissions(dataset, matches("*.gz", files->log), &call->files[LOG],
                                            error));
    bool drops_annotations =
        dataset->annotations.names.count && files->format == FORMAT_TSV && !files->annotations;
    kc_log_info("wrote %d genes by %d samples%s", dataset->matrix.genes.count,
                dataset->matrix.samples.count,
                drops_annotations ? "; --output-amx would save the samples' annotations" : "");
    return KC_OK;
}

const kc_step kc_convert_step = {
    .name = "convert",
    .summary = "write any matrix as clean text or AnnData",
    .synopsis = "--input MATRIX --output FILE [OPTIONS]",
    .description = "Reads an expression matrix in any format, and writes it as tab-separated text "
                   "whose header starts with 'gene', or as AnnData. The values read back exactly.",
    .traits = KC_READS_MATRIX | KC_READS_ANNOTATIONS,
    .groups =
        (const kc_option_group[]){{"Options", kc_matrix_output_table, .use = KC_ONLY_ALONE}, {0}},
    .settings_size = sizeof(kc_matrix_output),
    .files = KC_MATRIX_OUTPUT_FILES,
    .settle = kc_matrix_output_settle,
    .run = kc_matrix_output_write,
};
