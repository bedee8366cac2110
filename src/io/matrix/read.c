#include "io/matrix/read.h"

#include "base/log.h"
#include "io/text/number.h"
#include "io/text/stream.h"

static kc_span next_cell(kc_span *line)
{
    const char *tab = memchr(line->data, '\t', line->length);
    kc_span cell = {line->data, tab ? (size_t)(tab - line->data) : line->length};
    *line = tab ? kc_span_after(*line, cell.length + 1) : (kc_span){0};
    return cell;
}

static kc_status read_table(kc_matrix *matrix, kc_stream *stream, kc_names *header, kc_error *error)
{
    kc_span line;
    size_t capacity = 0, used = 0;
    KC_CHECK(kc_stream_line(stream, &line, error));
    while (line.data) {
        kc_span cell = next_cell(&line);
        KC_CHECK(kc_names_add(header, cell.data, cell.length, error));
    }
    for (;;) {
        KC_CHECK(kc_stream_line(stream, &line, error));
        if (!line.data)
            return used ? KC_OK : kc_fail(error, "the file is empty");
        long number = (long)kc_stream_line_number(stream);
        kc_span cell = next_cell(&line);
        int32_t count = 0;
        KC_CHECK(kc_names_add(&matrix->genes, cell.data, cell.length, error));
        for (; line.data; count++) {
            cell = next_cell(&line);
            KC_CHECK(kc_memory_reserve(&matrix->values, &capacity, used + 1, sizeof(float), error));
            if (kc_number_parse(cell, (kc_number_style){0}, &matrix->values[used++]) >
                KC_CELL_MISSING)
                return kc_fail(error, "line %ld: '%.*s' is not a number", number, KC_SHOW(cell));
        }
        for (int32_t i = count < header->count; matrix->genes.count == 1 && i < header->count; i++)
            KC_CHECK(kc_names_add(&matrix->samples, kc_names_get(header, i),
                                  strlen(kc_names_get(header, i)), error));
        if (count != matrix->samples.count)
            return kc_fail(error, "line %ld has %d values for %d samples", number, count,
                           matrix->samples.count);
    }
}

kc_status kc_matrix_read(kc_matrix *matrix, const char *path, const kc_read_options *options,
                         kc_error *error)
{
    (void)options;
    kc_status status;
    kc_stream *stream;
    kc_names header = {0};
    *matrix = (kc_matrix){0};
    KC_TRY(kc_stream_open(&stream, path, error));
    KC_TRY(kc_stream_as_text(&stream, error));
    KC_TRY(read_table(matrix, stream, &header, error));
    kc_log_info("%s: %d genes by %d samples", kc_stream_name(path), matrix->genes.count,
                matrix->samples.count);
cleanup:
    if (status != KC_OK) {
        kc_error_prefix(error, "%s", kc_stream_name(path));
        kc_matrix_free(matrix);
    }
    kc_names_free(&header);
    kc_stream_close(stream);
    return status;
}
