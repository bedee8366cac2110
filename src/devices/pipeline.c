#include "devices/pipeline.h"

/* A list should fill at most half of the chunk's room, going by the last one. */
static void limit_lists(kc_pipeline *pipeline)
{
    double fitting = (double)pipeline->most_bytes / 2 / KC_MAX(pipeline->bytes_per_pair, 1);
    pipeline->list_limit = (int)KC_MAX(1, KC_MIN(fitting, pipeline->plan->list_pairs));
}

kc_status kc_pipeline_score_list(kc_pipeline *pipeline, kc_edges *edges, kc_error *error)
{
    const kc_canary_pairs *canaries = pipeline->canaries;
    size_t before = edges->count, taken = kc_edges_bytes(edges);
    int listed = pipeline->listed;
    kc_list list = {.pairs = pipeline->list,
                    .count = listed + canaries->count,
                    .canaries = canaries->count,
                    .room = pipeline->most_bytes - KC_MIN(taken, pipeline->most_bytes)};
    if (list.count == 0)
        return KC_OK;
    memcpy(pipeline->list + listed, canaries->pairs, canaries->count * sizeof(kc_pair));
    pipeline->listed = 0;
    kc_status status =
        pipeline->calls->score(pipeline->backend, pipeline->slot, &list, edges, error);
    pipeline->full = list.needed > 0;
    if (listed > 0)
        pipeline->bytes_per_pair =
            (double)(list.needed + kc_edges_bytes(edges) - taken) / list.count;
    if (pipeline->most_bytes < SIZE_MAX)
        limit_lists(pipeline);
    if (status != KC_OK) { /* only whole lists count */
        edges->count = before;
        edges->labels.length = taken - before * sizeof(kc_edge);
        return status;
    }

    if (pipeline->fault == KC_FAULT_BITS || pipeline->fault == KC_FAULT_START)
        kc_fault_spoil(edges, before);
    KC_CHECK(kc_canary_pairs_check(canaries, edges, error));
    if (pipeline->fault == KC_FAULT_EDGES)
        kc_fault_spoil(edges, before);
    if (listed > 0)
        pipeline->done =
            kc_pair_number(list.pairs[listed - 1].source, list.pairs[listed - 1].target) + 1;
    return KC_OK;
}

/* Scores the list if it is full, and gives the chunk up if another would not fit. */
static kc_status make_room(kc_pipeline *pipeline, kc_edges *edges, kc_error *error)
{
    if (pipeline->listed < pipeline->list_limit)
        return KC_OK;
    KC_CHECK(kc_pipeline_score_list(pipeline, edges, error));
    double next = pipeline->bytes_per_pair * pipeline->list_limit;
    pipeline->full = (double)kc_edges_bytes(edges) + 1.25 * next > (double)pipeline->most_bytes;
    return pipeline->full ? KC_FAILED : KC_OK;
}

/* The part of the block's targets that the range holds for one source. It may be empty. */
static kc_block clip_row(kc_block block, kc_pair_range range, int32_t source)
{
    int64_t row_start = kc_pair_count(source);
    block.target_begin = (int32_t)KC_MAX(block.target_begin, range.begin - row_start);
    block.target_end = (int32_t)KC_MIN(KC_MIN(block.target_end, source), range.end - row_start);
    block.target_end = KC_MAX(block.target_end, block.target_begin);
    return block;
}

static kc_status list_all(kc_pipeline *pipeline, kc_block block, kc_pair_range range,
                          kc_edges *edges, kc_error *error)
{
    for (int32_t source = block.source_begin; source < block.source_end; source++) {
        kc_block row = clip_row(block, range, source);
        while (row.target_begin < row.target_end) {
            KC_CHECK(make_room(pipeline, edges, error));
            int count =
                KC_MIN(row.target_end - row.target_begin, pipeline->list_limit - pipeline->listed);
            kc_pair *pairs = pipeline->list + pipeline->listed;
            for (int i = 0; i < count; i++)
                pairs[i] = (kc_pair){source, row.target_begin + i};
            pipeline->listed += count;
            row.target_begin += count;
        }
    }
    return KC_OK;
}

static kc_status list_survivors(kc_pipeline *pipeline, kc_block block, kc_pair_range range,
                                kc_edges *edges, kc_error *error)
{
    kc_survivors survivors;
    size_t next = 0;
    uint64_t row_words = (uint64_t)kc_block_words(block), row_start = 0;
    KC_CHECK(
        pipeline->calls->screen(pipeline->backend, pipeline->slot, block, NULL, &survivors, error));
    for (int32_t source = block.source_begin; source < block.source_end; source++) {
        kc_block row = clip_row(block, range, source);
        int64_t ruled_out = row.target_end - row.target_begin;
        for (; next < survivors.count && survivors.words[next] >> 32 < row_start + row_words;
             next++) {
            int32_t first =
                block.target_begin + 32 * (int32_t)((survivors.words[next] >> 32) - row_start);
            for (kc_word bits = (kc_word)survivors.words[next]; bits; bits &= bits - 1) {
                int32_t target = first + kc_lowest_bit(bits);
                if (target < row.target_begin || target >= row.target_end)
                    continue;
                KC_CHECK(make_room(pipeline, edges, error));
                pipeline->list[pipeline->listed++] = (kc_pair){source, target};
                ruled_out--;
            }
        }
        pipeline->ruled_out += ruled_out;
        row_start += row_words;
    }
    return KC_OK;
}

static kc_status list_slice(kc_pipeline *pipeline, kc_block slice, kc_pair_range range,
                            kc_edges *edges, kc_error *error)
{
    int32_t rows = pipeline->plan->screen_rows;
    if (rows == 0)
        return list_all(pipeline, slice, range, edges, error);
    for (int32_t first = slice.source_begin; first < slice.source_end; first += rows) {
        kc_block block = slice;
        block.source_begin = first;
        block.source_end = first + KC_MIN(rows, slice.source_end - first);
        block.target_end = KC_MIN(block.target_end, block.source_end - 1);
        if (block.source_end == first + 1)
            block = clip_row(block, range, first);
        if (block.target_begin < block.target_end)
            KC_CHECK(list_survivors(pipeline, block, range, edges, error));
    }
    return KC_OK;
}

/* A stable counting sort by source: within a source, slices came in order of target. */
static kc_status sort_by_source(const kc_edges *unsorted, kc_block block, kc_edges *edges,
                                kc_error *error)
{
    struct {
        size_t edge, label;
    } * starts;
    int32_t rows = block.source_end - block.source_begin;
    KC_CHECK(kc_edges_append(edges, unsorted, error));
    KC_CHECK(KC_ALLOCATE(starts, rows + 1, error));
    for (size_t i = 0; i < unsorted->count; i++) {
        const kc_edge *edge = &unsorted->items[i];
        if (edge->source < block.source_begin || edge->source >= block.source_end) {
            free(starts);
            return kc_fail(error, "it gave an edge of gene %d, outside its chunk", edge->source);
        }
        starts[edge->source - block.source_begin + 1].edge++;
        starts[edge->source - block.source_begin + 1].label +=
            kc_edge_has_labels(edge) ? edges->label_bytes : 0;
    }
    for (int32_t row = 1; row < rows; row++) {
        starts[row].edge += starts[row - 1].edge;
        starts[row].label += starts[row - 1].label;
    }
    for (size_t i = 0, offset = 0; i < unsorted->count; i++) {
        const kc_edge *edge = &unsorted->items[i];
        const uint8_t *labels = kc_edges_next_labels(unsorted, edge, &offset);
        int32_t row = edge->source - block.source_begin;
        edges->items[starts[row].edge++] = *edge;
        if (labels) {
            memcpy(edges->labels.data + starts[row].label, labels, edges->label_bytes);
            starts[row].label += edges->label_bytes;
        }
    }
    free(starts);
    return KC_OK;
}

/* Where it is given up, `done` is how far the edges go. */
static kc_status attempt(kc_pipeline *pipeline, kc_pair_range range, size_t most_bytes,
                         kc_edges *edges, kc_error *error)
{
    kc_status status = KC_OK;
    int32_t last = kc_pair_at(range.end - 1).source, width = pipeline->plan->slice_genes;
    kc_block whole = {kc_pair_at(range.begin).source, last + 1, 0, last};
    bool sliced = last > width;
    kc_edges *found = sliced ? &pipeline->by_slice : edges;
    kc_edges_clear(found);
    pipeline->most_bytes = range.end - range.begin == 1 ? SIZE_MAX : most_bytes / (sliced ? 2 : 1);
    pipeline->listed = 0;
    pipeline->full = false;
    pipeline->done = range.begin;
    pipeline->ruled_out = 0;
    limit_lists(pipeline);
    for (kc_block slice = whole; slice.target_begin < last; slice.target_begin = slice.target_end) {
        slice.target_end = slice.target_begin + KC_MIN(width, last - slice.target_begin);
        KC_TRY(list_slice(pipeline, slice, range, found, error));
        KC_TRY(kc_pipeline_score_list(pipeline, found, error));
    }
    return sliced ? sort_by_source(found, whole, edges, error) : KC_OK;
cleanup:
    if (sliced)
        pipeline->done = range.begin;
    return status;
}

kc_status kc_pipeline_score(kc_pipeline *pipeline, kc_pair_range *range, size_t most_bytes,
                            kc_edges *edges, kc_error *error)
{
    while (range->begin < range->end) {
        kc_status status = attempt(pipeline, *range, most_bytes, edges, error);
        if (status != KC_OK && !pipeline->full)
            return status;
        if (status == KC_OK || pipeline->done > range->begin) {
            range->end = status == KC_OK ? range->end : pipeline->done;
            pipeline->screened_out += pipeline->ruled_out;
            break;
        }
        range->end = range->begin + KC_DIVIDE_UP(range->end - range->begin, 4);
    }
    return KC_OK;
}

kc_status kc_pipeline_score_pairs(kc_pipeline *pipeline, const kc_pair *pairs, size_t count,
                                  kc_edges *edges, kc_error *error)
{
    pipeline->most_bytes = SIZE_MAX;
    for (size_t first = 0, step = (size_t)pipeline->plan->list_pairs; first < count;
         first += step) {
        pipeline->listed = (int)KC_MIN(step, count - first);
        memcpy(pipeline->list, pairs + first, (size_t)pipeline->listed * sizeof *pairs);
        KC_CHECK(kc_pipeline_score_list(pipeline, edges, error));
    }
    return KC_OK;
}
