#include "io/matrix/write.h"

#include "io/text/blocks.h"
#include "io/text/clean.h"
#include "io/text/number.h"
#include "io/text/record.h"

enum { BLOCK_CELLS = 1 << 17 };

static int64_t block_rows(const kc_matrix *matrix)
{
    return KC_DIVIDE_UP(BLOCK_CELLS, matrix->samples.count);
}

static kc_status put_header(const char *corner, const kc_names *names, kc_bytes *text,
                            kc_error *error)
{
    KC_CHECK(kc_bytes_append(text, corner, strlen(corner), error));
    for (int32_t i = 0; i < names->count; i++) {
        KC_CHECK(kc_bytes_append(text, "\t", 1, error));
        KC_CHECK(kc_cell_write(kc_clean_span(names, i), false, text, error));
    }
    return kc_bytes_append(text, "\n", 1, error);
}

static kc_status put_genes(const void *context, int64_t block, kc_bytes *text, kc_error *error)
{
    const kc_matrix *matrix = context;
    int32_t samples = matrix->samples.count;
    int64_t first = block * block_rows(matrix);
    int64_t end = KC_MIN(first + block_rows(matrix), matrix->genes.count);
    if (block == 0)
        KC_CHECK(put_header("gene", &matrix->samples, text, error));
    for (int32_t gene = (int32_t)first; gene < end; gene++) {
        const float *row = kc_matrix_row(matrix, gene);
        KC_CHECK(kc_cell_write(kc_clean_span(&matrix->genes, gene), true, text, error));
        KC_CHECK(kc_bytes_reserve(text, ((size_t)samples + 1) * KC_NUMBER_TEXT_BYTES, error));
        for (int32_t i = 0; i < samples; i++) {
            text->data[text->length++] = '\t';
            text->length += kc_number_format(row[i], (char *)text->data + text->length);
        }
        text->data[text->length++] = '\n';
    }
    return KC_OK;
}

kc_status kc_matrix_write_text(const kc_matrix *matrix, bool gzip, int threads, kc_output *output,
                               kc_error *error)
{
    return kc_blocks_write(put_genes, matrix, KC_DIVIDE_UP(matrix->genes.count, block_rows(matrix)),
                           gzip, threads, output, error);
}

/* An apostrophe keeps a spreadsheet from taking text for a formula. */
static kc_status put_text(const char *cell, const char *end, kc_bytes *text, kc_error *error)
{
    double value;
    bool is_formula =
        cell[0] && cell[1] && strchr("=+-@", cell[0]) &&
        kc_number_parse_double(kc_span_of(cell), (kc_number_style){0}, &value) != KC_NUMBER_FINITE;
    char *guarded = kc_memory_printf(error, "%s%s", is_formula ? "'" : "", cell);
    kc_status status = guarded ? kc_cell_write(kc_span_of(guarded), true, text, error) : KC_FAILED;
    free(guarded);
    return status == KC_OK ? kc_bytes_append(text, end, 1, error) : status;
}

static kc_status put_samples(const void *context, int64_t block, kc_bytes *text, kc_error *error)
{
    (void)block;
    const kc_dataset *dataset = context;
    const kc_annotations *annotations = &dataset->annotations;
    for (int32_t row = -1; row < dataset->matrix.samples.count; row++)
        for (int32_t i = -1; i < annotations->names.count; i++) {
            const char *cell = row < 0 ? i < 0 ? "sample" : kc_names_get(&annotations->names, i)
                               : i < 0 ? kc_names_get(&dataset->matrix.samples, row)
                                       : kc_annotation_text(&annotations->columns[i], row);
            KC_CHECK(put_text(cell ? cell : "NA", i + 1 < annotations->names.count ? "\t" : "\n",
                              text, error));
        }
    return KC_OK;
}

static kc_status put_omissions(const void *context, int64_t block, kc_bytes *text, kc_error *error)
{
    (void)block;
    static const char header[] = "kind\tname\treason\n";
    const kc_omissions *list = context;
    KC_CHECK(kc_bytes_append(text, header, strlen(header), error));
    for (int32_t i = 0; i < list->names.count; i++) {
        KC_CHECK(put_text(list->items[i].what, "\t", text, error));
        KC_CHECK(put_text(kc_names_get(&list->names, i), "\t", text, error));
        KC_CHECK(put_text(kc_names_get(&list->reasons, list->items[i].reason), "\n", text, error));
    }
    return KC_OK;
}

kc_status kc_dataset_write_omissions(const kc_dataset *dataset, bool gzip, kc_output *output,
                                     kc_error *error)
{
    return kc_blocks_write(put_omissions, &dataset->omissions, 1, gzip, 1, output, error);
}

kc_status kc_dataset_write_annotations(const kc_dataset *dataset, bool gzip, kc_output *output,
                                       kc_error *error)
{
    return kc_blocks_write(put_samples, dataset, 1, gzip, 1, output, error);
}
