#include "analysis/contrast/tables.h"

#include "analysis/contrast/difference.h"
#include "analysis/export/sink.h"
#include "core/parallel.h"
#include "core/stats/elementary.h"
#include "io/text/digits.h"
#include "io/text/escape.h"
#include "io/text/print_number.h"

/* Sums are taken in whole units of this, so that their order cannot show. */
#define REWIRING_UNIT 0x1p-32

enum { LINE_ROOM = 12 * KC_NUMBERS_ROOM };

typedef struct {
    kc_contrast_link *links;
    double *log_q;
    size_t capacity, q_capacity;
    kc_sink_piece piece;
    char own_cache_line[64];
} thread_space;

typedef struct {
    const kc_contrast_comparison *comparison;
    double most_log_q;
    kc_names names; /* the genes', escaped */
    size_t line_room;
    kc_sink sink;
    thread_space *spaces;
    pthread_mutex_t lock; /* for the rest */
    kc_contrast_outcome *outcome;
    int64_t *rewiring;
} writer;

static kc_status escape_names(writer *self, kc_error *error)
{
    kc_status status = KC_OK;
    const kc_names *genes = &self->outcome->groups[0].genes;
    kc_bytes name = {0};
    for (int32_t gene = 0; gene < genes->count; gene++, name.length = 0) {
        KC_TRY(kc_escape_append(&name, kc_names_get(genes, gene), KC_ESCAPE_TSV, true, error));
        KC_TRY(kc_names_add(&self->names, (const char *)name.data, name.length, error));
        self->line_room = KC_MAX(self->line_room, LINE_ROOM + 2 * name.length);
    }
cleanup:
    kc_bytes_free(&name);
    return status;
}

static char *tab(char *out)
{
    *out = '\t';
    return out + 1;
}

static char *put_link(char *out, const writer *self, const kc_contrast_link *link, double log_q)
{
    out = tab(stpcpy(out, kc_names_get(&self->names, link->pair.source)));
    out = tab(stpcpy(out, kc_names_get(&self->names, link->pair.target)));
    for (int group = 0; group < 2; group++) {
        out = tab(kc_numbers_real(out, link->r[group]));
        out = tab(kc_digits_count(out, (uint64_t)link->sizes[group]));
    }
    out = tab(kc_numbers_real(out, (double)link->r[1] - link->r[0]));
    out = tab(kc_numbers_power(out, link->log_p / KC_STATS_LN_10));
    out = tab(kc_numbers_power(out, log_q / KC_STATS_LN_10));
    out = tab(kc_numbers_real(out, link->log_p / KC_STATS_LN_10));
    return stpcpy(stpcpy(out, kc_link_change_names[kc_difference_classify(link)]), "\n");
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

static void tally(writer *self, const kc_contrast_link *links, size_t count)
{
    kc_contrast_outcome *outcome = self->outcome;
    pthread_mutex_lock(&self->lock);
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
    pthread_mutex_unlock(&self->lock);
}

static kc_status print_block(writer *self, const kc_contrast_block *block, thread_space *space,
                             kc_error *error)
{
    size_t count = (size_t)block->count, kept = 0;
    kc_bytes *text = &space->piece.text;
    KC_CHECK(
        kc_memory_reserve(&space->links, &space->capacity, count + 1, sizeof *space->links, error));
    KC_CHECK(kc_scratch_read(&self->comparison->spool, block->offset, space->links,
                             count * sizeof *space->links, error));
    KC_CHECK(
        kc_memory_reserve(&space->log_q, &space->q_capacity, count + 1, sizeof(double), error));
    for (size_t i = 0; i < count; i++)
        space->log_q[i] = space->links[i].log_p;
    KC_CHECK(
        kc_qvalues_look_up(self->comparison->family, space->log_q, count, 1, space->log_q, error));
    for (const kc_contrast_link *link = space->links; link < space->links + count; link++) {
        double log_q = space->log_q[link - space->links];
        if (log_q > self->most_log_q)
            continue;
        KC_CHECK(kc_bytes_reserve(text, self->line_room, error));
        char *start = (char *)text->data;
        text->length = (size_t)(put_link(start + text->length, self, link, log_q) - start);
        space->links[kept++] = *link;
    }
    tally(self, space->links, kept);
    return KC_OK;
}

static kc_status write_block(void *context, int64_t number, int thread, kc_error *error)
{
    writer *self = context;
    thread_space *space = &self->spaces[thread];
    kc_status status = print_block(self, &self->comparison->blocks[number], space, error);
    return kc_sink_write(&self->sink, 1 + number, &space->piece, status, error);
}

static kc_status write_links(writer *self, int threads, kc_error *error)
{
    static const char head[] =
        "gene_1\tgene_2\tr_a\tn_a\tr_b\tn_b\tdifference\tp_value\tq_value\tlog10_p\tchange\n";
    kc_sink_piece *piece = &self->spaces[0].piece;
    KC_CHECK(kc_bytes_append(&piece->text, head, sizeof head - 1, error));
    KC_CHECK(kc_sink_write(&self->sink, 0, piece, KC_OK, error));
    KC_CHECK(kc_parallel_for(threads, self->comparison->block_count, write_block, self, error));
    return kc_sink_flush(&self->sink, error);
}

static int compare_genes(const void *left, const void *right)
{
    const kc_rewired_gene *a = left, *b = right;
    return a->rewiring != b->rewiring ? (a->rewiring > b->rewiring ? -1 : 1) : a->gene - b->gene;
}

static void rank_genes(const writer *self)
{
    kc_rewired_gene *ranking = self->outcome->ranking;
    for (int32_t gene = 0; gene < self->names.count; gene++) {
        ranking[gene].gene = gene;
        ranking[gene].rewiring = (double)self->rewiring[gene] * REWIRING_UNIT;
    }
    qsort(ranking, (size_t)self->names.count, sizeof *ranking, compare_genes);
}

static kc_status write_genes(writer *self, kc_output *output, kc_error *error)
{
    static const char head[] = "gene\trank\trewiring\tchanged\tgained\tlost\treversed\n";
    const kc_rewired_gene *ranking = self->outcome->ranking;
    kc_sink sink = kc_sink_make(output);
    kc_bytes *text = &self->spaces[0].piece.text;
    KC_CHECK(kc_bytes_append(text, head, sizeof head - 1, error));
    for (int32_t i = 0, rank = 1; i < self->names.count; i++) {
        const int64_t *changes = ranking[i].changes;
        rank = i > 0 && ranking[i].rewiring < ranking[i - 1].rewiring ? i + 1 : rank;
        KC_CHECK(kc_bytes_reserve(text, self->line_room, error));
        char *out = (char *)text->data + text->length;
        out = tab(stpcpy(out, kc_names_get(&self->names, ranking[i].gene)));
        out = tab(kc_numbers_real(tab(kc_digits_count(out, (uint64_t)rank)), ranking[i].rewiring));
        out = kc_digits_count(out, (uint64_t)(changes[0] + changes[1] + changes[2]));
        for (int change = 0; change < KC_LINK_CHANGES; change++)
            out = kc_digits_count(tab(out), (uint64_t)changes[change]);
        text->length = (size_t)(stpcpy(out, "\n") - (char *)text->data);
    }
    KC_CHECK(kc_sink_write(&sink, 0, &self->spaces[0].piece, KC_OK, error));
    return kc_sink_flush(&sink, error);
}

kc_status kc_contrast_write(const kc_contrast_comparison *comparison, const kc_contrast_data *data,
                            const kc_contrast_options *options, int threads,
                            kc_contrast_outcome *outcome, kc_error *error)
{
    kc_status status;
    int32_t genes = outcome->groups[0].genes.count;
    writer self = {.comparison = comparison,
                   .most_log_q = kc_stats_log(options->max_q),
                   .sink = kc_sink_make(data->pairs),
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .outcome = outcome};
    KC_TRY(KC_ALLOCATE(self.spaces, threads, error));
    KC_TRY(KC_ALLOCATE(self.rewiring, genes, error));
    KC_TRY(KC_ALLOCATE(outcome->ranking, genes, error));
    KC_TRY(escape_names(&self, error));
    KC_TRY(write_links(&self, threads, error));
    rank_genes(&self);
    if (data->genes)
        KC_TRY(write_genes(&self, data->genes, error));
cleanup:
    for (int thread = 0; self.spaces && thread < threads; thread++) {
        free(self.spaces[thread].links);
        free(self.spaces[thread].log_q);
        kc_sink_piece_free(&self.spaces[thread].piece);
    }
    free(self.spaces);
    free(self.rewiring);
    kc_names_free(&self.names);
    return status;
}
