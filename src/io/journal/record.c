#include "io/journal/record.h"

#include <string.h>
#include <xxhash.h>
#include <zstd.h>

_Static_assert(sizeof(kc_journal_record) == 80, "the stored layout has no padding");

enum {
    SCORE_BYTES = 6,   /* r and size */
    MIXTURE_BYTES = 6, /* margin, cluster and clusters */
    LONGEST_STEP = 10,
    LONGEST_EDGE = LONGEST_STEP + SCORE_BYTES + MIXTURE_BYTES,
    LABEL_COMPRESSION = 1, /* labels are most of a journal, and shrink to about a third */
};

static uint64_t head_checksum(const kc_journal_record *record, const kc_run_job *job)
{
    return XXH3_64bits_withSeed(record, offsetof(kc_journal_record, checksum), job->checksum);
}

kc_status kc_journal_record_seal(kc_journal_record *record, const kc_run_job *job,
                                 const kc_piece *payload, int pieces, kc_error *error)
{
    XXH3_state_t *state = XXH3_createState();
    if (!state)
        return kc_fail(error, "out of memory");
    XXH3_64bits_reset(state);
    record->payload_bytes = 0;
    for (int i = 0; i < pieces; i++) {
        XXH3_64bits_update(state, payload[i].data, payload[i].length);
        record->payload_bytes += payload[i].length;
    }
    record->payload_checksum = XXH3_64bits_digest(state);
    record->checksum = head_checksum(record, job);
    XXH3_freeState(state);
    return KC_OK;
}

static bool has_possible_counts(const kc_journal_record *record, const kc_run_job *job)
{
    kc_pair_range range = record->range;
    return range.begin >= 0 && range.begin < range.end && range.end <= kc_pair_count(job->genes) &&
           record->edges >= 0 &&
           (uint64_t)record->edges <= record->payload_bytes / (1 + SCORE_BYTES) &&
           (uint64_t)record->borderline.kept <= UINT32_MAX &&
           (uint64_t)record->borderline.dropped <= UINT32_MAX;
}

bool kc_journal_record_is_sound(const kc_journal_record *record, const kc_run_job *job)
{
    return record->checksum == head_checksum(record, job) && record->kind >= KC_RECORD_EDGES &&
           record->kind <= (job->format_version > 1 ? KC_RECORD_DATA : KC_RECORD_END) &&
           (record->kind != KC_RECORD_EDGES || has_possible_counts(record, job));
}

/* The pairs among which a range's edges lie. */
static kc_pair_range pairs_of(const kc_run_job *job, kc_pair_range range)
{
    return job->pair_set == KC_PAIRS_ALL ? range : (kc_pair_range){0, kc_pair_count(job->genes)};
}

static bool has_possible_fields(const kc_edge *edge, int32_t samples)
{
    return (edge->cluster >= 1) & (edge->cluster <= edge->clusters) &
           (edge->clusters <= KC_MAX_CLUSTERS) & (edge->size <= samples) & (fabsf(edge->r) <= 1);
}

bool kc_journal_record_can_hold(const kc_run_job *job, kc_pair_range range, const kc_edges *edges)
{
    range = pairs_of(job, range);
    int64_t last = range.begin;
    int last_cluster = 0;
    size_t rows = 0;
    bool sound = true;
    for (size_t i = 0; i < edges->count; i++) {
        const kc_edge *edge = &edges->items[i];
        int64_t number = kc_pair_number(edge->source, edge->target);
        sound &= (edge->target >= 0) & (edge->target < edge->source) &
                 ((number > last) | ((number == last) & (edge->cluster > last_cluster))) &
                 has_possible_fields(edge, job->samples);
        rows += kc_edge_has_labels(edge);
        last = number;
        last_cluster = edge->cluster;
    }
    return sound && last < range.end && edges->labels.length == rows * edges->label_bytes;
}

static uint8_t *put_edge(uint8_t *next, const kc_edge *edge, int64_t pairs_since_last)
{
    bool is_mixture = edge->clusters > 1 || edge->margin != INFINITY;
    uint64_t step = (uint64_t)pairs_since_last << 1 | is_mixture;
    for (; step >= 0x80; step >>= 7)
        *next++ = (uint8_t)(step | 0x80);
    *next++ = (uint8_t)step;
    memcpy(next, &edge->r, 4);
    memcpy(next + 4, &edge->size, 2);
    next += SCORE_BYTES;
    if (!is_mixture)
        return next;
    memcpy(next, &edge->margin, 4);
    next[4] = edge->cluster;
    next[5] = edge->clusters;
    return next + MIXTURE_BYTES;
}

static kc_status put_labels(const kc_bytes *labels, kc_bytes *bytes, kc_error *error)
{
    if (labels->length == 0)
        return KC_OK;
    size_t room = ZSTD_compressBound(labels->length);
    KC_CHECK(kc_bytes_reserve(bytes, room, error));
    size_t packed = ZSTD_compress(bytes->data + bytes->length, room, labels->data, labels->length,
                                  LABEL_COMPRESSION);
    if (ZSTD_isError(packed))
        return kc_fail(error, "cannot compress labels: %s", ZSTD_getErrorName(packed));
    bytes->length += packed;
    return KC_OK;
}

kc_status kc_journal_record_encode(kc_journal_record record, const kc_run_job *job,
                                   const kc_edges *edges, kc_bytes *bytes, kc_error *error)
{
    size_t start = bytes->length;
    KC_CHECK(kc_bytes_reserve(bytes, sizeof record + edges->count * LONGEST_EDGE, error));
    uint8_t *next = bytes->data + start + sizeof record;
    int64_t last = pairs_of(job, record.range).begin;
    for (size_t i = 0; i < edges->count; i++) {
        kc_edge edge = edges->items[i];
        int64_t number = kc_pair_number(edge.source, edge.target);
        next = put_edge(next, &edge, number - last);
        last = number;
    }
    bytes->length = (size_t)(next - bytes->data);
    KC_CHECK(put_labels(&edges->labels, bytes, error));

    record.kind = KC_RECORD_EDGES;
    record.edges = (int64_t)edges->count;
    kc_piece payload = {bytes->data + start + sizeof record, bytes->length - start - sizeof record};
    KC_CHECK(kc_journal_record_seal(&record, job, &payload, 1, error));
    memcpy(bytes->data + start, &record, sizeof record);
    return KC_OK;
}

kc_status kc_journal_record_wrap(kc_journal_record record, const kc_run_job *job, kc_piece data,
                                 kc_bytes *bytes, kc_error *error)
{
    record.kind = KC_RECORD_DATA;
    KC_CHECK(kc_journal_record_seal(&record, job, &data, 1, error));
    KC_CHECK(kc_bytes_append(bytes, &record, sizeof record, error));
    return kc_bytes_append(bytes, data.data, data.length, error);
}

/* Fills all but the genes. Returns where the next edge starts, or NULL if this one is cut short. */
static const uint8_t *take_edge(const uint8_t *next, const uint8_t *end, kc_edge *edge,
                                uint64_t *pairs_since_last)
{
    uint64_t step = 0;
    for (int shift = 0;; shift += 7) {
        if (next == end || shift >= 7 * LONGEST_STEP)
            return NULL;
        step |= (uint64_t)(*next & 0x7f) << shift;
        if (*next++ < 0x80)
            break;
    }
    bool is_mixture = step & 1;
    if (end - next < SCORE_BYTES + (is_mixture ? MIXTURE_BYTES : 0))
        return NULL;
    *pairs_since_last = step >> 1;
    *edge = (kc_edge){.margin = INFINITY, .cluster = 1, .clusters = 1};
    memcpy(&edge->r, next, 4);
    memcpy(&edge->size, next + 4, 2);
    next += SCORE_BYTES;
    if (!is_mixture)
        return next;
    memcpy(&edge->margin, next, 4);
    edge->cluster = next[4];
    edge->clusters = next[5];
    return next + MIXTURE_BYTES;
}

static kc_status malformed(kc_error *error)
{
    return kc_fail(error, "a record holds impossible edges");
}

static kc_status take_labels(const uint8_t *packed, size_t length, kc_bytes *labels,
                             kc_error *error)
{
    if (length == 0)
        return KC_OK;
    unsigned long long stated = ZSTD_getFrameContentSize(packed, length);
    if (stated == 0 || stated > KC_RECORD_MOST_LABEL_BYTES)
        return malformed(error);
    KC_CHECK(kc_bytes_reserve(labels, stated, error));
    if (ZSTD_decompress(labels->data, stated, packed, length) != stated)
        return malformed(error);
    labels->length = stated;
    return KC_OK;
}

kc_status kc_journal_record_decode(const kc_journal_record *record, const kc_run_job *job,
                                   const uint8_t *payload, kc_edges *edges, kc_error *error)
{
    kc_edges_clear(edges);
    edges->label_bytes = kc_edges_label_bytes(job->samples);
    if (!has_possible_counts(record, job))
        return malformed(error);
    if (record->payload_bytes == 0)
        return KC_OK;
    KC_CHECK(kc_edges_reserve(edges, (size_t)record->edges, 0, error));
    const uint8_t *next = payload, *end = payload + record->payload_bytes;
    kc_pair_range range = pairs_of(job, record->range);
    int64_t number = range.begin, row_begin = 0;
    int32_t source = 1;
    size_t rows = 0;
    for (int64_t i = 0; i < record->edges; i++) {
        kc_edge *edge = &edges->items[i];
        uint64_t step = 0;
        next = take_edge(next, end, edge, &step);
        if (!next || step >= (uint64_t)(range.end - number) ||
            !has_possible_fields(edge, job->samples) ||
            (step == 0 && i > 0 && edge->cluster <= edge[-1].cluster))
            return malformed(error);
        rows += kc_edge_has_labels(edge);
        number += (int64_t)step;
        if (number - row_begin >= source) {
            source = kc_pair_at(number).source;
            row_begin = kc_pair_count(source);
        }
        edge->source = source;
        edge->target = (int32_t)(number - row_begin);
    }
    edges->count = (size_t)record->edges;
    KC_CHECK(take_labels(next, (size_t)(end - next), &edges->labels, error));
    return edges->labels.length == rows * edges->label_bytes ? KC_OK : malformed(error);
}
