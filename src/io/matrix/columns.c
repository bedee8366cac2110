/* The roles of a text matrix's columns, as options and fixed formats give them. */
#include "io/matrix/rows.h"

#include "io/text/head.h"

#include <inttypes.h>

/* A heading, or else a number from 1. */
static kc_status find_column(const kc_columns *columns, const char *flag, kc_span wanted,
                             int32_t *column, kc_error *error)
{
    kc_name_list known = {0};
    int64_t number;
    for (*column = 0; *column < columns->headings.count; ++*column) {
        kc_span heading = kc_clean_span(&columns->headings, *column);
        if (heading.length == wanted.length && !memcmp(heading.data, wanted.data, wanted.length))
            return KC_OK;
        if (heading.length)
            kc_name_list_add(&known, heading);
    }
    if (!kc_number_parse_count(wanted, &number) || number < 1 || number > columns->headings.count)
        return kc_fail_usage(error, "--%s: there is no column '%.*s'; the %d columns include %s",
                             flag, KC_SHOW(wanted), columns->headings.count,
                             kc_name_list_text(&known));
    *column = (int32_t)number - 1;
    return KC_OK;
}

static kc_status mark_listed(kc_columns *columns, const char *flag, const char *list, kc_role role,
                             kc_error *error)
{
    if (!list)
        return KC_OK;
    kc_cells listed = kc_cells_of(kc_span_of(list), ',');
    for (kc_cell cell; kc_cells_next(&listed, &cell);) {
        int32_t column;
        KC_CHECK(find_column(columns, flag, cell.text, &column, error));
        if (columns->roles[column] == KC_ROLE_NAME)
            return kc_fail_usage(error,
                                 "--%s: '%.*s' holds the names; choose another column for them "
                                 "with --id-column",
                                 flag, KC_SHOW(cell.text));
        if (columns->roles[column] == KC_ROLE_IGNORED && role == KC_ROLE_KEPT)
            return kc_fail_usage(error, "'%.*s' is in both --ignore-columns and --keep-columns",
                                 KC_SHOW(cell.text));
        columns->roles[column] = role;
    }
    return KC_OK;
}

kc_status kc_columns_apply_options(kc_columns *columns, const kc_read_options *options,
                                   kc_error *error)
{
    int32_t column;
    if (options->id_column) {
        for (int32_t i = 0; i < columns->headings.count; i++)
            if (columns->roles[i] == KC_ROLE_NAME)
                columns->roles[i] = KC_ROLE_LABEL;
        if (strcmp(options->id_column, "none") != 0) {
            KC_CHECK(
                find_column(columns, "id-column", kc_span_of(options->id_column), &column, error));
            columns->roles[column] = KC_ROLE_NAME;
        }
    }
    KC_CHECK(
        mark_listed(columns, "ignore-columns", options->ignore_columns, KC_ROLE_IGNORED, error));
    return mark_listed(columns, "keep-columns", options->keep_columns, KC_ROLE_KEPT, error);
}

void kc_columns_settle(kc_columns *columns)
{
    for (int32_t i = 0; i < columns->headings.count; i++)
        if (columns->roles[i] == KC_ROLE_KEPT)
            columns->roles[i] = KC_ROLE_VALUE;
}

kc_status kc_columns_from_header(kc_columns *columns, kc_span header, char delimiter,
                                 int64_t labels, const kc_read_options *options, kc_error *error)
{
    kc_cells cells = kc_cells_of(header, delimiter);
    for (kc_cell cell; kc_cells_next(&cells, &cell);) {
        if (columns->headings.count == KC_MAX_COLUMNS)
            return kc_fail(error, "the header has more than the limit of %d columns",
                           KC_MAX_COLUMNS);
        KC_CHECK(kc_cell_append(cell, &columns->headings, error));
    }
    KC_CHECK(KC_ALLOCATE(columns->roles, columns->headings.count, error));
    for (int32_t i = 0; i < columns->headings.count; i++) {
        bool unnamed = !*kc_names_get(&columns->headings, i);
        columns->roles[i] = i == 0        ? KC_ROLE_NAME
                            : i <= labels ? KC_ROLE_LABEL
                            : unnamed     ? KC_ROLE_EMPTY
                                          : KC_ROLE_VALUE;
    }
    columns->style.comma = options->decimal == KC_DECIMAL_COMMA;
    columns->style.grouped = options->decimal != KC_DECIMAL_AUTO;
    KC_CHECK(kc_columns_apply_options(columns, options, error));
    kc_columns_settle(columns);
    return KC_OK;
}

kc_status kc_columns_annotate(const kc_columns *columns, kc_span name, kc_cells cells,
                              int32_t shift, kc_annotations *annotations, kc_error *error)
{
    kc_names texts = {0};
    for (int32_t column = shift; column < columns->headings.count; column++) {
        kc_cell cell;
        kc_cells_next(&cells, &cell);
        if (columns->roles[column] == KC_ROLE_VALUE && kc_cell_append(cell, &texts, error)) {
            kc_names_free(&texts);
            return KC_FAILED;
        }
    }
    return kc_annotations_add(annotations, name, &texts, false, error);
}

void kc_columns_free(kc_columns *columns)
{
    kc_names_free(&columns->headings);
    free(columns->roles);
    *columns = (kc_columns){0};
}
