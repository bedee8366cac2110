#include "analysis/modules/gene_sets.h"

#include "analysis/modules/set_layout.h"
#include "core/log.h"
#include "core/units.h"

#include <ctype.h>
#include <stdio.h>

const char *const kc_gene_set_layout_names[] = {"auto", "gmt", "set-gene", "gene-set", NULL};

enum { MANY_SETS = 20 };

/* The rows that name a known gene, before those of one set are brought together. */
typedef struct {
    kc_names names, descriptions;
    int64_t *entries; /* the row, and later the set, times 2^32, plus the gene */
    size_t count, capacity;
    kc_name_list unknown;
    kc_names headings; /* the first line's cells */
} harvest;

static kc_status add_entry(harvest *self, int32_t gene, kc_error *error)
{
    KC_CHECK(kc_memory_reserve(&self->entries, &self->capacity, self->count + 1,
                               sizeof *self->entries, error));
    self->entries[self->count++] = (int64_t)self->names.count << 32 | gene;
    return KC_OK;
}

static kc_status add_cell(harvest *self, kc_gene_rows *rows, int32_t column, kc_error *error)
{
    kc_span cell = kc_gene_rows_cell(rows, column), rest = cell;
    size_t before = self->count;
    for (kc_gene_match match; (match = kc_gene_rows_next_gene(rows, &rest)).count > 0;)
        for (int32_t i = 0; i < match.count; i++)
            KC_CHECK(add_entry(self, match.places[i], error));
    if (self->count == before && cell.length)
        kc_name_list_add(&self->unknown, cell);
    return KC_OK;
}

/* Its genes are in the columns from `first` to before `end`. */
static kc_status add_set(harvest *self, kc_gene_rows *rows, int32_t first, int32_t end,
                         kc_span name, kc_span description, kc_error *error)
{
    size_t before = self->count;
    for (int32_t column = first; column < end; column++)
        KC_CHECK(add_cell(self, rows, column, error));
    /* Tables of every gene have no set for some. */
    if (name.length == 0 || kc_span_equals(name, "NA") || kc_span_equals(name, "-"))
        self->count = before;
    if (self->count == before)
        return KC_OK;
    KC_CHECK(kc_names_add(&self->names, name.data, name.length, error));
    return kc_names_add(&self->descriptions, description.data, description.length, error);
}

static kc_span take_piece(kc_span *rest)
{
    kc_span piece = {rest->data, strcspn(rest->data, ",;|")};
    *rest = kc_span_after(*rest, KC_MIN(piece.length + 1, rest->length));
    return kc_span_trim(piece);
}

/* As in "GO:0006412,GO:0005840". A set's name may hold commas too, but not between such words. */
static bool lists_accessions(kc_span cell)
{
    if (strcspn(cell.data, ",;|") == cell.length)
        return false;
    while (cell.length > 0) {
        kc_span piece = take_piece(&cell);
        if (piece.length == 0 || memchr(piece.data, ' ', piece.length) ||
            !isalpha((unsigned char)piece.data[0]) ||
            !isdigit((unsigned char)piece.data[piece.length - 1]))
            return false;
    }
    return true;
}

static kc_status add_row(harvest *self, kc_gene_rows *rows, const kc_set_layout *layout,
                         kc_error *error)
{
    kc_span name = kc_gene_rows_cell(rows, layout->set), description = kc_span_of("");
    int32_t end = layout->is_gmt ? rows->cells.count : layout->gene + 1;
    if (layout->is_across) {
        for (int32_t i = 0; i < self->headings.count; i++)
            KC_CHECK(add_set(self, rows, i, i + 1, kc_clean_span(&self->headings, i), description,
                             error));
        return KC_OK;
    }
    if (layout->is_gmt || !lists_accessions(name))
        return add_set(self, rows, layout->gene, end, name,
                       kc_gene_rows_cell(rows, layout->description), error);
    size_t before = self->count;
    do /* an unknown gene is counted once */
        KC_CHECK(add_set(self, rows, layout->gene, end, take_piece(&name), description, error));
    while (name.length > 0 && self->count > before);
    return KC_OK;
}

static int compare_entries(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

/* A set keeps a description only if all its rows agree on it. */
static kc_status name_sets(kc_gene_sets *sets, harvest *self, const int32_t *rows, int32_t *set_of,
                           kc_error *error)
{
    for (int32_t first = 0, end = 0; first < self->names.count; first = end) {
        kc_span name = kc_clean_span(&self->names, rows[first]);
        kc_span description = kc_clean_span(&self->descriptions, rows[first]);
        for (;
             end < self->names.count && kc_span_equals(name, kc_names_get(&self->names, rows[end]));
             end++) {
            set_of[rows[end]] = sets->names.count;
            if (!kc_span_equals(description, kc_names_get(&self->descriptions, rows[end])))
                description.length = 0;
        }
        KC_CHECK(kc_names_add(&sets->names, name.data, name.length, error));
        KC_CHECK(kc_names_add(&sets->descriptions, description.data, description.length, error));
    }
    return KC_OK;
}

static kc_status assemble(kc_gene_sets *sets, harvest *self, kc_error *error)
{
    kc_status status;
    int32_t *rows = NULL, *set_of = NULL;
    int64_t *entries = self->entries, kept = 0;
    KC_TRY(kc_names_sort(&self->names, &rows, error));
    KC_TRY(KC_ALLOCATE(set_of, self->names.count, error));
    KC_TRY(name_sets(sets, self, rows, set_of, error));
    KC_TRY(KC_ALLOCATE(sets->starts, sets->names.count + 1, error));
    KC_TRY(KC_ALLOCATE(sets->genes, self->count, error));
    for (size_t i = 0; i < self->count; i++)
        entries[i] = (int64_t)set_of[entries[i] >> 32] << 32 | (entries[i] & INT32_MAX);
    qsort(entries, self->count, sizeof *entries, compare_entries);
    for (size_t i = 0; i < self->count; i++)
        if (i == 0 || entries[i] != entries[i - 1]) {
            sets->genes[kept++] = (int32_t)(entries[i] & INT32_MAX);
            sets->starts[(entries[i] >> 32) + 1] = kept;
        }
cleanup:
    free(rows);
    free(set_of);
    return status;
}

static void report(const kc_gene_sets *sets, harvest *self, const char *path,
                   const kc_set_layout *layout)
{
    char read_as[64] = "as GMT";
    if (layout->is_across)
        strcpy(read_as, "a set from each column");
    else if (!layout->is_gmt)
        snprintf(read_as, sizeof read_as, "sets from column %d and genes from column %d",
                 layout->set + 1, layout->gene + 1);
    kc_log_info("%s: read %s; sets with genes of the network: %s", kc_stream_name(path), read_as,
                kc_units_count(sets->names.count).text);
    if (self->unknown.count > 0)
        kc_log_info("%s: %s of %s entries name no gene of the network: %s", kc_stream_name(path),
                    kc_units_count(self->unknown.count).text,
                    kc_units_count(self->unknown.count + (int64_t)self->count).text,
                    kc_name_list_text(&self->unknown));
}

kc_status kc_gene_sets_read(kc_gene_sets *sets, const kc_gene_set_file *file, const kc_names *genes,
                            const kc_gene_info *info, kc_error *error)
{
    kc_status status;
    kc_gene_rows rows;
    kc_set_layout layout;
    harvest self = {0};
    *sets = (kc_gene_sets){0};
    KC_TRY(kc_gene_rows_open(&rows, file->path, genes, info, error));
    KC_TRY(kc_set_layout_choose(&layout, &rows, file, error));
    KC_TRY(kc_gene_rows_split(&rows, 0, error));
    KC_TRY(kc_names_copy(&self.headings, &rows.cells, error));
    for (int32_t row = layout.first_line; row < rows.lines.count; row++) {
        KC_TRY(kc_gene_rows_split(&rows, row, error));
        KC_TRY(add_row(&self, &rows, &layout, error));
    }
    if (self.count == 0)
        KC_TRY(kc_fail(error,
                       "no set holds a gene of the network, whose names look like '%s'; give a GMT "
                       "file, or a table of sets and genes, that uses those names, or their "
                       "symbols with --gene-info",
                       kc_names_get(genes, 0)));
    KC_TRY(assemble(sets, &self, error));
    if (sets->names.count >= MANY_SETS && sets->starts[sets->names.count] == sets->names.count)
        KC_TRY(kc_fail(error,
                       "every set has one gene, so names such as '%s' cannot be the sets'; name "
                       "their column with --gene-sets-column",
                       kc_names_get(&sets->names, 0)));
    report(sets, &self, file->path, &layout);
cleanup:
    if (status != KC_OK)
        kc_error_prefix(error, "%s", kc_stream_name(file->path));
    kc_gene_rows_close(&rows);
    kc_names_free(&self.names);
    kc_names_free(&self.headings);
    kc_names_free(&self.descriptions);
    free(self.entries);
    return status;
}

void kc_gene_sets_free(kc_gene_sets *sets)
{
    kc_names_free(&sets->names);
    kc_names_free(&sets->descriptions);
    free(sets->starts);
    free(sets->genes);
    *sets = (kc_gene_sets){0};
}
