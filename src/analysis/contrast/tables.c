#include "analysis/contrast/tables.h"

#include "analysis/contrast/difference.h"
#include "core/stats/elementary.h"
#include "io/text/blocks.h"
#include "io/text/table.h"

#include <pthread.h>

/* Sums are taken in whole units of this, so that their order cannot show. */
#define REWIRING_UNIT 0x1p-32

typedef struct {
    const kc_contrast_comparison *comparison;
    double most_log_q;
    const kc_names *genes;
    const kc_gene_info *gene_info;
    const char *label; /* if it is compared with the rest */
    bool is_first, has_no_p;
    pthread_mutex_t *lock; /* for the rest */
    kc_contrast_outcome *outcome;
    int64_t *rewiring;
} writer;

static kc_table_cell symbol_of(const writer *self, int32_t gene)
{
    return KC_CELL_TEXT(
        kc_gene_info_cell(self->gene_info, KC_GENE_SYMBOL, kc_names_get(self->genes, gene)));
}

static void put_link(kc_table *table, const writer *self, const kc_contrast_link *link,
                     double log_q)
{
    double log10_p = self->has_no_p ? NAN : link->log_p / KC_STATS_LN_10;
    log_q = self->has_no_p ? NAN : log_q;
    KC_TABLE_ROW(
        table, KC_CELL_TEXT(kc_names_get(self->genes, link->pair.source)),
        KC_CELL_TEXT(kc_names_get(self->genes, link->pair.target)), KC_CELL_REAL(link->r[0]),
        KC_CELL_COUNT(link->sizes[0]), KC_CELL_REAL(link->r[1]), KC_CELL_COUNT(link->sizes[1]),
        KC_CELL_REAL((double)link->r[1] - link->r[0]), KC_CELL_POWER(log10_p),
        KC_CELL_POWER(log_q / KC_STATS_LN_10), KC_CELL_REAL(log10_p),
        KC_CELL_TEXT(kc_link_change_names[kc_difference_classify(link)]), KC_CELL_TEXT(self->label),
        symbol_of(self, link->pair.source), symbol_of(self, link->pair.target));
}

static void put_headings(const writer *self, kc_table *table, const char *first, const char *last)
{
    if (!self->is_first)
        return;
    kc_table_put(table, first);
    kc_table_put(table, self->label ? "\tlabel" : "");
    kc_table_put(table, last);
}

static bool is_better(const kc_contrast_link *a, const kc_contrast_link *b)
{
    if (a->log_p != b->log_p)
        return a->log_p < b->log_p;
    return kc_pair_number(a->pair.source, a->pair.target) <
           kc_pair_number(b->pair.source, b->pair.target);
}

static void offer(kc_contrast_outcome *outcome, const kc_contrast_link *link)
{
    int place = outcome->best_count;
    outcome->best_count += place < KC_CONTRAST_BEST;
    for (; place > 0 && is_better(link, &outcome->best[place - 1]); place--)
        if (place < KC_CONTRAST_BEST)
            outcome->best[place] = outcome->best[place - 1];
    if (place < KC_CONTRAST_BEST)
        outcome->best[place] = *link;
}

static int bin_of(float r)
{
    return KC_MIN(KC_CONTRAST_BINS - 1, (int)((r + 1.0) / 2 * KC_CONTRAST_BINS));
}

static void tally(const writer *self, const kc_contrast_link *links, size_t count)
{
    kc_contrast_outcome *outcome = self->outcome;
    pthread_mutex_lock(self->lock);
    for (const kc_contrast_link *link = links; link < links + count; link++) {
        kc_link_change change = kc_difference_classify(link);
        int32_t genes[] = {link->pair.source, link->pair.target};
        for (int i = 0; i < 2; i++) {
            outcome->ranking[genes[i]].changes[change]++;
            self->rewiring[genes[i]] +=
                (int64_t)(fabs((double)link->r[1] - link->r[0]) / REWIRING_UNIT);
        }
        outcome->changes[change]++;
        outcome->bins[bin_of(link->r[0])][bin_of(link->r[1])] |= 1 << change;
        offer(outcome, link);
    }
    pthread_mutex_unlock(self->lock);
}

static kc_status print_block(const void *context, int64_t number, kc_bytes *text, kc_error *error)
{
    kc_status status;
    const writer *self = context;
    const kc_contrast_block *block = &self->comparison->blocks[number];
    size_t count = (size_t)block->count, kept = 0;
    kc_contrast_link *links = NULL;
    double *log_q = NULL;
    kc_table table = {.text = text, .error = error};
    KC_TRY(KC_ALLOCATE(links, count, error));
    KC_TRY(KC_ALLOCATE(log_q, count, error));
    KC_TRY(kc_scratch_read(&self->comparison->spool, block->offset, links, count * sizeof *links,
                           error));
    for (size_t i = 0; i < count; i++)
        log_q[i] = links[i].log_p;
    KC_TRY(kc_qvalues_look_up(self->comparison->family, log_q, count, 1, log_q, error));
    for (size_t i = 0; i < count; i++) {
        if (log_q[i] > self->most_log_q)
            continue;
        put_link(&table, self, &links[i], log_q[i]);
        links[kept++] = links[i];
    }
    tally(self, links, kept);
    status = table.status;
cleanup:
    free(links);
    free(log_q);
    return status;
}

static kc_status write_links(const writer *self, kc_bytes *text, kc_output *output, int threads,
                             kc_error *error)
{
    kc_table table = {.text = text, .error = error};
    put_headings(
        self, &table,
        "gene_1\tgene_2\tr_a\tn_a\tr_b\tn_b\tdifference\tp_value\tq_value\tlog10_p\tchange",
        kc_gene_info_has(self->gene_info, KC_GENE_SYMBOL) ? "\tsymbol_1\tsymbol_2\n" : "\n");
    KC_CHECK(table.status);
    KC_CHECK(kc_blocks_put(text, output, error));
    KC_CHECK(kc_blocks_write(print_block, self, self->comparison->block_count,
                             kc_blocks_gzip_level(output), threads, output, error));
    return kc_output_flush(output, error);
}

static int compare_genes(const void *left, const void *right)
{
    const kc_rewired_gene *a = left, *b = right;
    return a->rewiring != b->rewiring ? (a->rewiring > b->rewiring ? -1 : 1) : a->gene - b->gene;
}

static void rank_genes(const writer *self)
{
    kc_rewired_gene *ranking = self->outcome->ranking;
    for (int32_t gene = 0; gene < self->genes->count; gene++) {
        ranking[gene].gene = gene;
        ranking[gene].rewiring = (double)self->rewiring[gene] * REWIRING_UNIT;
    }
    qsort(ranking, (size_t)self->genes->count, sizeof *ranking, compare_genes);
}

static kc_status write_genes(const writer *self, kc_bytes *text, kc_output *output, kc_error *error)
{
    const kc_rewired_gene *ranking = self->outcome->ranking;
    kc_table table = {.text = text, .error = error};
    put_headings(self, &table, "gene\trank\trewiring\tchanged\tgained\tlost\treversed",
                 kc_gene_info_headings(self->gene_info));
    for (int32_t i = 0, rank = 1; i < self->genes->count; i++) {
        const int64_t *changes = ranking[i].changes;
        const char *gene = kc_names_get(self->genes, ranking[i].gene);
        rank = i > 0 && ranking[i].rewiring < ranking[i - 1].rewiring ? i + 1 : rank;
        KC_TABLE_ROW(&table, KC_CELL_TEXT(gene), KC_CELL_COUNT(rank),
                     KC_CELL_REAL(ranking[i].rewiring),
                     KC_CELL_COUNT(changes[0] + changes[1] + changes[2]), KC_CELL_COUNT(changes[0]),
                     KC_CELL_COUNT(changes[1]), KC_CELL_COUNT(changes[2]),
                     KC_CELL_TEXT(self->label), KC_GENE_INFO_CELLS(self->gene_info, gene));
    }
    KC_CHECK(table.status);
    KC_CHECK(kc_blocks_put(text, output, error));
    return kc_output_flush(output, error);
}

kc_status kc_contrast_write(const kc_contrast_comparison *comparison, const kc_contrast_data *data,
                            const kc_groups *groups, const kc_contrast_options *options,
                            int threads, kc_contrast_outcome *outcome, kc_error *error)
{
    kc_status status;
    int32_t genes = outcome->groups[0].genes.count;
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    kc_bytes text = {0};
    writer self = {.comparison = comparison,
                   .most_log_q = kc_stats_log(options->max_q),
                   .genes = &outcome->groups[0].genes,
                   .gene_info = data->gene_info,
                   .label =
                       kc_contrast_plan_takes_rest(data->plan) ? kc_groups_label(groups, 1) : NULL,
                   .is_first = groups == data->plan->items,
                   .has_no_p = data->lacks_donors,
                   .lock = &lock,
                   .outcome = outcome};
    KC_TRY(KC_ALLOCATE(self.rewiring, genes, error));
    KC_TRY(KC_ALLOCATE(outcome->ranking, genes, error));
    KC_TRY(write_links(&self, &text, data->pairs, threads, error));
    rank_genes(&self);
    if (data->genes)
        KC_TRY(write_genes(&self, &text, data->genes, error));
cleanup:
    kc_bytes_free(&text);
    free(self.rewiring);
    return status;
}
