#include "io/network/indexer.h"

#include "core/parallel.h"
#include "core/scratch.h"

/* A page is a little under 16 kB, so that the open pages fall into different cache sets. */
enum { MAX_BUCKETS = 512, PAGE_ENTRIES = 4076, WINDOW_ROWS = 1 << 20, MAX_WINDOWS = 4 };

/* A bucket's pages form a chain from the newest, which is in memory, back to the oldest. */
typedef struct {
    int64_t previous; /* 1 + its offset in the scratch file; 0 for none */
    int32_t first_source, count;
    uint32_t entries[PAGE_ENTRIES]; /* (source - first_source) << shift | the target's low bits */
} bucket_page;

struct kc_indexer {
    int32_t genes;
    int shift; /* a target's bucket is target >> shift */
    /* Until the end, [gene + 1] counts the gene's edges. */
    int64_t *source_offsets, *target_offsets;
    bucket_page *pages;
    kc_scratch scratch;
};

/* Consecutive windows of the index, sorted side by side. */
typedef struct {
    const kc_indexer *indexer;
    int64_t first_row, window_rows;
    int32_t *sources;
} window_round;

static int bucket_shift(int32_t genes)
{
    int shift = 0;
    while (genes >> shift >= MAX_BUCKETS)
        shift++;
    return shift;
}

static size_t bucket_count(int32_t genes)
{
    return (size_t)(genes >> bucket_shift(genes)) + 1;
}

size_t kc_indexer_least_memory(int32_t genes)
{
    size_t cursors = sizeof(int64_t) << bucket_shift(genes);
    return 2 * ((size_t)genes + 1) * sizeof(int64_t) + bucket_count(genes) * sizeof(bucket_page) +
           KC_SCRATCH_MEMORY + WINDOW_ROWS * sizeof(int32_t) +
           MAX_WINDOWS * (cursors + sizeof(bucket_page));
}

kc_status kc_indexer_create(kc_indexer **created, int32_t genes, const kc_output *output,
                            kc_error *error)
{
    kc_status status;
    kc_indexer *indexer;
    *created = NULL;
    KC_CHECK(KC_ALLOCATE(indexer, 1, error));
    *indexer = (kc_indexer){.genes = genes, .shift = bucket_shift(genes), .scratch.output = output};
    KC_TRY(KC_ALLOCATE(indexer->source_offsets, (size_t)genes + 1, error));
    KC_TRY(KC_ALLOCATE(indexer->target_offsets, (size_t)genes + 1, error));
    KC_TRY(KC_ALLOCATE(indexer->pages, bucket_count(genes), error));
    *created = indexer;
cleanup:
    if (status != KC_OK)
        kc_indexer_free(indexer);
    return status;
}

static kc_status turn_page(kc_indexer *indexer, bucket_page *page, int32_t source, kc_error *error)
{
    if (page->count > 0) {
        int64_t offset = indexer->scratch.length;
        KC_CHECK(kc_scratch_append(&indexer->scratch, page, sizeof *page, error));
        page->previous = offset + 1;
    }
    page->first_source = source;
    page->count = 0;
    return KC_OK;
}

kc_status kc_indexer_add(kc_indexer *indexer, const int32_t *sources, const int32_t *targets,
                         int64_t count, kc_error *error)
{
    int shift = indexer->shift;
    uint32_t low_bits = (1u << shift) - 1, widest_span = UINT32_MAX >> shift;
    for (int64_t i = 0; i < count;) {
        int32_t source = sources[i];
        int64_t first = i;
        for (; i < count && sources[i] == source; i++) {
            bucket_page *page = &indexer->pages[targets[i] >> shift];
            if (page->count == PAGE_ENTRIES ||
                (uint32_t)(source - page->first_source) > widest_span)
                KC_CHECK(turn_page(indexer, page, source, error));
            page->entries[page->count++] = (uint32_t)(source - page->first_source) << shift |
                                           ((uint32_t)targets[i] & low_bits);
            indexer->target_offsets[targets[i] + 1]++;
        }
        indexer->source_offsets[source + 1] += i - first;
    }
    return KC_OK;
}

/* The first row of a bucket's part of the index. */
static int64_t bucket_start(const kc_indexer *indexer, size_t bucket)
{
    return indexer->target_offsets[KC_MIN(bucket << indexer->shift, (size_t)indexer->genes)];
}

/* Puts those of a bucket's sources that fall in rows begin to end - 1 into `window`. */
static kc_status sort_bucket(const kc_indexer *indexer, size_t bucket, int64_t begin, int64_t end,
                             int32_t *window, kc_error *error)
{
    kc_status status = KC_OK;
    int shift = indexer->shift;
    size_t first = bucket << shift, width = (size_t)1 << shift;
    int64_t *cursors;
    bucket_page loaded;
    KC_CHECK(KC_ALLOCATE(cursors, width, error));
    for (size_t i = 0; i < width && first + i < (size_t)indexer->genes; i++)
        cursors[i] = indexer->target_offsets[first + i + 1] - begin;
    for (const bucket_page *page = &indexer->pages[bucket];; page = &loaded) {
        for (int32_t i = page->count - 1; i >= 0; i--) {
            int64_t row = --cursors[page->entries[i] & (width - 1)];
            if (row >= 0 && row < end - begin)
                window[row] = page->first_source + (int32_t)(page->entries[i] >> shift);
        }
        if (page->previous == 0)
            break;
        KC_TRY(
            kc_scratch_read(&indexer->scratch, page->previous - 1, &loaded, sizeof loaded, error));
    }
cleanup:
    free(cursors);
    return status;
}

static kc_status sort_window(void *context, int64_t number, int thread, kc_error *error)
{
    const window_round *round = context;
    const kc_indexer *indexer = round->indexer;
    int64_t begin = round->first_row + number * round->window_rows;
    int64_t end = begin + round->window_rows;
    for (size_t bucket = 0; bucket < bucket_count(indexer->genes); bucket++)
        if (bucket_start(indexer, bucket) < end && bucket_start(indexer, bucket + 1) > begin)
            KC_CHECK(sort_bucket(indexer, bucket, begin, end,
                                 round->sources + number * round->window_rows, error));
    (void)thread;
    return KC_OK;
}

/* Each source becomes its distance from the one before, or for a target's first, from the target.
 * `target` and `previous` carry over from the rows before. */
static void take_steps(const int64_t *offsets, int64_t first_row, int32_t *sources, int64_t count,
                       int32_t *target, int32_t *previous)
{
    for (int64_t i = 0; i < count;) {
        while (offsets[*target + 1] <= first_row + i)
            *previous = ++*target;
        int32_t last = *previous;
        for (int64_t end = KC_MIN(count, offsets[*target + 1] - first_row); i < end; i++) {
            int32_t source = sources[i];
            sources[i] = source - last;
            last = source;
        }
        *previous = last;
    }
}

kc_status kc_indexer_write(kc_indexer *indexer, kc_packer *packer, kc_column_tail *tails,
                           int threads, size_t memory, kc_error *error)
{
    kc_status status = KC_OK;
    int32_t genes = indexer->genes, target = 0, previous = 0;
    for (int32_t gene = 0; gene < genes; gene++) {
        indexer->source_offsets[gene + 1] += indexer->source_offsets[gene];
        indexer->target_offsets[gene + 1] += indexer->target_offsets[gene];
    }
    KC_CHECK(kc_packer_put(packer, &tails[KC_COLUMN_SOURCE_OFFSETS], indexer->source_offsets,
                           (int64_t)genes + 1, error));
    KC_CHECK(kc_packer_put(packer, &tails[KC_COLUMN_TARGET_OFFSETS], indexer->target_offsets,
                           (int64_t)genes + 1, error));

    /* A bucket is read once for each window that it overlaps. Past some 1e9 edges, the windows
     * widen to keep that to a few times. */
    int64_t rows = indexer->target_offsets[genes], wanted = WINDOW_ROWS;
    int64_t affordable = WINDOW_ROWS + (int64_t)(memory / sizeof(int32_t));
    for (size_t bucket = 0; bucket < bucket_count(genes); bucket++)
        wanted =
            KC_MAX(wanted, (bucket_start(indexer, bucket + 1) - bucket_start(indexer, bucket)) / 4);
    window_round round = {.indexer = indexer,
                          .window_rows = KC_MAX(KC_MIN(wanted, affordable), WINDOW_ROWS)};
    int64_t round_rows =
        round.window_rows * KC_MIN(KC_MIN(threads, MAX_WINDOWS), affordable / round.window_rows);
    KC_CHECK(KC_ALLOCATE(round.sources, KC_MIN(round_rows, rows), error));
    for (; round.first_row < rows; round.first_row += round_rows) {
        int64_t count = KC_MIN(round_rows, rows - round.first_row);
        KC_TRY(kc_parallel_for(threads, KC_DIVIDE_UP(count, round.window_rows), sort_window, &round,
                               error));
        take_steps(indexer->target_offsets, round.first_row, round.sources, count, &target,
                   &previous);
        KC_TRY(kc_packer_put(packer, &tails[KC_COLUMN_SOURCE_STEPS], round.sources, count, error));
    }
cleanup:
    free(round.sources);
    return status;
}

void kc_indexer_free(kc_indexer *indexer)
{
    if (!indexer)
        return;
    kc_scratch_free(&indexer->scratch);
    free(indexer->source_offsets);
    free(indexer->target_offsets);
    free(indexer->pages);
    free(indexer);
}
