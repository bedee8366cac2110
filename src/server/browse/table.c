#include "server/browse/table.h"

#include "io/text/record.h"

#include <math.h>

static kc_status find_columns(const kc_result_table *table, kc_span headings, int32_t *columns,
                              kc_error *error)
{
    for (int i = 0; table->headings[i]; i++) {
        kc_cells cells = kc_cells_of(headings, '\t');
        kc_cell cell;
        columns[i] = i == 0 && table->is_first_free ? 0 : -1;
        for (int32_t column = 0; columns[i] < 0 && kc_cells_next(&cells, &cell); column++)
            if (kc_span_equals(cell.text, table->headings[i]))
                columns[i] = column;
        if (columns[i] < 0 && i < table->required)
            return kc_fail(error, "no column is headed %s; give the table as kincc wrote it",
                           table->headings[i]);
    }
    return KC_OK;
}

static kc_status read_row(const kc_result_table *table, kc_span row, const int32_t *columns,
                          void *context, kc_error *error)
{
    kc_status status;
    kc_names texts = {0};
    const char *cells[KC_RESULT_TABLE_MOST_COLUMNS];
    for (int i = 0; table->headings[i]; i++)
        KC_TRY(kc_cell_append(columns[i] < 0
                                  ? (kc_cell){.text = kc_span_of("")}
                                  : kc_cell_unguard(kc_cells_pick(row, '\t', columns[i])),
                              &texts, error));
    for (int i = 0; i < texts.count; i++)
        cells[i] = kc_names_get(&texts, i);
    status = table->take_row(context, cells, error);
cleanup:
    kc_names_free(&texts);
    return status;
}

kc_status kc_result_table_read(const kc_result_table *table, const char *path, void *context,
                               kc_error *error)
{
    kc_status status;
    kc_records records = {.delimiter = '\t'};
    kc_record record;
    int32_t columns[KC_RESULT_TABLE_MOST_COLUMNS];
    KC_TRY(kc_stream_open(&records.stream, path, error));
    KC_TRY(kc_stream_as_text(&records.stream, (kc_encoding){0}, error));
    KC_TRY(kc_records_next(&records, &record, error));
    KC_TRY(find_columns(table, record.text.data ? record.text : kc_span_of(""), columns, error));
    for (;;) {
        records.lines = 0; /* our own tables may be longer than users' */
        KC_TRY(kc_records_next(&records, &record, error));
        if (!record.text.data)
            break;
        KC_TRY(read_row(table, record.text, columns, context, error));
    }
cleanup:
    if (status != KC_OK)
        kc_error_prefix(error, "%s", path);
    kc_stream_close(records.stream);
    return status;
}

double kc_result_table_number(const char *cell)
{
    char *end;
    double number = strtod(cell, &end);
    return end == cell ? NAN : number;
}
