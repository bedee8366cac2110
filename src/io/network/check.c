/* Checks a network against itself: checksums, order, index and digest. */
#include "io/network/access.h"

#include "core/random.h"

#include <stdatomic.h>
#include <string.h>

enum {
    WHOLE_CHECK_BYTES = 256 << 20,
    SAMPLED_CHUNKS = 128,
    SAMPLED_GENES = 64,
    SAMPLED_LINKS = 16
};
enum { GENES_PER_TASK = 256 };

typedef struct {
    int id;
    kc_hash *hashes;
} column_hashes;

/* The edges and the index each add up a hash of every pair, and must come to the same sum. */
typedef struct {
    atomic_uint_fast64_t from_edges, from_index;
} pair_sums;

static uint64_t hash_pair(int32_t source, int32_t target)
{
    return kc_random_next(&(kc_random){(uint64_t)source << 32 | (uint32_t)target});
}

static kc_status hash_chunk(void *context, kc_network_reader *reader, int64_t chunk, int thread,
                            kc_error *error)
{
    column_hashes *work = context;
    const kc_column *column = &reader->file->columns[work->id];
    const kc_column_cache *cache = &reader->caches[work->id];
    KC_CHECK(kc_access_load(reader, work->id, chunk * column->chunk_rows, error));
    work->hashes[chunk] =
        kc_format_hash(cache->data, (size_t)(cache->end - cache->begin) * column->row_bytes);
    (void)thread;
    return KC_OK;
}

static kc_status hash_column(kc_network_reader *reader, int threads, int id, kc_hash *chain,
                             kc_error *error)
{
    int64_t chunks = kc_format_chunks(&reader->file->columns[id]);
    column_hashes work = {.id = id};
    KC_CHECK(KC_ALLOCATE(work.hashes, chunks, error));
    kc_status status =
        kc_network_reader_parallel(reader, threads, chunks, hash_chunk, &work, error);
    for (int64_t chunk = 0; chunk < chunks; chunk++)
        kc_format_chain(chain, work.hashes[chunk]);
    free(work.hashes);
    return status;
}

static kc_status check_digest(kc_network_reader *reader, int threads, kc_error *error)
{
    kc_status status = KC_OK;
    const kc_network_file *file = reader->file;
    char digest[sizeof file->info.digest];
    kc_column *columns;
    KC_CHECK(KC_ALLOCATE(columns, file->column_count, error));
    for (int id = 0; id < file->column_count; id++) {
        columns[id] = file->columns[id];
        if (columns[id].in_digest)
            KC_TRY(hash_column(reader, threads, id, &columns[id].hash, error));
    }
    kc_format_digest(&file->info, columns, file->column_count, digest);
    if (strcmp(digest, file->info.digest) != 0)
        status = kc_access_damaged(reader, "the content", "does not match its digest", error);
cleanup:
    free(columns);
    return status;
}

/* The block's edges against the row above them, the source column and the offsets of labels. */
static kc_status check_block(void *context, kc_network_reader *reader, int64_t block, int thread,
                             kc_error *error)
{
    enum { PART_ROWS = 1024 }; /* so that wide labels take little memory */
    kc_status status;
    const kc_network_file *file = reader->file;
    int64_t begin = block * KC_BLOCK_ROWS, end = KC_MIN(begin + KC_BLOCK_ROWS, file->info.edges);
    int64_t labelled = 0;
    uint64_t sum = 0;
    bool agrees = true;
    kc_edges edges = {0};
    KC_TRY(kc_network_reader_rows(reader, begin - 1, begin + 1, &edges, error));
    KC_TRY(kc_access_load(reader, KC_COLUMN_SOURCE, begin, error));
    for (int64_t row = begin; row < end; row += PART_ROWS) {
        KC_TRY(
            kc_network_reader_rows(reader, row, KC_MIN(row + PART_ROWS + 1, end), &edges, error));
        const int32_t *sources = kc_access_at(reader, KC_COLUMN_SOURCE, row);
        for (size_t i = 0; i < KC_MIN(edges.count, PART_ROWS); i++) {
            agrees &= sources[i] == edges.items[i].source;
            labelled += kc_edge_has_labels(&edges.items[i]);
            sum += hash_pair(edges.items[i].source, edges.items[i].target);
        }
    }
    if (kc_network_has_mixtures(&file->info))
        agrees &= labelled == file->label_offsets[block + 1] - file->label_offsets[block];
    if (!agrees)
        status = kc_access_damaged(reader, "/index", "does not match the edges", error);
    ((pair_sums *)context)->from_edges += sum;
cleanup:
    kc_edges_free(&edges);
    (void)thread;
    return status;
}

static kc_status sum_index(void *context, kc_network_reader *reader, int64_t task, int thread,
                           kc_error *error)
{
    int32_t end = (int32_t)KC_MIN((task + 1) * GENES_PER_TASK, reader->file->info.genes.count);
    uint64_t sum = 0;
    for (int32_t gene = (int32_t)task * GENES_PER_TASK; gene < end; gene++) {
        int32_t *sources;
        int64_t count;
        KC_CHECK(kc_network_reader_sources(reader, gene, &sources, &count, error));
        for (int64_t i = 0; i < count; i++)
            sum += hash_pair(sources[i], gene);
        free(sources);
    }
    ((pair_sums *)context)->from_index += sum;
    (void)thread;
    return KC_OK;
}

kc_status kc_network_reader_check(kc_network_reader *reader, int threads, kc_error *error)
{
    const kc_network_info *info = &reader->file->info;
    pair_sums sums = {0, 0};
    KC_CHECK(kc_network_reader_parallel(reader, threads, KC_DIVIDE_UP(info->edges, KC_BLOCK_ROWS),
                                        check_block, &sums, error));
    KC_CHECK(kc_network_reader_parallel(reader, threads,
                                        KC_DIVIDE_UP((int64_t)info->genes.count, GENES_PER_TASK),
                                        sum_index, &sums, error));
    if (sums.from_edges != sums.from_index)
        return kc_access_damaged(reader, "/index", "does not match the edges", error);
    return check_digest(reader, threads, error);
}

/* A few of the pairs that the index lists for a gene must be among the edges. */
static kc_status sample_links(kc_network_reader *reader, int32_t gene, kc_random *random,
                              kc_error *error)
{
    kc_status status = KC_OK;
    kc_edges edges = {0};
    int32_t *sources;
    int64_t count;
    KC_CHECK(kc_network_reader_sources(reader, gene, &sources, &count, error));
    for (int i = 0; i < KC_MIN(count, SAMPLED_LINKS); i++) {
        kc_pair pair = {sources[kc_random_below(random, count)], gene};
        KC_TRY(kc_network_reader_pair(reader, pair, &edges, error));
        if (edges.count == 0)
            KC_TRY(kc_access_damaged(reader, "/index", "does not match the edges", error));
    }
cleanup:
    kc_edges_free(&edges);
    free(sources);
    return status;
}

static kc_status check_sample(void *seed, kc_network_reader *reader, int64_t number, int thread,
                              kc_error *error)
{
    const kc_network_file *file = reader->file;
    kc_random random = {*(const uint64_t *)seed ^ hash_pair((int32_t)number, 0)};
    for (int id = 0; id < file->column_count; id++)
        if (file->columns[id].rows > 0)
            KC_CHECK(kc_access_load(reader, id, kc_random_below(&random, file->columns[id].rows),
                                    error));
    if (file->info.edges == 0)
        return KC_OK;
    int64_t row = kc_random_below(&random, file->info.edges);
    KC_CHECK(check_block(&(pair_sums){0, 0}, reader, row / KC_BLOCK_ROWS, thread, error));
    int32_t gene = kc_access_owner(file->target_offsets, file->info.genes.count, row);
    return number < SAMPLED_GENES ? sample_links(reader, gene, &random, error) : KC_OK;
}

kc_status kc_network_reader_check_quickly(kc_network_reader *reader, int threads, uint64_t seed,
                                          bool *whole, kc_error *error)
{
    *whole = reader->file->info.file_bytes <= WHOLE_CHECK_BYTES;
    return *whole ? kc_network_reader_check(reader, threads, error)
                  : kc_network_reader_parallel(reader, threads, SAMPLED_CHUNKS, check_sample, &seed,
                                               error);
}
