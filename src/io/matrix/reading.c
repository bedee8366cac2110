#include "io/matrix/reading.h"

#include "io/matrix/subset.h"
#include "kernels/spec.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static void append(char *text, size_t size, const char *separator, const char *format,
                   va_list arguments)
{
    size_t length = strlen(text);
    snprintf(text + length, size - length, "%s", separator);
    length = strlen(text);
    vsnprintf(text + length, size - length, format, arguments);
}

void kc_reading_note(kc_reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(reading->notes, sizeof reading->notes, "; ", format, arguments);
    va_end(arguments);
}

void kc_reading_warn(kc_reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(reading->warnings, sizeof reading->warnings, "\n", format, arguments);
    va_end(arguments);
}

void kc_reading_set_format(kc_reading *reading, const char *format, const char *kind)
{
    reading->dataset->format = format;
    snprintf(reading->kind, sizeof reading->kind, "%s", kind);
}

kc_status kc_reading_check_limits(const kc_reading *reading, int64_t rows, int64_t columns,
                                  kc_error *error)
{
    bool transpose = reading->transpose;
    int64_t genes = transpose ? columns : rows, samples = transpose ? rows : columns;
    if (genes > KC_READ_MAX_GENES)
        return kc_fail(error, "it has more than the limit of %d genes; use a part of it",
                       KC_READ_MAX_GENES);
    if (samples > KC_READ_MAX_SAMPLES)
        return kc_fail(error,
                       "it has more than the limit of %d samples or cells; save a part of it, such "
                       "as the barcodes that are cells",
                       KC_READ_MAX_SAMPLES);
    if (genes * samples > KC_READ_MAX_CELLS && !reading->may_stream)
        return kc_fail(error,
                       "%" PRId64 " genes by %" PRId64
                       " samples are more than the limit of %" PRId64 " values; use a part of it",
                       genes, samples, KC_READ_MAX_CELLS);
    return KC_OK;
}

bool kc_reading_has_room(const kc_reading *reading, int64_t rows, int64_t columns)
{
    size_t allowed = reading->options->max_memory, copies = reading->transpose ? 2 : 1;
    return !allowed || (size_t)(rows * columns) * sizeof(float) * copies <= allowed;
}

kc_status kc_reading_check_shape(const kc_reading *reading, int64_t rows, int64_t columns,
                                 kc_error *error)
{
    const kc_read_options *options = reading->options;
    KC_CHECK(kc_reading_check_limits(reading, rows, columns, error));
    if (reading->may_stream || kc_reading_has_room(reading, rows, columns))
        return KC_OK;
    if (options->outgrown) {
        options->outgrown[0] = reading->transpose ? columns : rows;
        options->outgrown[1] = reading->transpose ? rows : columns;
    }
    return kc_fail(error,
                   "its values need more than the %zu MiB that the run may use; raise "
                   "--max-memory, or use fewer genes",
                   options->max_memory >> 20);
}

kc_status kc_reading_start_values(kc_reading *reading, bool is_sparse, bool refuses_repeats,
                                  kc_error *error)
{
    enum { LEAST_STREAMED = 1 << 20 };
    kc_matrix *matrix = &reading->dataset->matrix;
    int64_t rows = matrix->genes.count, columns = matrix->samples.count;
    reading->may_stream &=
        (is_sparse || columns > KC_MAX_SAMPLES) && rows * columns >= LEAST_STREAMED;
    KC_CHECK(kc_reading_check_shape(reading, rows, columns, error));
    if (!reading->may_stream)
        return KC_ALLOCATE(matrix->values, rows * columns, error);
    KC_CHECK(kc_reading_orient(reading, &matrix->genes, &matrix->samples, error));
    return kc_sparse_create(
        &reading->dataset->sparse, reading->transpose ? &matrix->samples : &matrix->genes,
        reading->transpose ? &matrix->genes : &matrix->samples, refuses_repeats, error);
}

kc_status kc_reading_number(kc_names *names, int64_t count, kc_error *error)
{
    while (names->count < count) {
        char name[16];
        int length = snprintf(name, sizeof name, "%d", names->count + 1);
        KC_CHECK(kc_names_add(names, name, (size_t)length, error));
    }
    return KC_OK;
}

kc_status kc_reading_keep_genes(kc_reading *reading, const kc_names *types, kc_error *error)
{
    static const char *const genes_types[] = {"Gene Expression", "GEX", "RNA", "", NULL};
    kc_status status = KC_OK;
    kc_names *genes = &reading->dataset->matrix.genes;
    int32_t kept = 0;
    bool *keep;
    KC_CHECK(KC_ALLOCATE(keep, types->count, error));
    for (int32_t i = 0; i < types->count; i++) {
        keep[i] = kc_span_among(kc_clean_span(types, i), genes_types);
        kept += keep[i];
    }
    if (kept == 0 || kept == types->count || types->count != genes->count)
        goto cleanup;
    KC_TRY(KC_ALLOCATE(reading->gene_of, genes->count, error));
    reading->features = genes->count;
    for (int32_t i = 0, gene = 0; i < genes->count; i++) {
        reading->gene_of[i] = keep[i] ? gene++ : -1;
        if (!keep[i])
            KC_TRY(kc_dataset_omit(reading->dataset, "row", kc_clean_span(genes, i),
                                   "its type is not Gene Expression", error));
    }
    kc_reading_note(reading, "left out features that are not Gene Expression: %d",
                    genes->count - kept);
    kc_clean_keep(genes, keep);
cleanup:
    free(keep);
    return status;
}
