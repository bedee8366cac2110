/* import-emx and export-emx: an expression matrix between text and an .emx. */
#include "cli/kinc/analytic.h"

#include "analysis/kinc/plain_matrix.h"
#include "core/log.h"
#include "io/kinc/writer.h"
#include "io/matrix/read.h"
#include "io/text/blocks.h"
#include "io/text/escape.h"

#include <sys/stat.h>

enum { MOST_DIGITS = 120 }; /* a float32 has no more */

typedef struct {
    const char *input, *output;
    kc_kinc_plain_options plain;
    int32_t precision;
} expression_settings;
#define SETTINGS expression_settings

static const kc_option import_options[] = {
    KC_KINC_FILE("input", input, "IN.txt", "the matrix, genes in rows"),
    KC_KINC_FILE("output", output, "OUT.emx", "the file to write"),
    KC_KINC_TEXT("nan", plain.nan, "TEXT", "NA", "what stands for a missing value"),
    KC_KINC_COUNT("samples", plain.samples, 0, INFINITY, "0",
                  "the number of samples if there is no header; they are then named 0, 1, ..."),
    KC_KINC_FLAG("contains-row-id", BOOL, plain.contains_row_id, .initial = "false",
                 .help = "the header has a field above the genes"),
    {0},
};

/* What is not text by KINC's rules goes to the general reader, which also explains any fault. */
static kc_status read_matrix(kc_matrix *matrix, const expression_settings *settings,
                             kc_error *error)
{
    const kc_kinc_plain_options *plain = &settings->plain;
    kc_read_options options = {.header = plain->samples ? KC_HEADER_NO : KC_HEADER_YES,
                               .missing = *plain->nan ? plain->nan : NULL};
    kc_stream *stream = NULL;
    struct stat facts;
    bool is_read = stat(settings->input, &facts) == 0 && S_ISREG(facts.st_mode) &&
                   kc_stream_open(&stream, settings->input, error) == KC_OK &&
                   kc_stream_as_text(&stream, (kc_encoding){0}, error) == KC_OK &&
                   kc_kinc_plain_matrix_read(matrix, stream, plain, error) == KC_OK &&
                   matrix->values;
    kc_stream_close(stream);
    if (is_read) {
        kc_log_info("%s: %d genes by %d samples", settings->input, matrix->genes.count,
                    matrix->samples.count);
        return KC_OK;
    }
    if (kc_matrix_read(matrix, settings->input, &options, error) != KC_OK)
        return kc_fail(error, "%s%s", error->message,
                       strstr(error->message, "--")
                           ? "; kincc convert takes such flags, and writes text that imports"
                           : "");
    if (plain->samples && plain->samples != matrix->samples.count)
        return kc_fail(error, "%s: its rows have %d values, and --samples is %d; correct the flag",
                       settings->input, matrix->samples.count, plain->samples);
    return plain->samples ? kc_kinc_meta_number_names(&matrix->samples, plain->samples, error)
                          : KC_OK;
}

static kc_status import(void *untyped, const kc_kinc_call *call, kc_error *error)
{
    kc_status status;
    const expression_settings *settings = untyped;
    kc_matrix matrix = {0};
    kc_kinc_writer writer = {0};
    KC_TRY(read_matrix(&matrix, settings, error));
    KC_TRY(kc_kinc_writer_open_matrix(&writer, settings->output, &matrix, call->origin, error));
    KC_TRY(kc_kinc_writer_commit(&writer, 1, error));
cleanup:
    kc_kinc_writer_close(&writer);
    kc_matrix_free(&matrix);
    return status;
}

const kc_kinc_analytic kc_kinc_import_emx = {
    .name = "import-emx",
    .title = "Import Expression Matrix",
    .summary = "read a text matrix into an .emx",
    .advice = "kincc similarity reads the text itself, with no import",
    .options = import_options,
    .settings_size = sizeof(expression_settings),
    .run = import,
};

static const kc_option export_options[] = {
    KC_KINC_FILE("input", input, "IN.emx", "the matrix"),
    KC_KINC_FILE("output", output, "OUT.txt", "the text to write"),
    KC_KINC_TEXT("nan", plain.nan, "TEXT", "NA", "what to write for a missing value"),
    KC_KINC_COUNT("precision", precision, 0, INFINITY, "8", "significant digits"),
    {0},
};

static kc_status print_header(const kc_names *samples, kc_bytes *text, kc_error *error)
{
    for (int32_t s = 0; s < samples->count; s++) {
        KC_CHECK(kc_escape_append(text, kc_names_get(samples, s), KC_ESCAPE_BARE, false, error));
        KC_CHECK(kc_bytes_append(text, "\t", 1, error));
    }
    return kc_bytes_append(text, "\n", 1, error);
}

static kc_status print_gene(const expression_settings *settings, const kc_kinc_file *emx,
                            int32_t gene, float *values, kc_bytes *text, kc_error *error)
{
    KC_CHECK(kc_kinc_file_gene(emx, gene, values, error));
    KC_CHECK(kc_escape_append(text, kc_names_get(&emx->genes, gene), KC_ESCAPE_BARE, false, error));
    for (int32_t s = 0; s < emx->shape.samples; s++) {
        char number[2 * MOST_DIGITS];
        snprintf(number, sizeof number, "%.*g", KC_MIN(settings->precision, MOST_DIGITS),
                 values[s]);
        const char *cell = isnan(values[s]) ? settings->plain.nan : number;
        KC_CHECK(kc_bytes_append(text, "\t", 1, error));
        KC_CHECK(kc_bytes_append(text, cell, strlen(cell), error));
    }
    return kc_bytes_append(text, "\n", 1, error);
}

static kc_status export(void *untyped, const kc_kinc_call *call, kc_error *error)
{
    kc_status status;
    const expression_settings *settings = untyped;
    kc_kinc_file emx;
    kc_output output = {0};
    kc_bytes text = {0};
    float *values = NULL;
    (void)call;
    KC_TRY(kc_kinc_file_open(&emx, settings->input, KC_KINC_EMX, error));
    KC_TRY(KC_ALLOCATE(values, emx.shape.samples, error));
    KC_TRY(kc_output_open(&output, settings->output, error));
    KC_TRY(print_header(&emx.samples, &text, error));
    for (int32_t gene = 0; gene < emx.shape.genes; gene++) {
        KC_TRY(print_gene(settings, &emx, gene, values, &text, error));
        if (gene % 64 == 63 || gene + 1 == emx.shape.genes)
            KC_TRY(kc_blocks_put(&text, &output, error));
    }
    KC_TRY(kc_output_commit(&output, error));
cleanup:
    kc_output_discard(&output);
    kc_bytes_free(&text);
    kc_kinc_file_close(&emx);
    free(values);
    return status;
}

const kc_kinc_analytic kc_kinc_export_emx = {
    .name = "export-emx",
    .title = "Export Expression Matrix",
    .summary = "write an .emx as text",
    .advice = "kincc convert writes text whose values read back exactly",
    .options = export_options,
    .settings_size = sizeof(expression_settings),
    .run = export,
};
