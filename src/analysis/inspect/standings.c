#include "analysis/inspect/standings.h"

#include "core/model/balance.h"
#include "core/model/exact.h"
#include "core/parallel.h"
#include "core/select/nearest.h"

enum { TASK_GENES = 1024 };

typedef struct {
    kc_standings *standings;
    kc_device *device;
    const int32_t *gene_of; /* each row of the table */
    int32_t count;
    kc_places places;
} search;

static int compare_partners(const void *a, const void *b)
{
    int32_t x = ((const kc_standing *)a)->partner, y = ((const kc_standing *)b)->partner;
    return (x > y) - (x < y);
}

static kc_status search_genes(void *context, int64_t task, int thread, kc_error *error)
{
    kc_status status;
    const search *self = context;
    size_t wanted = (size_t)self->places.wanted, width = self->standings->width;
    int32_t first = (int32_t)task * TASK_GENES, end = KC_MIN(first + TASK_GENES, self->count);
    size_t count = (size_t)(end - first);
    kc_standing *lists = self->standings->lists + (size_t)first * width;
    kc_partner *best;
    KC_TRY(KC_ALLOCATE(best, count * wanted, error));
    for (int32_t list = 0; list < self->places.lists; list++) {
        KC_TRY(kc_device_find_best(
            self->device, thread, (kc_best_request){first, end, self->places.wanted, list ? -1 : 1},
            best, error));
        for (size_t i = 0; i < count * wanted; i++)
            lists[i / wanted * width + (size_t)list * wanted + i % wanted] =
                best[i].size ? (kc_standing){self->gene_of[best[i].gene], (int32_t)(i % wanted) + 1,
                                             best[i].r}
                             : (kc_standing){.partner = -1};
    }
    for (size_t i = 0; i < count; i++)
        qsort(lists + i * width, width, sizeof *lists, compare_partners);
cleanup:
    free(best);
    return status;
}

static kc_status make_table(kc_standings *standings, kc_network_reader *reader,
                            const int32_t *gene_of, int threads, kc_error *error)
{
    kc_status status;
    const kc_network_info *info = kc_network_reader_info(reader);
    kc_matrix matrix = {0}, balanced = {0};
    kc_params params = kc_balance_params();
    KC_TRY(kc_network_reader_submatrix(reader, gene_of, info->genes.count, &matrix, error));
    KC_TRY(kc_balance(&balanced, &matrix, &info->params, threads, error));
    KC_TRY(kc_gene_table_create(&standings->table, &balanced, &params, KC_GENE_TABLE_FOR_BEST,
                                threads, error));
cleanup:
    free(balanced.values);
    kc_matrix_free(&matrix);
    return status;
}

kc_status kc_standings_find(kc_standings *standings, kc_network_reader *reader,
                            const int32_t *genes, int32_t count, int32_t depth,
                            const kc_device_info *device, int threads, kc_error *error)
{
    kc_status status;
    const kc_network_info *info = kc_network_reader_info(reader);
    int32_t all = info->genes.count, *gene_of = NULL;
    kc_device_plan plan;
    search self = {standings, .count = genes ? count : all,
                   .places = kc_nearest_places(
                       (kc_selection){.top_k = depth, .sign = info->selection.sign}, all)};
    *standings = (kc_standings){.width = (size_t)self.places.lists * (size_t)self.places.wanted};
    KC_TRY(KC_ALLOCATE(gene_of, all, error));
    KC_TRY(KC_ALLOCATE(standings->rows, all, error));
    KC_TRY(KC_ALLOCATE(standings->lists, (size_t)self.count * standings->width, error));
    int32_t next = 0;
    for (; genes && next < count; next++)
        standings->rows[gene_of[next] = genes[next]] = -1;
    for (int32_t gene = 0; gene < all; gene++)
        if (standings->rows[gene] == 0)
            gene_of[next++] = gene;
    for (int32_t row = 0; row < all; row++)
        standings->rows[gene_of[row]] = row;
    self.gene_of = gene_of;
    KC_TRY(make_table(standings, reader, gene_of, threads, error));
    KC_TRY(kc_device_open(&self.device, device, error));
    KC_TRY(kc_device_load(self.device, standings->table, &(kc_device_options){.threads = threads},
                          &plan, error));
    KC_TRY(kc_parallel_for(plan.slots, KC_DIVIDE_UP(self.count, TASK_GENES), search_genes, &self,
                           error));
cleanup:
    kc_device_close(self.device);
    free(gene_of);
    return status;
}

kc_standing kc_standings_get(const kc_standings *standings, int32_t gene, int32_t partner)
{
    kc_standing none = {.partner = partner};
    const kc_standing *found =
        bsearch(&none, standings->lists + (size_t)standings->rows[gene] * standings->width,
                standings->width, sizeof none, compare_partners);
    return found ? *found : none;
}

kc_standing kc_standings_of_pair(const kc_standings *standings, kc_pair pair)
{
    kc_standing a = kc_standings_get(standings, pair.source, pair.target),
                b = kc_standings_get(standings, pair.target, pair.source);
    return a.place > 0 && (b.place == 0 || a.place < b.place) ? a : b;
}

double kc_standings_score(const kc_standings *standings, kc_pair pair)
{
    return kc_exact_r(standings->table,
                      (kc_pair){standings->rows[pair.source], standings->rows[pair.target]}, NULL);
}

void kc_standings_free(kc_standings *standings)
{
    free(standings->rows);
    free(standings->lists);
    free(standings->table);
    *standings = (kc_standings){0};
}
