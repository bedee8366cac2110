#include "analysis/modules/stored.h"

#include "io/text/number.h"
#include "io/text/record.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_COLUMNS = 4 };

/* Gets the cells of the columns that were asked for. */
typedef kc_status row_taker(void *context, const kc_cell *cells, kc_error *error);

static kc_status find_columns(kc_span header, const char *const *headings, int32_t *columns,
                              kc_error *error)
{
    for (int i = 0; headings[i]; i++) {
        kc_cells cells = kc_cells_of(header, '\t');
        kc_cell cell;
        for (columns[i] = 0;
             kc_cells_next(&cells, &cell) && !kc_span_equals(cell.text, headings[i]);)
            columns[i]++;
        if (!cell.text.length)
            return kc_fail(error, "it has no column '%s'; write it again with kincc modules",
                           headings[i]);
    }
    return KC_OK;
}

static kc_status read_rows(const char *path, const char *const *headings, row_taker *take,
                           void *context, kc_error *error)
{
    kc_status status;
    kc_stream *stream = NULL;
    kc_span line;
    int32_t columns[MOST_COLUMNS] = {0};
    KC_TRY(kc_stream_open(&stream, path, error));
    KC_TRY(kc_stream_as_text(&stream, (kc_encoding){0}, error));
    KC_TRY(kc_stream_line(stream, &line, error));
    KC_TRY(find_columns(line.data ? line : kc_span_of(""), headings, columns, error));
    while ((status = kc_stream_line(stream, &line, error)) == KC_OK && line.data) {
        kc_cell cells[MOST_COLUMNS];
        for (int i = 0; headings[i]; i++)
            cells[i] = kc_cells_pick(line, '\t', columns[i]);
        if (!kc_record_is_blank(line, '\t') && take(context, cells, error) != KC_OK) {
            kc_error_prefix(error, "line %" PRId64, kc_stream_line_number(stream));
            KC_TRY(KC_FAILED);
        }
    }
cleanup:
    if (status != KC_OK)
        kc_error_prefix(error, "%s", path);
    kc_stream_close(stream);
    return status;
}

static double number_in(kc_cell cell)
{
    double value;
    return kc_number_parse_double(cell.text, (kc_number_style){0}, &value) == KC_NUMBER_FINITE
               ? value
               : NAN;
}

typedef struct {
    kc_stored_modules *modules;
    const kc_names *genes;
    int32_t *sorted;
    size_t count, capacity;
} member_list;

static kc_status find_gene(const member_list *list, kc_cell cell, int32_t *gene, kc_error *error)
{
    kc_names name = {0};
    KC_CHECK(kc_cell_append(cell, &name, error));
    const char *text = kc_names_get(&name, 0);
    *gene = kc_names_find(list->genes, list->sorted, text);
    if (*gene < 0 && *text == '\'') /* which guards a formula */
        *gene = kc_names_find(list->genes, list->sorted, text + 1);
    kc_names_free(&name);
    return *gene >= 0 ? KC_OK
                      : kc_fail(error,
                                "the folder's network has no gene '%.*s'; write the table again "
                                "with kincc modules",
                                KC_SHOW(cell.text));
}

static kc_status take_member(void *context, const kc_cell *cells, kc_error *error)
{
    member_list *list = context;
    kc_stored_modules *modules = list->modules;
    int64_t module, rank;
    if (kc_span_equals(cells[1].text, "NA"))
        return KC_OK;
    if (!kc_number_parse_count(cells[1].text, &module) || module < 1 || module > KC_MAX_LINES ||
        !kc_number_parse_count(cells[3].text, &rank) || rank > INT32_MAX)
        return kc_fail(error, "its module or hub_rank is not a whole number; write the table again "
                              "with kincc modules");
    kc_stored_member member = {(int32_t)module - 1, (int32_t)rank, 0, number_in(cells[2])};
    KC_CHECK(find_gene(list, cells[0], &member.gene, error));
    KC_CHECK(kc_memory_reserve(&modules->members, &list->capacity, list->count + 1, sizeof member,
                               error));
    modules->members[list->count++] = member;
    modules->count = KC_MAX(modules->count, (int32_t)module);
    return KC_OK;
}

static int compare_members(const void *left, const void *right)
{
    const kc_stored_member *a = left, *b = right;
    return a->module != b->module       ? a->module - b->module
           : a->hub_rank != b->hub_rank ? a->hub_rank - b->hub_rank
                                        : a->gene - b->gene;
}

kc_status kc_stored_modules_read(kc_stored_modules *modules, const char *path,
                                 const kc_names *genes, kc_error *error)
{
    static const char *const headings[] = {"gene", "module", "membership", "hub_rank", NULL};
    kc_status status;
    member_list list = {modules, genes, .count = 0};
    *modules = (kc_stored_modules){0};
    KC_TRY(kc_names_sort(genes, &list.sorted, error));
    KC_TRY(read_rows(path, headings, take_member, &list, error));
    KC_TRY(KC_ALLOCATE(modules->starts, modules->count + 1, error));
    if (list.count > 0)
        qsort(modules->members, list.count, sizeof *modules->members, compare_members);
    for (size_t i = 0; i < list.count; i++)
        modules->starts[modules->members[i].module + 1]++;
    for (int32_t m = 0; m < modules->count; m++)
        modules->starts[m + 1] += modules->starts[m];
cleanup:
    free(list.sorted);
    return status;
}

typedef struct {
    double *next, *end;
} value_list;

static kc_status take_value(void *context, const kc_cell *cells, kc_error *error)
{
    value_list *list = context;
    if (list->next == list->end)
        return kc_fail(error, "there are more rows than modules times samples");
    *list->next++ = number_in(cells[0]);
    return KC_OK;
}

kc_status kc_stored_eigengenes_read(kc_profiles *eigengenes, const char *path, kc_error *error)
{
    size_t count = (size_t)eigengenes->genes * (size_t)eigengenes->samples;
    KC_CHECK(KC_ALLOCATE(eigengenes->values, count, error));
    value_list list = {eigengenes->values, eigengenes->values + count};
    KC_CHECK(read_rows(path, (const char *[]){"eigengene", NULL}, take_value, &list, error));
    return list.next == list.end ? KC_OK : kc_fail(error, "%s: it ends too soon", path);
}

void kc_stored_modules_free(kc_stored_modules *modules)
{
    free(modules->starts);
    free(modules->members);
    *modules = (kc_stored_modules){0};
}
