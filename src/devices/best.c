/* Nearly every gene is settled by its shortlist. The others meet every target, through the plain
 * screen if there is one, with a bar that rises as their places fill. */
#include "devices/best.h"

#include "core/model/exact.h"
#include "kernels/shortlist.h"

enum { LONGEST_LIST = 1 << 18, USUAL_ROWS = 128, FIRST_TARGETS = 1024 };
#define SETTLED 4.0f /* a bar that nothing reaches */

typedef struct {
    kc_pipeline *pipeline;
    kc_best_request request;
    kc_partner *best;
    float *bars; /* for each gene: no weaker partner is looked for */
    int32_t *filled;
    int64_t scored;
} search;

static bool precedes(const search *self, const kc_edge *edge, const kc_partner *other)
{
    float own = kc_partner_strength(edge->r, self->request.sign),
          others = kc_partner_strength(other->r, self->request.sign);
    const kc_gene_table *table = self->pipeline->table;
    return own != others ? own > others
                         : kc_gene_table_gene(table, edge->target)->name_rank <
                               kc_gene_table_gene(table, other->gene)->name_rank;
}

static void offer(search *self, const kc_edge *edge, int32_t row)
{
    int32_t wanted = self->request.wanted, place = self->filled[row];
    kc_partner *best = self->best + (size_t)row * (size_t)wanted;
    if (place == wanted && !precedes(self, edge, &best[--place]))
        return;
    self->filled[row] = place + 1;
    for (; place > 0 && precedes(self, edge, &best[place - 1]); place--)
        best[place] = best[place - 1];
    best[place] = (kc_partner){edge->target, edge->r, edge->size};
    if (self->filled[row] == wanted)
        self->bars[row] = kc_partner_strength(best[wanted - 1].r, self->request.sign);
}

static kc_status score_listed(search *self, kc_error *error)
{
    kc_pipeline *pipeline = self->pipeline;
    const kc_params *params = &pipeline->table->params;
    kc_edges *edges = &pipeline->by_slice;
    kc_best_request request = self->request;
    bool is_bounded = params->mincorr > 0 || params->maxcorr < 1;
    if (pipeline->listed == 0)
        return KC_OK;
    self->scored += pipeline->listed;
    kc_edges_clear(edges);
    KC_CHECK(kc_pipeline_score_list(pipeline, edges, error));
    for (const kc_edge *edge = edges->items; edge < edges->items + edges->count; edge++) {
        if (edge->source < request.first || edge->source >= request.end ||
            (uint32_t)edge->target >= (uint32_t)pipeline->table->genes)
            return kc_fail(error, "it gave an edge of gene %d, outside its chunk", edge->source);
        float strength = kc_partner_strength(edge->r, request.sign);
        if (strength >= self->bars[edge->source - request.first] &&
            (strength > 0 || !request.sign) &&
            (!is_bounded ||
             kc_exact_within(pipeline->table, edge, NULL, params->mincorr, params->maxcorr)))
            offer(self, edge, edge->source - request.first);
    }
    return KC_OK;
}

static inline kc_status list_pair(search *self, int32_t gene, int32_t target, kc_error *error)
{
    kc_pipeline *pipeline = self->pipeline;
    pipeline->list[pipeline->listed] = (kc_pair){gene, target};
    pipeline->listed += gene != target;
    return pipeline->listed < pipeline->list_limit ? KC_OK : score_listed(self, error);
}

static kc_status list_block(search *self, kc_block block, kc_error *error)
{
    kc_pipeline *pipeline = self->pipeline;
    const float *bars = self->bars + (block.source_begin - self->request.first);
    kc_survivors survivors;
    if (pipeline->plan->screen_rows == 0) {
        for (int32_t gene = block.source_begin; gene < block.source_end; gene++)
            for (int32_t target = block.target_begin; target < block.target_end; target++)
                KC_CHECK(list_pair(self, gene, target, error));
        return KC_OK;
    }
    KC_CHECK(
        pipeline->calls->screen(pipeline->backend, pipeline->slot, block, bars, &survivors, error));
    for (size_t i = 0, row_words = (size_t)kc_block_words(block); i < survivors.count; i++) {
        int32_t row = (int32_t)((survivors.words[i] >> 32) / row_words);
        int32_t first = block.target_begin + 32 * (int32_t)((survivors.words[i] >> 32) % row_words);
        for (kc_word bits = bars[row] == SETTLED ? 0 : (kc_word)survivors.words[i]; bits;
             bits &= bits - 1)
            if (first + kc_lowest_bit(bits) < block.target_end)
                KC_CHECK(
                    list_pair(self, block.source_begin + row, first + kc_lowest_bit(bits), error));
    }
    return KC_OK;
}

/* For the genes that are not settled, whose places are empty. */
static kc_status meet_every_target(search *self, kc_error *error)
{
    const kc_backend_plan *plan = self->pipeline->plan;
    int32_t genes = self->pipeline->table->genes, first = self->request.first,
            count = self->request.end - first;
    for (int32_t begin = 0, end; begin < count; begin = end) {
        end = begin + 1;
        if (self->bars[begin] == SETTLED)
            continue;
        for (int32_t row = end;
             row < KC_MIN(count, begin + (plan->screen_rows ? plan->screen_rows : USUAL_ROWS)) &&
             row < end + USUAL_ROWS;
             row++)
            end = self->bars[row] == SETTLED ? end : row + 1;
        for (kc_block block = {first + begin, first + end, 0, 0}; block.target_end < genes;) {
            int64_t width =
                KC_MIN(KC_MAX(3 * (int64_t)block.target_end, FIRST_TARGETS), plan->slice_genes);
            block.target_begin = block.target_end;
            block.target_end = (int32_t)KC_MIN(block.target_begin + width, genes);
            KC_CHECK(list_block(self, block, error));
            KC_CHECK(score_listed(self, error));
        }
    }
    return KC_OK;
}

/* A gene is settled if its places are full, or if nothing was left out. Any other starts afresh.
 * Returns whether there is one. */
static bool settle(search *self, const kc_shortlist *lists)
{
    float least = self->pipeline->table->job.least_r;
    bool is_any_open = false;
    for (int32_t row = 0; row < self->request.end - self->request.first; row++) {
        if (lists && lists[row].count < 0) {
            is_any_open = true; /* its bar has yet to be tried */
        } else if (self->bars[row] == SETTLED || self->bars[row] <= least ||
                   self->filled[row] == self->request.wanted) {
            self->bars[row] = SETTLED;
        } else {
            is_any_open = true;
            self->bars[row] = least;
            self->filled[row] = 0;
        }
    }
    return is_any_open;
}

static kc_status search_rows(search *self, kc_error *error)
{
    kc_pipeline *pipeline = self->pipeline;
    kc_best_request request = self->request;
    int32_t count = request.end - request.first;
    bool is_any_open = true;
    for (int32_t row = 0; row < count; row++) {
        self->bars[row] = pipeline->table->job.least_r;
        self->filled[row] = 0;
    }
    if (pipeline->plan->shortlist_rows > 0 && request.wanted <= KC_SHORTLIST_MOST_WANTED) {
        kc_shortlists found;
        KC_CHECK(
            pipeline->calls->shortlist(pipeline->backend, pipeline->slot, request, &found, error));
        for (int32_t row = 0; row < count; row++) {
            self->bars[row] = found.lists[row].bar;
            for (int32_t i = 0; i < found.lists[row].count; i++)
                KC_CHECK(list_pair(self, request.first + row,
                                   found.targets[found.lists[row].first + i], error));
        }
        KC_CHECK(score_listed(self, error));
        is_any_open = settle(self, found.lists);
    }
    for (; is_any_open; is_any_open = settle(self, NULL))
        KC_CHECK(meet_every_target(self, error));
    for (int32_t row = 0; row < count; row++)
        memset(self->best + (size_t)row * (size_t)request.wanted + self->filled[row], 0,
               (size_t)(request.wanted - self->filled[row]) * sizeof *self->best);
    return KC_OK;
}

kc_status kc_best_find(kc_pipeline *pipeline, kc_best_request request, kc_partner *best,
                       kc_error *error)
{
    kc_status status;
    int32_t rows = pipeline->plan->shortlist_rows ? pipeline->plan->shortlist_rows : USUAL_ROWS;
    search self = {pipeline, .request = request};
    KC_TRY(KC_ALLOCATE(self.bars, rows, error));
    KC_TRY(KC_ALLOCATE(self.filled, rows, error));
    pipeline->listed = 0;
    pipeline->most_bytes = SIZE_MAX;
    pipeline->list_limit = KC_MIN(pipeline->plan->list_pairs, LONGEST_LIST);
    for (int32_t first = request.first; first < request.end; first = self.request.end) {
        self.request.first = first;
        self.request.end = first + KC_MIN(rows, request.end - first);
        self.best = best + (size_t)(first - request.first) * (size_t)request.wanted;
        KC_TRY(search_rows(&self, error));
    }
    /* Each pair is met from both of its genes. */
    pipeline->screened_out +=
        KC_MAX(0, (int64_t)(request.end - request.first) * (pipeline->table->genes - 1) -
                      self.scored) /
        2;
cleanup:
    free(self.bars);
    free(self.filled);
    return status;
}
