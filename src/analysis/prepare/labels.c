#include "analysis/prepare/labels.h"

#include "io/text/record.h"

kc_status kc_column_list_add(kc_column_list *columns, const kc_annotations *annotations,
                             const char *name, kc_error *error)
{
    const kc_annotation *column;
    KC_CHECK(kc_annotations_find(annotations, name, &column, error));
    if (columns->count == KC_MOST_LISTED_COLUMNS)
        return kc_fail_usage(error, "more than the limit of %d annotations are listed",
                             KC_MOST_LISTED_COLUMNS);
    columns->names[columns->count] =
        kc_names_get(&annotations->names, (int32_t)(column - annotations->columns));
    columns->items[columns->count++] = column;
    return KC_OK;
}

kc_status kc_column_list_parse(kc_column_list *columns, const kc_annotations *annotations,
                               const char *list, kc_error *error)
{
    kc_status status = KC_OK;
    kc_names names = {0};
    if (!list)
        return KC_OK;
    kc_cells cells = kc_cells_of(kc_span_of(list), ',');
    for (kc_cell cell; kc_cells_next(&cells, &cell);) {
        KC_TRY(kc_cell_append(cell, &names, error));
        KC_TRY(
            kc_column_list_add(columns, annotations, kc_names_get(&names, names.count - 1), error));
    }
cleanup:
    kc_names_free(&names);
    return status;
}

kc_status kc_column_list_check_complete(const kc_column_list *columns, const kc_names *samples,
                                        kc_error *error)
{
    for (int k = 0; k < columns->count; k++)
        KC_CHECK(
            kc_annotation_check_complete(columns->items[k], columns->names[k], samples, error));
    return KC_OK;
}

kc_status kc_column_list_label(const kc_column_list *columns, int32_t samples, kc_names *labels,
                               kc_error *error)
{
    kc_status status = KC_OK;
    kc_bytes label = {0};
    KC_TRY(kc_bytes_reserve(&label, 1, error));
    for (int32_t i = 0; i < samples; i++, label.length = 0) {
        for (int k = 0; k < columns->count; k++) {
            const char *text = kc_annotation_text(columns->items[k], i);
            KC_TRY(kc_bytes_append(&label, "\t", k > 0, error));
            KC_TRY(kc_bytes_append(&label, text, text ? strlen(text) : 0, error));
        }
        KC_TRY(kc_names_add(labels, (const char *)label.data, label.length, error));
    }
cleanup:
    kc_bytes_free(&label);
    return status;
}
