#include "analysis/export/columns.h"

#include "analysis/conditions/cond_test.h"
#include "analysis/threshold/fdr.h"
#include "core/stats/elementary.h"
#include "io/text/print_number.h"

#include <string.h>

typedef struct {
    kc_test_field field;
    bool is_power;
    const char *heading, *ending; /* with a line for each test; and after the test's name */
} field_column;

/* KINC's come first. */
enum { KINC_FIELDS = 2 };
static const field_column fields[] = {
    {KC_TEST_LOG10_P, true, "p_value", "_pVal"},
    {KC_TEST_R_SQUARED, false, "r_squared", "_RSqr"},
    {KC_TEST_LOG10_Q, true, "q_value", "_qVal"},
    {KC_TEST_EFFECT, false, "effect", "_Effect"},
    {KC_TEST_LOG10_P, false, "log10_p", "_log10P"},
    {KC_TEST_RANK, false, "rank", "_Rank"},
};

static kc_status add_cell(kc_export_columns *columns, int32_t column, bool is_power,
                          kc_error *error)
{
    KC_CHECK(kc_memory_reserve(&columns->cells, &columns->capacity, columns->cell_count + 1,
                               sizeof *columns->cells, error));
    columns->cells[columns->cell_count++] = (kc_export_cell){column, is_power};
    if (column >= 0)
        columns->is_read[column] = true;
    return KC_OK;
}

/* Every brief export has these, in this order, whether or not the network does. */
static const struct {
    const char *name, *heading;
} usual[] = {{KC_FDR_COLUMN, KC_FDR_COLUMN}, {KC_SCORE_COLUMN, "Score"}, {KC_RANK_COLUMN, "Rank"}};

static const char *heading_of(const char *name)
{
    for (size_t i = 0; i < KC_COUNT_OF(usual); i++)
        if (strcmp(name, usual[i].name) == 0)
            return usual[i].heading;
    return name;
}

/* Marks those that it takes. */
static kc_status add_brief_columns(kc_export_columns *columns, const kc_names *extras,
                                   bool *is_taken, kc_error *error)
{
    size_t length = 0;
    for (size_t i = 0; i < KC_COUNT_OF(usual); i++) {
        int32_t column = extras->count - 1;
        while (column >= 0 && strcmp(kc_names_get(extras, column), usual[i].name) != 0)
            column--;
        if (column >= 0)
            is_taken[column] = true;
        KC_CHECK(kc_names_printf(&columns->headings, error, "%s", usual[i].heading));
        KC_CHECK(add_cell(columns, column, false, error));
    }
    for (int32_t t = 0; t < columns->catalogue.count; t++) {
        columns->is_read[columns->catalogue.tests[t].columns[KC_TEST_LOG10_Q]] = true;
        length += strlen(columns->catalogue.tests[t].name) + 1;
    }
    columns->room = 3 * kc_escape_room(length + KC_EXPORT_CELL_ROOM);
    KC_CHECK(kc_names_printf(&columns->headings, error, KC_CONDITIONS_HEADING));
    return add_cell(columns, KC_CELL_OF_CONDITIONS, false, error);
}

/* A test's q_value is not the edge's own, which then gets a longer name. */
static kc_status add_others(kc_export_columns *columns, const kc_names *extras, const bool *of_test,
                            bool with_headings, kc_error *error)
{
    for (int32_t column = 0; column < extras->count; column++) {
        const char *name = heading_of(kc_names_get(extras, column));
        bool is_taken = false;
        if (of_test[column])
            continue;
        for (size_t f = 0; columns->test_names.count > 0 && f < KC_COUNT_OF(fields); f++)
            is_taken |= strcmp(name, fields[f].heading) == 0;
        if (with_headings)
            KC_CHECK(
                kc_names_printf(&columns->headings, error, "%s%s", is_taken ? "edge_" : "", name));
        KC_CHECK(add_cell(columns, column, false, error));
    }
    return KC_OK;
}

static kc_status add_wide_fields(kc_export_columns *columns, const kc_catalogue *catalogue,
                                 size_t begin, size_t end, kc_error *error)
{
    for (int32_t t = 0; t < catalogue->count; t++)
        for (size_t f = begin; f < end; f++) {
            int32_t column = catalogue->tests[t].columns[fields[f].field];
            if (column < 0)
                continue;
            KC_CHECK(kc_names_printf(&columns->headings, error, "%s%s", catalogue->tests[t].name,
                                     fields[f].ending));
            KC_CHECK(add_cell(columns, column, fields[f].is_power, error));
        }
    return KC_OK;
}

static kc_status add_test_line(kc_export_columns *columns, const kc_catalogue *catalogue,
                               int32_t test, bool guard, kc_error *error)
{
    kc_bytes name = {0};
    kc_status status =
        kc_escape_append(&name, catalogue->tests[test].name, columns->style->escape, guard, error);
    if (status == KC_OK)
        status = kc_names_add(&columns->test_names, (const char *)name.data, name.length, error);
    columns->room = KC_MAX(columns->room, name.length);
    kc_bytes_free(&name);
    KC_CHECK(status);
    if (test == 0)
        KC_CHECK(kc_names_printf(&columns->headings, error, "Test_Name"));
    for (size_t f = 0; f < KC_COUNT_OF(fields); f++) {
        if (fields[f].field == KC_TEST_RANK && catalogue->tests[0].columns[KC_TEST_RANK] < 0)
            continue;
        if (test == 0)
            KC_CHECK(kc_names_printf(&columns->headings, error, "%s", fields[f].heading));
        KC_CHECK(add_cell(columns, catalogue->tests[test].columns[fields[f].field],
                          fields[f].is_power, error));
    }
    return KC_OK;
}

kc_status kc_export_columns_plan(kc_export_columns *columns, const kc_export_style *style,
                                 const kc_names *extras, bool guard_formulas, kc_error *error)
{
    kc_status status;
    const kc_catalogue *catalogue = &columns->catalogue;
    bool *of_test = NULL;
    *columns = (kc_export_columns){.style = style, .lines = 1, .guards_formulas = guard_formulas};
    if (!style->line_end || (extras->count == 0 && !style->is_brief))
        return KC_OK;
    KC_TRY(kc_catalogue_read(&columns->catalogue, extras, error));
    KC_TRY(KC_ALLOCATE(of_test, extras->count + 1, error));
    KC_TRY(KC_ALLOCATE(columns->is_read, extras->count + 1, error));
    kc_catalogue_mark_columns(catalogue, of_test);
    if (style->by_test && catalogue->count > 0) {
        columns->lines = catalogue->count;
        for (int32_t t = 0; t < catalogue->count; t++) {
            KC_TRY(add_test_line(columns, catalogue, t, guard_formulas, error));
            if (!style->is_brief)
                KC_TRY(add_others(columns, extras, of_test, t == 0, error));
        }
    } else if (style->is_brief) {
        KC_TRY(add_brief_columns(columns, extras, of_test, error));
        KC_TRY(add_others(columns, extras, of_test, true, error));
    } else {
        KC_TRY(add_wide_fields(columns, catalogue, 0, KINC_FIELDS, error));
        KC_TRY(add_wide_fields(columns, catalogue, KINC_FIELDS, KC_COUNT_OF(fields), error));
        KC_TRY(add_others(columns, extras, of_test, true, error));
    }
    columns->room += (size_t)columns->headings.count * (KC_EXPORT_CELL_ROOM + KC_NUMBERS_ROOM);
cleanup:
    free(of_test);
    return status;
}

/* The names of the tests that the edge passes. They are joined, and then escaped, further on in the
 * line's room. */
static char *put_conditions(char *end, const kc_export_columns *columns, int32_t number,
                            const double *values, size_t stride)
{
    size_t third = (columns->room -
                    (size_t)columns->headings.count * (KC_EXPORT_CELL_ROOM + KC_NUMBERS_ROOM)) /
                   3;
    char *joined = end + third, *escaped = joined + third, *next = joined;
    double level = columns->catalogue.count ? kc_stats_log(KC_COND_TEST_LEVEL) / KC_STATS_LN_10 : 0;
    for (const kc_test *test = columns->catalogue.tests;
         test < columns->catalogue.tests + columns->catalogue.count; test++)
        if (values[(size_t)test->columns[KC_TEST_LOG10_Q] * stride] <= level)
            next = stpcpy(stpcpy(next, next > joined ? ";" : ""), test->name);
    char *stop = next > joined ? kc_escape_put(escaped, joined, columns->style->escape,
                                               columns->guards_formulas)
                               : escaped;
    return kc_export_add_cell(end, columns->style, number, escaped, (size_t)(stop - escaped));
}

char *kc_export_columns_put(char *end, const kc_export_columns *columns, int32_t line,
                            const double *values, size_t stride)
{
    const kc_export_style *style = columns->style;
    size_t count = columns->cell_count / (size_t)columns->lines;
    int32_t number = 0;
    if (columns->test_names.count > 0) {
        const char *name = kc_names_get(&columns->test_names, line);
        end = kc_export_add_cell(end, style, number++, name, strlen(name));
    }
    for (size_t i = 0; i < count; i++, number++) {
        const kc_export_cell *cell = &columns->cells[(size_t)line * count + i];
        if (cell->column == KC_CELL_OF_CONDITIONS) {
            end = put_conditions(end, columns, number, values, stride);
            continue;
        }
        double value = cell->column < 0 ? NAN : values[(size_t)cell->column * stride];
        char text[KC_NUMBERS_ROOM], *stop = text;
        /* A reader of GraphML may refuse what a double cannot hold in full. */
        if (style->escape == KC_ESCAPE_XML &&
            (cell->is_power ? value < -307.65 : fabs(value) < 2.3e-308))
            value = cell->is_power ? -INFINITY : 0;
        if (!isnan(value) || !style->leaves_blanks)
            stop = cell->is_power ? kc_numbers_power(text, value) : kc_numbers_real(text, value);
        end = kc_export_add_cell(end, style, number, text, (size_t)(stop - text));
    }
    return end;
}

void kc_export_columns_free(kc_export_columns *columns)
{
    kc_names_free(&columns->headings);
    kc_names_free(&columns->test_names);
    kc_catalogue_free(&columns->catalogue);
    free(columns->is_read);
    free(columns->cells);
    *columns = (kc_export_columns){0};
}
