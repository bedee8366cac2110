/* Reads a network's edges: by row, by pair and by gene. */
#include "io/network/access.h"

#include "io/network/rules.h"

enum { BATCH_SAMPLES = 4 << 20, CUTOFFS_MEMORY = 64 << 20 };

#define COLUMN(type, id, row) ((const type *)kc_access_at(reader, KC_COLUMN_##id, row))

/* Rows of one block. The sources follow from their offsets, so that column is left unread. */
static kc_status decode(kc_network_reader *reader, int64_t begin, size_t count, kc_edge *edges,
                        kc_error *error)
{
    const kc_network_file *file = reader->file;
    bool mixtures = kc_network_has_mixtures(&file->info);
    for (int id = KC_COLUMN_TARGET; id <= (mixtures ? KC_COLUMN_MARGIN : KC_COLUMN_R); id++)
        KC_CHECK(kc_access_load(reader, id, begin, error));
    const int32_t *targets = COLUMN(int32_t, TARGET, begin);
    const uint8_t *numbers = COLUMN(uint8_t, CLUSTER, begin);
    const uint16_t *sizes = COLUMN(uint16_t, SIZE, begin);
    const float *correlations = COLUMN(float, R, begin);
    const uint8_t *clusters = mixtures ? COLUMN(uint8_t, CLUSTERS, begin) : NULL;
    const float *margins = mixtures ? COLUMN(float, MARGIN, begin) : NULL;
    int32_t source = kc_access_owner(file->source_offsets, file->info.genes.count, begin);
    for (size_t i = 0; i < count; i++) {
        while (file->source_offsets[source + 1] <= begin + (int64_t)i)
            source++;
        edges[i] = (kc_edge){.source = source,
                             .target = targets[i],
                             .r = correlations[i],
                             .margin = mixtures ? margins[i] : INFINITY,
                             .size = sizes[i],
                             .cluster = numbers[i],
                             .clusters = mixtures ? clusters[i] : 1};
    }
    return KC_OK;
}

static kc_status read_items(kc_network_reader *reader, int64_t begin, size_t count, kc_edge *edges,
                            kc_error *error)
{
    const kc_network_info *info = &reader->file->info;
    for (size_t done = 0; done < count;) {
        int64_t row = begin + (int64_t)done;
        size_t part = KC_MIN(count - done, (size_t)(KC_BLOCK_ROWS - row % KC_BLOCK_ROWS));
        KC_CHECK(decode(reader, row, part, edges + done, error));
        done += part;
    }
    static const kc_edge none;
    bool sound = true;
    for (size_t i = 0; i < count; i++)
        sound &= kc_edge_is_sound(&edges[i], i ? &edges[i - 1] : &none, info->genes.count,
                                  info->samples.count, info->params.is_joined);
    return sound ? KC_OK
                 : kc_access_damaged(reader, "/edges", "are out of order or out of range", error);
}

/* The row of labels that the first labelled edge from this row on has. */
static kc_status first_label_row(kc_network_reader *reader, int64_t row, int64_t *label_row,
                                 kc_error *error)
{
    int64_t block = row / KC_BLOCK_ROWS;
    KC_CHECK(kc_access_load(reader, KC_COLUMN_CLUSTERS, row, error));
    if (reader->counted_row > row || reader->counted_row <= block * KC_BLOCK_ROWS) {
        reader->counted_row = block * KC_BLOCK_ROWS;
        reader->labels_before = reader->file->label_offsets[block];
    }
    const uint8_t *clusters = COLUMN(uint8_t, CLUSTERS, reader->counted_row);
    int64_t labelled = 0;
    for (int64_t i = 0; i < row - reader->counted_row; i++)
        labelled += clusters[i] > 1;
    reader->counted_row = row;
    *label_row = reader->labels_before += labelled;
    return KC_OK;
}

static kc_status append_rows(kc_network_reader *reader, int64_t begin, int64_t end, kc_edges *edges,
                             kc_error *error)
{
    if (begin >= end)
        return KC_OK;
    size_t count = (size_t)(end - begin), labelled = 0, stride = edges->label_bytes;
    int64_t first = 0;
    if (kc_network_has_mixtures(&reader->file->info))
        KC_CHECK(first_label_row(reader, begin, &first, error));
    KC_CHECK(kc_edges_reserve(edges, count, 0, error));
    KC_CHECK(read_items(reader, begin, count, edges->items + edges->count, error));
    for (size_t i = 0; i < count; i++)
        labelled += kc_edge_has_labels(&edges->items[edges->count + i]);
    if (labelled > 0) {
        KC_CHECK(kc_edges_reserve(edges, 0, labelled, error));
        uint8_t *labels = edges->labels.data + edges->labels.length;
        int64_t last = first + (int64_t)labelled;
        KC_CHECK(kc_access_copy(reader, KC_COLUMN_MEMBERS, first, last, labels, stride, error));
        KC_CHECK(kc_access_copy(reader, KC_COLUMN_OUTLIERS, first, last, labels + stride / 2,
                                stride, error));
    }
    edges->count += count;
    edges->labels.length += labelled * stride;
    return KC_OK;
}

kc_status kc_network_reader_rows(kc_network_reader *reader, int64_t begin, int64_t end,
                                 kc_edges *edges, kc_error *error)
{
    kc_edges_clear(edges);
    edges->label_bytes = kc_edges_label_bytes(reader->file->info.samples.count);
    return append_rows(reader, KC_MAX(begin, 0), KC_MIN(end, reader->file->info.edges), edges,
                       error);
}

kc_status kc_network_reader_locate(kc_network_reader *reader, kc_pair pair, int64_t *row,
                                   kc_error *error)
{
    const kc_column_cache *cache = &reader->caches[KC_COLUMN_TARGET];
    int64_t low = reader->file->source_offsets[pair.source];
    int64_t high = reader->file->source_offsets[pair.source + 1];
    while (low < high) {
        /* Look within the chunk at hand for as long as the answer may lie there. */
        int64_t from = KC_MAX(low, cache->begin), to = KC_MIN(high, cache->end);
        int64_t middle = from < to ? from + (to - from) / 2 : low + (high - low) / 2;
        KC_CHECK(kc_access_load(reader, KC_COLUMN_TARGET, middle, error));
        if (*COLUMN(int32_t, TARGET, middle) < pair.target)
            low = middle + 1;
        else
            high = middle;
    }
    *row = low;
    return KC_OK;
}

kc_status kc_network_reader_pair(kc_network_reader *reader, kc_pair pair, kc_edges *edges,
                                 kc_error *error)
{
    int64_t begin, end;
    KC_CHECK(kc_network_reader_locate(reader, pair, &begin, error));
    KC_CHECK(
        kc_network_reader_locate(reader, (kc_pair){pair.source, pair.target + 1}, &end, error));
    return kc_network_reader_rows(reader, begin, end, edges, error);
}

/* Moves `*row` on to the first edge of a pair, or to the end. */
static kc_status align_to_pair(kc_network_reader *reader, int64_t *row, kc_error *error)
{
    const kc_network_file *file = reader->file;
    *row = KC_MIN(*row, file->info.edges);
    if (*row == 0 || *row == file->info.edges || !kc_network_has_mixtures(&file->info))
        return KC_OK;
    int32_t source = kc_access_owner(file->source_offsets, file->info.genes.count, *row - 1);
    KC_CHECK(kc_access_load(reader, KC_COLUMN_TARGET, *row - 1, error));
    int32_t target = *COLUMN(int32_t, TARGET, *row - 1);
    int64_t limit = KC_MIN(file->source_offsets[source + 1], *row + KC_MAX_CLUSTERS);
    for (; *row < limit; ++*row) {
        KC_CHECK(kc_access_load(reader, KC_COLUMN_TARGET, *row, error));
        if (*COLUMN(int32_t, TARGET, *row) != target)
            break;
    }
    return KC_OK;
}

/* Fewer with many samples, so that a batch's labels and sample strings stay small. */
static int64_t batch_rows(const kc_network_reader *reader)
{
    int64_t rows = KC_BLOCK_ROWS;
    int64_t limit = reader->file->most_batch_rows;
    while (rows * reader->file->info.samples.count > BATCH_SAMPLES || (limit > 0 && rows > limit))
        rows /= 2;
    return rows;
}

void kc_network_reader_limit_batches(kc_network_reader *reader, int64_t rows)
{
    reader->file->most_batch_rows = KC_MAX(rows, 2 * KC_MAX_CLUSTERS);
}

int64_t kc_network_reader_batch_count(const kc_network_reader *reader)
{
    return KC_DIVIDE_UP(reader->file->info.edges, batch_rows(reader));
}

kc_status kc_network_reader_batch(kc_network_reader *reader, int64_t number, kc_edges *edges,
                                  int64_t *first_row, kc_error *error)
{
    *first_row = number * batch_rows(reader);
    KC_CHECK(kc_access_load(reader, KC_COLUMN_CLUSTER, *first_row, error));
    if (*COLUMN(uint8_t, CLUSTER, *first_row) > !reader->file->info.params.is_joined)
        KC_CHECK(align_to_pair(reader, first_row, error));
    int64_t end = KC_ROUND_UP(*first_row + 1, batch_rows(reader)), aligned = end;
    KC_CHECK(kc_network_reader_rows(reader, *first_row, end, edges, error));
    const kc_edge *last = edges->count ? &edges->items[edges->count - 1] : NULL;
    if (!last || last->cluster == last->clusters)
        return KC_OK;
    KC_CHECK(align_to_pair(reader, &aligned, error));
    return append_rows(reader, end, aligned, edges, error);
}

kc_status kc_network_reader_extra(kc_network_reader *reader, int32_t extra, int64_t begin,
                                  int64_t end, double *values, kc_error *error)
{
    return kc_access_copy(reader, KC_COLUMN_EXTRA + extra, begin, end, values, sizeof *values,
                          error);
}

kc_status kc_network_reader_sources(kc_network_reader *reader, int32_t gene, int32_t **sources,
                                    int64_t *count, kc_error *error)
{
    kc_status status;
    const kc_network_file *file = reader->file;
    const char *part = file->columns[KC_COLUMN_SOURCE_STEPS].path;
    int64_t begin = file->target_offsets[gene], source = gene;
    *sources = NULL;
    *count = file->target_offsets[gene + 1] - begin;
    if (*count > (int64_t)file->info.genes.count * KC_MAX_CLUSTERS)
        return kc_access_damaged(reader, part, "is out of range", error);
    KC_CHECK(KC_ALLOCATE(*sources, *count, error));
    KC_TRY(kc_access_copy(reader, KC_COLUMN_SOURCE_STEPS, begin, begin + *count, *sources,
                          sizeof **sources, error));
    for (int64_t i = 0; i < *count; i++) {
        source += (*sources)[i];
        if ((*sources)[i] < 0 || source == gene || source >= file->info.genes.count)
            KC_TRY(kc_access_damaged(reader, part, "is out of range", error));
        (*sources)[i] = (int32_t)source;
    }
cleanup:
    if (status != KC_OK) {
        free(*sources);
        *sources = NULL;
    }
    return status;
}

kc_status kc_network_reader_own_edges(kc_network_reader *reader, int32_t gene, kc_edges *edges,
                                      kc_error *error)
{
    const int64_t *offsets = reader->file->source_offsets;
    return kc_network_reader_rows(reader, offsets[gene], offsets[gene + 1], edges, error);
}

static void mark_source(const kc_network_reader *reader, int32_t source, bool *marks)
{
    const int64_t *offsets = reader->file->source_offsets, step = batch_rows(reader);
    for (int64_t row = offsets[source]; row < offsets[source + 1]; row += step - row % step)
        marks[row / step] = true;
}

kc_status kc_network_reader_mark_batches(kc_network_reader *reader, int32_t gene, bool as_target,
                                         bool *marks, kc_error *error)
{
    int32_t *sources = NULL;
    int64_t count = 0;
    if (as_target)
        KC_CHECK(kc_network_reader_sources(reader, gene, &sources, &count, error));
    mark_source(reader, gene, marks);
    for (int64_t i = 0; i < count; i++)
        mark_source(reader, sources[i], marks);
    free(sources);
    return KC_OK;
}

static kc_status read_unlabelled(void *context, int64_t block, kc_edges *edges, kc_error *error)
{
    kc_network_reader *reader = context;
    int64_t begin = block * KC_BLOCK_ROWS;
    kc_edges_clear(edges);
    KC_CHECK(kc_edges_reserve(edges, KC_BLOCK_ROWS, 0, error));
    edges->count = (size_t)KC_MIN(KC_BLOCK_ROWS, reader->file->info.edges - begin);
    return read_items(reader, begin, edges->count, edges->items, error);
}

kc_status kc_network_reader_cutoffs(kc_network_reader *reader, kc_cutoffs **cutoffs,
                                    kc_error *error)
{
    const kc_network_info *info = &reader->file->info;
    kc_edge_source source = {KC_DIVIDE_UP(info->edges, KC_BLOCK_ROWS), read_unlabelled, reader};
    bool is_by_r = info->selection.rank_by == KC_TOP_BY_R && !info->params.is_joined;
    return kc_cutoffs_find(cutoffs, is_by_r ? info->selection : (kc_selection){0}, &info->genes,
                           source, CUTOFFS_MEMORY, error);
}
