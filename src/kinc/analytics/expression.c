/* import-emx and export-emx: an expression matrix between text and an .emx. */
#include "kinc/analytic.h"

#include "export/escape.h"
#include "export/sink.h"
#include "io/matrix/read.h"
#include "kinc/files/writer.h"

enum { MOST_DIGITS = 120 }; /* a float32 has no more */

typedef struct {
    const char *input, *output, *nan;
    int32_t samples, precision;
    bool contains_row_id; /* the reader sees that by itself */
} expression_settings;
#define SETTINGS expression_settings

static const kc_option import_options[] = {
    KC_KINC_FILE("input", input, "IN.txt", "the matrix, genes in rows"),
    KC_KINC_FILE("output", output, "OUT.emx", "the file to write"),
    KC_KINC_TEXT("nan", nan, "TEXT", "NA", "what stands for a missing value"),
    KC_KINC_COUNT("samples", samples, 0, INFINITY, "0",
                  "the number of samples if there is no header; they are then named 0, 1, ..."),
    KC_KINC_FLAG("contains-row-id", BOOL, contains_row_id, .initial = "false",
                 .help = "the header has a field above the genes; either form is read"),
    {0},
};

static kc_status import(void *untyped, const kc_kinc_call *call, kc_error *error)
{
    kc_status status;
    const expression_settings *settings = untyped;
    kc_read_options options = {.header = settings->samples ? KC_HEADER_NO : KC_HEADER_YES,
                               .missing = *settings->nan ? settings->nan : NULL};
    kc_matrix matrix;
    kc_kinc_writer writer = {0};
    KC_CHECK(kc_matrix_read(&matrix, settings->input, &options, error));
    if (settings->samples && settings->samples != matrix.samples.count)
        KC_TRY(kc_fail(error, "%s: its rows have %d values, and --samples is %d; correct the flag",
                       settings->input, matrix.samples.count, settings->samples));
    if (settings->samples)
        KC_TRY(kc_kinc_meta_number_names(&matrix.samples, settings->samples, error));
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
    KC_KINC_TEXT("nan", nan, "TEXT", "NA", "what to write for a missing value"),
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
        const char *cell = isnan(values[s]) ? settings->nan : number;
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
    kc_sink_piece piece = {0};
    float *values = NULL;
    (void)call;
    KC_TRY(kc_kinc_file_open(&emx, settings->input, KC_KINC_EMX, error));
    KC_TRY(KC_ALLOCATE(values, emx.shape.samples, error));
    KC_TRY(kc_output_open(&output, settings->output, error));
    kc_sink sink = kc_sink_make(&output);
    KC_TRY(print_header(&emx.samples, &piece.text, error));
    for (int32_t gene = 0; gene < emx.shape.genes; gene++) {
        KC_TRY(print_gene(settings, &emx, gene, values, &piece.text, error));
        if (gene % 64 == 63 || gene + 1 == emx.shape.genes)
            KC_TRY(kc_sink_write(&sink, gene / 64, &piece, KC_OK, error));
    }
    KC_TRY(kc_output_commit(&output, error));
cleanup:
    kc_output_discard(&output);
    kc_sink_piece_free(&piece);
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
