/* A cell's value is the least-squares fit of the module's memberships to its genes' standardised
 * logs. So it is in standard deviations, as that of a pool would be. */
#include "analysis/modules/cell_eigengenes.h"

#include "analysis/prepare/single_cells.h"
#include "core/stats/elementary.h"
#include "io/matrix/samples.h"

#include <math.h>

enum { MOST_MEASURED = 30000 };

typedef struct {
    int32_t module; /* from 1; 0 for none */
    double weight, sum, squares;
} gene_part;

typedef struct {
    const kc_dataset *cells;
    bool has_counts;
    int32_t modules, measured;
    double depth; /* the mean */
    gene_part *genes;
    double *origins; /* each module's value in a cell of zeros */
    kc_table_cell *row;
    kc_table *table;
} printer;

static double total_of(const kc_sparse_entry *entries, int32_t count)
{
    double total = 0;
    for (int32_t i = 0; i < count; i++)
        total += entries[i].value;
    return total;
}

static kc_status add_depth(void *context, int32_t cell, kc_sparse_entry *entries, int32_t count,
                           kc_error *error)
{
    (void)cell, (void)error;
    printer *self = context;
    self->depth += (total_of(entries, count) - self->depth) / ++self->measured;
    return KC_OK;
}

static void take_logs(const printer *self, kc_sparse_entry *entries, int32_t count)
{
    double scale = self->depth / total_of(entries, count);
    float of_one = (float)kc_stats_log1p(scale);
    for (int32_t i = 0; self->has_counts && i < count; i++)
        if (self->genes[entries[i].gene].module)
            entries[i].value =
                entries[i].value == 1 ? of_one : (float)kc_stats_log1p(entries[i].value * scale);
}

static kc_status add_moments(void *context, int32_t cell, kc_sparse_entry *entries, int32_t count,
                             kc_error *error)
{
    (void)cell, (void)error;
    const printer *self = context;
    take_logs(self, entries, count);
    for (int32_t i = 0; i < count; i++) {
        self->genes[entries[i].gene].sum += entries[i].value;
        self->genes[entries[i].gene].squares += (double)entries[i].value * entries[i].value;
    }
    return KC_OK;
}

static gene_part *part_of(const printer *self, const kc_modules *modules, const int32_t *by_name,
                          const kc_member *member)
{
    return &self->genes[kc_names_find(&self->cells->matrix.genes, by_name,
                                      kc_modules_gene(modules, member->vertex))];
}

static void weigh_genes(printer *self, const kc_modules *modules, const int32_t *by_name)
{
    for (int32_t m = 0; m < modules->count; m++) {
        const kc_member *first = modules->items[m].members, *end = first + modules->items[m].size;
        double squares = 0;
        for (const kc_member *member = first; member < end; member++)
            squares += isnan(member->membership) ? 0 : member->membership * member->membership;
        for (const kc_member *member = first; member < end; member++) {
            gene_part *gene = part_of(self, modules, by_name, member);
            double mean = gene->sum / self->measured;
            double variance = gene->squares / self->measured - mean * mean;
            if (variance > 0 && !isnan(member->membership))
                gene->weight = member->membership / (squares * sqrt(variance));
            self->origins[m] -= gene->weight * mean;
        }
    }
}

static kc_status print_cell(void *context, int32_t cell, kc_sparse_entry *entries, int32_t count,
                            kc_error *error)
{
    (void)error;
    const printer *self = context;
    kc_table_cell *row = self->row;
    row[0] = KC_CELL_TEXT(kc_names_get(&self->cells->matrix.samples, cell));
    row[1] = KC_CELL_TEXT(kc_annotation_text(self->cells->annotations.columns, cell));
    for (int32_t m = 0; m < self->modules; m++)
        row[2 + m] = KC_CELL_PRINTF("%.3f", self->origins[m]);
    take_logs(self, entries, count);
    for (int32_t i = 0; i < count; i++) {
        const gene_part *gene = &self->genes[entries[i].gene];
        if (gene->module)
            row[1 + gene->module].real += gene->weight * entries[i].value;
    }
    kc_table_row(self->table, row, 2 + (size_t)self->modules);
    return KC_OK;
}

kc_status kc_cell_eigengenes_print(const kc_modules *modules, const kc_dataset *cells,
                                   kc_table *table, kc_error *error)
{
    kc_status status;
    kc_single_cells found;
    printer self = {cells, .modules = modules->count, .table = table};
    int32_t *by_name = NULL;
    KC_TRY(kc_single_cells_examine(&found, cells, error));
    self.has_counts = found.counts == KC_COUNTS_PLAIN;
    KC_TRY(kc_names_sort(&cells->matrix.genes, &by_name, error));
    KC_TRY(KC_ALLOCATE(self.genes, cells->matrix.genes.count, error));
    KC_TRY(KC_ALLOCATE(self.origins, modules->count, error));
    KC_TRY(KC_ALLOCATE(self.row, 2 + modules->count, error));
    for (int64_t i = 0; i < modules->member_count; i++)
        part_of(&self, modules, by_name, &modules->members[i])->module =
            modules->members[i].module + 1;
    KC_TRY(kc_dataset_visit_some(cells, MOST_MEASURED, add_depth, &self, error));
    KC_TRY(kc_dataset_visit_some(cells, MOST_MEASURED, add_moments, &self, error));
    weigh_genes(&self, modules, by_name);
    for (int32_t m = 0; m < modules->count; m++) {
        char heading[32];
        snprintf(heading, sizeof heading, "\tmodule_%d", m + 1);
        kc_table_put(table, heading);
    }
    kc_table_put(table, "\n");
    KC_TRY(kc_dataset_visit(cells, NULL, print_cell, &self, error));
cleanup:
    free(by_name);
    free(self.genes);
    free(self.origins);
    free(self.row);
    return status;
}
