/* The roles of a text matrix's columns, as options and fixed formats give them. */
#include "io/matrix/rows.h"

#include "io/text/head.h"

#include <fnmatch.h>
#include <stdio.h>

/* By heading, or else by number from 1; -1 if there is none. */
static int32_t find_column(const kc_columns *columns, kc_span wanted)
{
    int64_t number;
    for (int32_t i = 0; i < columns->headings.count; i++)
        if (kc_span_equals(wanted, kc_names_get(&columns->headings, i)) && wanted.length)
            return i;
    return kc_number_parse_count(wanted, &number) && number <= columns->headings.count
               ? (int32_t)number - 1
               : -1;
}

static kc_status fail_unknown(const kc_columns *columns, const char *flag, kc_span wanted,
                              kc_error *error)
{
    kc_name_list known = {0};
    for (int32_t i = 0; i < columns->headings.count; i++)
        if (*kc_names_get(&columns->headings, i))
            kc_name_list_add(&known, kc_clean_span(&columns->headings, i));
    return kc_fail_usage(error, "--%s: there is no column '%.*s'; the %d columns include %s", flag,
                         KC_SHOW(wanted), columns->headings.count, kc_name_list_text(&known));
}

/* FIRST-LAST or FIRST:LAST; with no LAST, to the end. */
static bool find_range(const kc_columns *columns, kc_span item, int32_t *first, int32_t *last)
{
    for (size_t at = 1; at < item.length; at++) {
        if (item.data[at] != '-' && item.data[at] != ':')
            continue;
        *first = find_column(columns, (kc_span){item.data, at});
        *last = at + 1 == item.length ? columns->headings.count - 1
                                      : find_column(columns, kc_span_after(item, at + 1));
        if (*first >= 0 && *last >= *first)
            return true;
    }
    return false;
}

static kc_status mark_item(kc_columns *columns, const char *flag, kc_span item, kc_role role,
                           kc_error *error)
{
    char pattern[KC_MAX_NAME_BYTES];
    int32_t first = find_column(columns, item), last = first, marked = 0;
    bool is_single = first >= 0,
         is_pattern = !is_single && !find_range(columns, item, &first, &last);
    snprintf(pattern, sizeof pattern, "%.*s", (int)KC_MIN(item.length, sizeof pattern - 1),
             item.data);
    for (int32_t i = is_pattern ? 0 : first; i < (is_pattern ? columns->headings.count : last + 1);
         i++) {
        const char *heading = kc_names_get(&columns->headings, i);
        if (is_pattern && fnmatch(pattern, heading, 0) != 0)
            continue;
        marked++;
        if (is_single && columns->roles[i] == KC_ROLE_NAME)
            return kc_fail_usage(error,
                                 "--%s: '%s' holds the names; choose another column for them with "
                                 "--id-column",
                                 flag, heading);
        if (is_single && columns->roles[i] == KC_ROLE_IGNORED && role == KC_ROLE_KEPT)
            return kc_fail_usage(error, "'%s' is in both --ignore-columns and --%s", heading, flag);
        if (columns->roles[i] != KC_ROLE_NAME && columns->roles[i] != KC_ROLE_IGNORED)
            columns->roles[i] = role;
    }
    return marked ? KC_OK : fail_unknown(columns, flag, item, error);
}

static kc_status mark_listed(kc_columns *columns, const char *flag, const char *list, kc_role role,
                             kc_error *error)
{
    if (!list)
        return KC_OK;
    kc_cells listed = kc_cells_of(kc_span_of(list), ',');
    for (kc_cell cell; kc_cells_next(&listed, &cell);)
        KC_CHECK(mark_item(columns, flag, cell.text, role, error));
    return KC_OK;
}

kc_status kc_columns_apply_options(kc_columns *columns, const kc_read_options *options,
                                   kc_error *error)
{
    if (options->id_column) {
        for (int32_t i = 0; i < columns->headings.count; i++)
            if (columns->roles[i] == KC_ROLE_NAME)
                columns->roles[i] = KC_ROLE_LABEL;
        if (strcmp(options->id_column, "none") != 0) {
            int32_t column = find_column(columns, kc_span_of(options->id_column));
            if (column < 0)
                return fail_unknown(columns, "id-column", kc_span_of(options->id_column), error);
            columns->roles[column] = KC_ROLE_NAME;
        }
    }
    KC_CHECK(
        mark_listed(columns, "ignore-columns", options->ignore_columns, KC_ROLE_IGNORED, error));
    KC_CHECK(mark_listed(columns, "columns", options->columns, KC_ROLE_KEPT, error));
    return mark_listed(columns, "keep-columns", options->keep_columns, KC_ROLE_KEPT, error);
}

void kc_columns_drop_unchosen(kc_columns *columns, const kc_read_options *options)
{
    for (int32_t i = 0; options->columns && i < columns->headings.count; i++)
        if (columns->roles[i] == KC_ROLE_VALUE)
            columns->roles[i] = KC_ROLE_IGNORED;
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
    kc_columns_drop_unchosen(columns, options);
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
    free(columns->notes);
    *columns = (kc_columns){0};
}
