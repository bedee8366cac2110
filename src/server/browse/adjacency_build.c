/* One pass deals the entries to buckets of consecutive genes, each in its final place in the file.
 * Then each bucket is sorted in memory. */
#include "server/browse/adjacency.h"

#include "analysis/edge_pass/scan.h"
#include "core/output.h"
#include "core/stats/sort.h"

#include <errno.h>
#include <unistd.h>

enum { BUCKET_BYTES = 16 << 20, BUFFER_BYTES = 16 << 10 };

typedef struct {
    int32_t first_gene;
    int64_t written; /* entries */
    kc_bytes buffer;
} bucket;

typedef struct {
    kc_adjacency *adjacency;
    int file;
    bucket *buckets;
    int32_t bucket_count, *bucket_of;
    int64_t *unseen;  /* of each gene's entries */
    kc_bytes entries; /* of the batch in hand */
} builder;

static kc_status write_at(const builder *b, int64_t entry, const kc_bytes *bytes, kc_error *error)
{
    off_t start = entry * (off_t)b->adjacency->stride;
    for (size_t done = 0; done < bytes->length;) {
        ssize_t part = pwrite(b->file, bytes->data + done, bytes->length - done, start + done);
        if (part <= 0)
            return kc_output_fail("the network's index", errno, error);
        done += (size_t)part;
    }
    return KC_OK;
}

static kc_status flush(const builder *b, bucket *to, kc_error *error)
{
    KC_CHECK(write_at(b, b->adjacency->offsets[to->first_gene] + to->written, &to->buffer, error));
    to->written += (int64_t)(to->buffer.length / b->adjacency->stride);
    to->buffer.length = 0;
    return KC_OK;
}

static kc_status fail_mismatch(kc_error *error)
{
    return kc_fail(error, "damaged network: its index does not match its edges; copy the file "
                          "again, or make it anew");
}

static kc_status deal(builder *b, const kc_link_entry *entry, kc_error *error)
{
    bucket *to = &b->buckets[b->bucket_of[entry->gene]];
    if (--b->unseen[entry->gene] < 0)
        return fail_mismatch(error);
    KC_CHECK(kc_bytes_append(&to->buffer, entry, b->adjacency->stride, error));
    return to->buffer.length >= BUFFER_BYTES ? flush(b, to, error) : KC_OK;
}

static kc_link_entry *entry_at(const builder *b, const kc_bytes *entries, size_t index)
{
    return (kc_link_entry *)(entries->data + index * b->adjacency->stride);
}

static kc_status fill_tails(builder *b, const kc_pass_batch *batch, kc_error *error)
{
    kc_status status = KC_OK;
    kc_adjacency *adjacency = b->adjacency;
    const kc_bytes *entries = &b->entries;
    size_t q_bytes = kc_adjacency_q_bytes(adjacency), count = batch->edges.count;
    int64_t row = batch->first_row, end = row + (int64_t)count;
    double *values, bound = log10(KC_CONDITION_MAX_Q);
    KC_CHECK(KC_ALLOCATE(values, 2 * count, error));
    if (q_bytes) {
        KC_TRY(
            kc_network_reader_extra(batch->reader, adjacency->q_column, row, end, values, error));
        for (size_t i = 0; i < count; i++)
            memcpy(entry_at(b, entries, i)->tail, &values[i], q_bytes);
    }
    if (adjacency->score_column >= 0) {
        KC_TRY(kc_network_reader_extra(batch->reader, adjacency->score_column, row, end, values,
                                       error));
        KC_TRY(kc_network_reader_extra(batch->reader, adjacency->rank_column, row, end,
                                       values + count, error));
        for (size_t i = 0; i < count; i++) {
            double rank = values[count + i];
            kc_link_score score = {NAN, 0};
            if (rank >= 1 && rank <= INT32_MAX)
                score = (kc_link_score){(float)values[i], (int32_t)rank};
            memcpy(entry_at(b, entries, i)->tail + q_bytes, &score, sizeof score);
        }
    }
    for (int32_t test = 0; test < adjacency->conditions.count; test++) {
        int32_t column = adjacency->conditions.tests[test].columns[KC_TEST_LOG10_Q];
        KC_TRY(kc_network_reader_extra(batch->reader, column, row, end, values, error));
        for (size_t i = 0; i < count; i++) {
            bool has = values[i] <= bound;
            uint8_t *bits = entry_at(b, entries, i)->tail + kc_adjacency_conditions_at(adjacency);
            bits[test / 8] |= (uint8_t)(has << test % 8);
            adjacency->condition_edges[test] += has;
        }
    }
cleanup:
    free(values);
    return status;
}

static kc_status deal_batch(void *context, kc_pass_batch *batch, kc_error *error)
{
    builder *b = context;
    const kc_edges *edges = &batch->edges;
    kc_bytes *entries = &b->entries;
    KC_CHECK(kc_bytes_reserve(entries, edges->count * b->adjacency->stride + 1, error));
    memset(entries->data, 0, edges->count * b->adjacency->stride);
    KC_CHECK(fill_tails(b, batch, error));
    for (size_t i = 0; i < edges->count; i++) {
        const kc_edge *edge = &edges->items[i];
        kc_link_entry *entry = entry_at(b, entries, i);
        *entry = (kc_link_entry){edge->source, edge->target,  edge->r,
                                 edge->size,   edge->cluster, edge->clusters};
        KC_CHECK(deal(b, entry, error));
        entry->gene = edge->target;
        entry->other = edge->source;
        KC_CHECK(deal(b, entry, error));
        b->adjacency->weakest = KC_MIN(b->adjacency->weakest, fabsf(edge->r));
    }
    return KC_OK;
}

static kc_status deal_all(builder *b, kc_pass_input input, kc_error *error)
{
    b->adjacency->weakest = input.info->edges > 0;
    KC_CHECK(kc_pass_scan(&input, &(kc_edge_pass){b, .in_order = deal_batch}, error));
    for (int32_t gene = 0; gene < b->adjacency->genes; gene++)
        if (b->unseen[gene] != 0)
            return fail_mismatch(error);
    return KC_OK;
}

/* Falls as |r| rises. An |r| of at most 1 has 30 bits. */
static uint64_t weakness_of(const void *entry)
{
    uint32_t bits;
    memcpy(&bits, &((const kc_link_entry *)entry)->r, sizeof bits);
    return ~bits;
}

/* A stable sort of a bucket's entries, by gene and then by falling |r|. */
static void sort_entries(const builder *b, const bucket *whole, kc_bytes *entries, kc_bytes *spare)
{
    const int64_t *offsets = b->adjacency->offsets;
    size_t stride = b->adjacency->stride, count = entries->length / stride;
    kc_sort_radix(entries->data, spare->data, count, stride, weakness_of, 3, 10);
    for (size_t i = 0; i < count; i++) {
        const kc_link_entry *entry = entry_at(b, spare, i);
        int64_t place =
            offsets[entry->gene] - offsets[whole->first_gene] + b->unseen[entry->gene]++;
        memcpy(entry_at(b, entries, (size_t)place), entry, stride);
    }
}

static kc_status sort_buckets(builder *b, kc_error *error)
{
    kc_status status = KC_OK;
    kc_bytes entries = {0}, spare = {0};
    size_t stride = b->adjacency->stride;
    for (bucket *each = b->buckets; each < b->buckets + b->bucket_count; each++) {
        KC_TRY(flush(b, each, error));
        int64_t first = b->adjacency->offsets[each->first_gene];
        size_t bytes = (size_t)each->written * stride;
        entries.length = spare.length = 0;
        KC_TRY(kc_bytes_reserve(&entries, bytes, error));
        KC_TRY(kc_bytes_reserve(&spare, bytes, error));
        entries.length = spare.length = bytes;
        if (pread(b->file, entries.data, bytes, first * (off_t)stride) != (ssize_t)bytes)
            KC_TRY(kc_fail(error, "cannot read the network's index back; check the disk"));
        sort_entries(b, each, &entries, &spare);
        KC_TRY(write_at(b, first, &entries, error));
    }
cleanup:
    kc_bytes_free(&entries);
    kc_bytes_free(&spare);
    return status;
}

static kc_status plan_buckets(builder *b, kc_error *error)
{
    const int64_t *offsets = b->adjacency->offsets;
    int64_t most = BUCKET_BYTES / (int64_t)b->adjacency->stride;
    int32_t genes = b->adjacency->genes;
    /* Any two neighbouring buckets hold more than `most` entries. */
    KC_CHECK(KC_ALLOCATE(b->buckets, 2 * offsets[genes] / most + 2, error));
    KC_CHECK(KC_ALLOCATE(b->bucket_of, genes, error));
    KC_CHECK(KC_ALLOCATE(b->unseen, genes, error));
    for (int32_t gene = 0, first = 0; gene < genes; gene++) {
        if (gene == 0 || offsets[gene + 1] - offsets[first] > most)
            b->buckets[b->bucket_count++].first_gene = first = gene;
        b->bucket_of[gene] = b->bucket_count - 1;
        b->unseen[gene] = offsets[gene + 1] - offsets[gene];
    }
    return KC_OK;
}

kc_status kc_adjacency_build(kc_adjacency *adjacency, kc_network_reader *reader, int file,
                             kc_error *error)
{
    kc_status status;
    builder b = {.adjacency = adjacency, .file = file};
    KC_TRY(plan_buckets(&b, error));
    KC_TRY(deal_all(&b, kc_pass_borrow(reader, 1), error));
    KC_TRY(sort_buckets(&b, error));
cleanup:
    for (int32_t i = 0; i < b.bucket_count; i++)
        kc_bytes_free(&b.buckets[i].buffer);
    kc_bytes_free(&b.entries);
    free(b.buckets);
    free(b.bucket_of);
    free(b.unseen);
    return status;
}
