#include "engine/chunk.h"

#include "core/clock.h"
#include "core/model/ranges.h"
#include "core/select/nearest.h"
#include "io/journal/record.h"

enum { MOST_COUNTED_EDGES = 1 << 26 }; /* so that a cell's count has 32 bits */

int64_t kc_chunk_most_listed(const kc_run_job *job, size_t bytes)
{
    size_t most = sizeof(kc_edge);
    if (job->clusmethod != KC_CLUSTER_NONE)
        most = (size_t)job->maxclus * (most + kc_edges_label_bytes(job->samples));
    return (int64_t)KC_MAX(1, bytes / most);
}

/* Scores a leading part of the range, and lowers its end to that. `list` is NULL unless given. */
static kc_status score_some(kc_chunk_scorer *self, const kc_pair *list, kc_pair_range *range,
                            kc_error *error)
{
    const kc_order *order = self->order;
    size_t room = kc_budget_chunk_bytes(&order->budget, self->member);
    if (order->pairs.kind != KC_PAIRS_ALL)
        range->end = KC_MIN(range->end, range->begin + kc_chunk_most_listed(&order->job, room));
    size_t count = (size_t)kc_range_size(*range);
    if (order->pairs.kind != KC_PAIRS_ALL && !list) {
        KC_CHECK(kc_bytes_reserve(&self->pairs, count * sizeof *list, error));
        kc_pair *made = (kc_pair *)self->pairs.data;
        for (size_t i = 0; i < count; i++)
            made[i] = kc_pair_set_at(order->pairs, order->job.genes, range->begin + (int64_t)i);
        list = made;
    }
    kc_status status =
        list ? kc_device_score_pairs(self->device, self->slot, list, count, &self->edges, error)
             : kc_device_score_some(self->device, self->slot, range, room, &self->edges, error);
    if (status == KC_OK && (order->pairs.kind == KC_PAIRS_ALL || !order->is_histogram) &&
        !kc_journal_record_can_hold(&order->job, *range, &self->edges))
        status = kc_fail(error, "%s: it returned impossible edges", self->member->info.name);
    self->is_device_at_fault = status != KC_OK;
    return status;
}

/* Moves a record's worth of whole pairs from the front of `rest` into a view. */
static kc_edges take_slice(kc_edges *rest)
{
    size_t count = 0, label_bytes = 0;
    for (; count < rest->count; count++) {
        const kc_edge *edge = &rest->items[count];
        if (count * sizeof *edge + label_bytes >= KC_RECORD_EDGE_BYTES &&
            (edge->target != edge[-1].target || edge->source != edge[-1].source))
            break;
        label_bytes += kc_edge_has_labels(edge) ? rest->label_bytes : 0;
    }
    kc_edges slice = {rest->items,
                      count,
                      count,
                      {rest->labels.data, label_bytes, label_bytes},
                      rest->label_bytes};
    if (count > 0)
        rest->items += count;
    if (label_bytes > 0)
        rest->labels.data += label_bytes;
    rest->count -= count;
    return slice;
}

static kc_status record_edges(kc_chunk_scorer *self, const kc_pair *list, kc_message *head,
                              kc_bytes *result, kc_error *error)
{
    KC_CHECK(score_some(self, list, &head->range, error));
    head->edge_bytes = self->edges.count * sizeof(kc_edge) + self->edges.labels.length;
    KC_CHECK(kc_bytes_reserve(result, sizeof(kc_journal_record) + head->edge_bytes, error));
    kc_journal_record record = {.author = self->member->author, .range.end = head->range.begin};
    for (kc_edges rest = self->edges; record.range.end < head->range.end;) {
        kc_edges slice = take_slice(&rest);
        const kc_edge *next = rest.items;
        record.range.begin = record.range.end;
        record.borderline = (kc_borderline_counts){0, 0};
        if (rest.count == 0)
            record.range.end = head->range.end;
        else if (!list)
            record.range.end = kc_pair_number(next->source, next->target);
        else
            for (; record.range.end < head->range.end &&
                   (list->source != next->source || list->target != next->target);
                 list++)
                record.range.end++;
        kc_exact_settle(self->table, &slice, &record.borderline);
        head->edges += (int64_t)slice.count;
        if (self->top_filter)
            KC_CHECK(kc_top_filter_pass(self->top_filter, record.range, &slice, error));
        KC_CHECK(kc_journal_record_encode(record, &self->order->job, &slice, result, error));
    }
    return KC_OK;
}

/* Adds to the counts, and lists each key in `cells` when it is first met. */
static kc_status count_edges(kc_chunk_scorer *self, kc_message *head, kc_error *error)
{
    int32_t period = self->order->pairs.period;
    kc_exact_settle(self->table, &self->edges, &(kc_borderline_counts){0, 0});
    for (const kc_edge *edge = self->edges.items; edge < self->edges.items + self->edges.count;
         edge++) {
        if (period > 0 && (edge->source - edge->target) % period == 0)
            continue;
        kc_cell_count met = {2 * (uint32_t)kc_strata_cell(self->strata, edge) + (edge->r < 0), 0};
        if (self->counts[met.key]++ == 0)
            KC_CHECK(kc_bytes_append(&self->cells, &met, sizeof met, error));
        head->edges++;
    }
    return KC_OK;
}

static kc_status record_histogram(kc_chunk_scorer *self, const kc_pair *list, kc_message *head,
                                  kc_bytes *result, kc_error *error)
{
    if (!self->counts) {
        KC_CHECK(kc_strata_create(&self->strata, self->order->job.minsamp, error));
        KC_CHECK(KC_ALLOCATE(self->counts, 2 * KC_STRATA_CELLS, error));
    }
    self->cells.length = 0;
    kc_pair_range part = {.end = head->range.begin};
    while (part.end < head->range.end && head->edges < MOST_COUNTED_EDGES) {
        part = (kc_pair_range){part.end, head->range.end};
        KC_CHECK(
            score_some(self, list ? list + (part.begin - head->range.begin) : NULL, &part, error));
        KC_CHECK(count_edges(self, head, error));
    }
    head->range.end = part.end;
    kc_cell_count *cells = (kc_cell_count *)self->cells.data;
    for (size_t i = 0; i < self->cells.length / sizeof *cells; i++) {
        cells[i].count = self->counts[cells[i].key];
        self->counts[cells[i].key] = 0;
    }
    kc_journal_record record = {
        .author = self->member->author, .range = head->range, .edges = head->edges};
    return kc_journal_record_wrap(record, &self->order->job, (kc_piece){cells, self->cells.length},
                                  result, error);
}

/* Leaves the genes' places in `cells`. */
static kc_status find_partners(kc_chunk_scorer *self, int32_t first, int32_t end, kc_error *error)
{
    const kc_run_job *job = &self->order->job;
    kc_places places = kc_nearest_places(kc_run_job_selection(job), job->genes);
    size_t count = (size_t)(end - first), gene_bytes = kc_places_bytes(places),
           list_bytes = gene_bytes / (size_t)places.lists;
    self->cells.length = 0;
    KC_CHECK(kc_bytes_reserve(&self->cells, count * gene_bytes + 1, error));
    KC_CHECK(kc_bytes_reserve(&self->pairs, count * list_bytes + 1, error));
    for (int32_t list = 0; list < places.lists; list++) {
        kc_best_request request = {first, end, places.wanted,
                                   job->rank_by == KC_TOP_BY_R ? 0
                                   : list                      ? -1
                                                               : 1};
        self->is_device_at_fault =
            kc_device_find_best(self->device, self->slot, request, (kc_partner *)self->pairs.data,
                                error) != KC_OK;
        if (self->is_device_at_fault)
            return KC_FAILED;
        for (size_t i = 0; i < count; i++)
            memcpy(self->cells.data + i * gene_bytes + (size_t)list * list_bytes,
                   self->pairs.data + i * list_bytes, list_bytes);
    }
    self->cells.length = count * gene_bytes;
    return KC_OK;
}

static kc_status record_partners(kc_chunk_scorer *self, kc_message *head, kc_bytes *result,
                                 kc_error *error)
{
    const kc_run_job *job = &self->order->job;
    size_t gene_bytes = kc_places_bytes(kc_nearest_places(kc_run_job_selection(job), job->genes));
    int32_t first = kc_pair_set_gene_from(job->genes, head->range.begin),
            end = kc_pair_set_gene_from(job->genes, head->range.end);
    int64_t most =
        (int64_t)KC_MAX(1, kc_budget_chunk_bytes(&self->order->budget, self->member) / gene_bytes);
    int64_t in_record = (int64_t)KC_MAX(1, KC_RECORD_EDGE_BYTES / gene_bytes);
    if (end - first > most) {
        end = first + (int32_t)most;
        head->range.end = kc_pair_set_start_of(job->genes, end);
    }
    KC_CHECK(find_partners(self, first, end, error));
    head->edge_bytes = self->cells.length;
    kc_journal_record record = {.author = self->member->author, .range.end = head->range.begin};
    for (int32_t gene = first, next; record.range.end < head->range.end; gene = next) {
        next = (int32_t)KC_MIN(gene + in_record, end);
        record.range =
            (kc_pair_range){record.range.end,
                            next == end ? head->range.end : kc_pair_set_start_of(job->genes, next)};
        kc_piece places = {self->cells.data + (size_t)(gene - first) * gene_bytes,
                           (size_t)(next - gene) * gene_bytes};
        KC_CHECK(kc_journal_record_wrap(record, job, places, result, error));
    }
    return KC_OK;
}

kc_status kc_chunk_score(kc_chunk_scorer *scorer, const kc_bytes *chunk, kc_bytes *result,
                         kc_error *error)
{
    double started_at = kc_clock_now();
    kc_message head = *kc_message_head(chunk);
    const kc_pair *list =
        scorer->order->pairs.kind == KC_PAIRS_LIST ? kc_message_body(chunk) : NULL;
    head.kind = KC_MESSAGE_RESULT;
    scorer->is_device_at_fault = false;
    KC_CHECK(kc_message_make(result, head, NULL, 0, error));
    if (scorer->order->pairs.kind == KC_PAIRS_BY_GENE)
        KC_CHECK(record_partners(scorer, &head, result, error));
    else
        KC_CHECK((scorer->order->is_histogram ? record_histogram
                                              : record_edges)(scorer, list, &head, result, error));
    head.seconds = kc_clock_now() - started_at;
    *kc_message_head(result) = head;
    return KC_OK;
}

void kc_chunk_scorer_free(kc_chunk_scorer *scorer)
{
    kc_edges_free(&scorer->edges);
    kc_bytes_free(&scorer->pairs);
    kc_bytes_free(&scorer->cells);
    free(scorer->strata);
    free(scorer->counts);
}
