#include "analysis/kinc/plain_matrix.h"

#include "core/log.h"
#include "io/kinc/meta.h"
#include "io/matrix/read.h"
#include "io/text/clean.h"
#include "io/text/number.h"
#include "io/text/record.h"

#include <math.h>

typedef struct {
    const kc_kinc_plain_options *options;
    kc_matrix *matrix;
    int32_t samples;
    size_t capacity;
    bool conforms;
} reading;

static bool next_field(kc_cells *cells, kc_cell *cell)
{
    while (kc_cells_next(cells, cell))
        if (cell->text.length > 0)
            return true;
    return false;
}

static kc_status read_header(reading *self, kc_cells cells, kc_error *error)
{
    kc_cell cell;
    if (self->options->contains_row_id)
        next_field(&cells, &cell);
    while (self->conforms && next_field(&cells, &cell)) {
        self->conforms =
            cell.text.length <= KC_MAX_NAME_BYTES && self->samples < KC_READ_MAX_SAMPLES;
        KC_CHECK(kc_cell_append(cell, &self->matrix->samples, error));
        self->samples++;
    }
    self->conforms &= self->samples > 0;
    return KC_OK;
}

static kc_status read_gene(reading *self, kc_cells cells, kc_error *error)
{
    kc_matrix *matrix = self->matrix;
    size_t start = (size_t)matrix->genes.count * (size_t)self->samples;
    kc_cell cell;
    self->conforms = next_field(&cells, &cell) && cell.text.length <= KC_MAX_NAME_BYTES &&
                     matrix->genes.count < KC_READ_MAX_GENES && start < (size_t)KC_READ_MAX_CELLS;
    KC_CHECK(kc_cell_append(cell, &matrix->genes, error));
    KC_CHECK(kc_memory_reserve(&matrix->values, &self->capacity, start + (size_t)self->samples,
                               sizeof(float), error));
    for (float *value = matrix->values + start, *end = value + self->samples;
         self->conforms && value < end; value++) {
        *value = NAN;
        self->conforms =
            next_field(&cells, &cell) &&
            (kc_span_equals(cell.text, self->options->nan) ||
             kc_number_parse(cell.text, (kc_number_style){0}, value) <= KC_NUMBER_MISSING);
    }
    self->conforms &= !next_field(&cells, &cell);
    return KC_OK;
}

static kc_status tidy_names(kc_names *names, const char *what, kc_error *error)
{
    KC_CHECK(kc_clean_text(names, error));
    size_t length = names->text.length;
    KC_CHECK(kc_clean_rename_repeats(names, error));
    if (names->text.length > length)
        kc_log_warning("some %s share a name; later copies end in _2, _3 and so on", what);
    return KC_OK;
}

static kc_status read_lines(reading *self, kc_stream *stream, kc_error *error)
{
    while (self->conforms) {
        kc_span line;
        KC_CHECK(kc_stream_line(stream, &line, error));
        if (!line.data)
            break;
        if (!kc_record_is_blank(line, ' '))
            KC_CHECK(
                (self->samples ? read_gene : read_header)(self, kc_cells_of(line, ' '), error));
    }
    self->conforms &= self->matrix->genes.count > 0;
    if (!self->conforms)
        return KC_OK;
    if (self->options->samples)
        KC_CHECK(kc_kinc_meta_number_names(&self->matrix->samples, self->samples, error));
    KC_CHECK(tidy_names(&self->matrix->genes, "genes", error));
    return tidy_names(&self->matrix->samples, "samples", error);
}

kc_status kc_kinc_plain_matrix_read(kc_matrix *matrix, kc_stream *stream,
                                    const kc_kinc_plain_options *options, kc_error *error)
{
    reading self = {options, matrix, options->samples,
                    .conforms = options->samples <= KC_READ_MAX_SAMPLES};
    *matrix = (kc_matrix){0};
    kc_status status = read_lines(&self, stream, error);
    if (status != KC_OK || !self.conforms)
        kc_matrix_free(matrix);
    return status;
}
