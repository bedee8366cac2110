#include "analysis/export/feed.h"

#include "analysis/export/neighbourhood.h"
#include "core/model/sample_strings.h"
#include "core/select/keep.h"
#include "devices/device.h"

enum { CUTOFFS_MEMORY = 64 << 20, SCORED_BATCH_PAIRS = 512 };

/* Reading a batch takes about as long as preparing this many values of the matrix. */
enum { BATCH_COST = 8000, DEVICE_COST = 20 * BATCH_COST };

#define SIGN_DOUBT 2e-6f /* a stored r is closer than this to the exact one */
#define ON_ZERO 1e-12

struct kc_feed {
    kc_network_reader *reader;
    kc_edge_filter filter;
    bool is_imported, bounds_r;
    kc_neighbourhood near;
    int64_t batch_count, *batches;
    kc_gene_table *table;
    int32_t *table_genes, *in_table; /* each one's number in the file, and the reverse or -1 */
    kc_device *device;               /* set if the edges are computed rather than read */
    kc_strings *strings;
    kc_cutoffs *cutoffs;
    int threads;
    kc_extra_values *extras; /* for each thread; NULL if no extra column is needed */
    bool reads_every_column;
};

static kc_status list_batches(kc_feed *feed, kc_error *error)
{
    int64_t all = kc_network_reader_batch_count(feed->reader);
    KC_CHECK(KC_ALLOCATE(feed->batches, all, error));
    for (int64_t batch = 0; batch < all; batch++)
        if (!feed->near.batches || feed->near.batches[batch])
            feed->batches[feed->batch_count++] = batch;
    return KC_OK;
}

static kc_status prepare_table(kc_feed *feed, int threads, kc_error *error)
{
    const kc_network_info *info = kc_network_reader_info(feed->reader);
    int32_t count = 0;
    kc_matrix matrix;
    KC_CHECK(KC_ALLOCATE(feed->table_genes, info->genes.count, error));
    KC_CHECK(KC_ALLOCATE(feed->in_table, info->genes.count, error));
    for (int32_t gene = 0; gene < info->genes.count; gene++) {
        bool needed = !feed->near.genes || feed->near.genes[gene];
        feed->in_table[gene] = needed ? count : -1;
        if (needed)
            feed->table_genes[count++] = gene;
    }
    KC_CHECK(
        count == info->genes.count
            ? kc_network_reader_matrix(feed->reader, threads, &matrix, error)
            : kc_network_reader_submatrix(feed->reader, feed->table_genes, count, &matrix, error));
    kc_status status = kc_gene_table_create(&feed->table, &matrix, &info->params,
                                            KC_GENE_TABLE_PLAIN, threads, error);
    kc_matrix_free(&matrix);
    return status;
}

/* In a dense network, a gene's edges are spread over most of the file. Without mixtures the index
 * names them all, and the matrix gives back the very same bits for far less work. */
static bool should_compute(const kc_feed *feed, bool has_table)
{
    const kc_network_info *info = kc_network_reader_info(feed->reader);
    if (!feed->near.pairs || kc_network_has_mixtures(info) || feed->is_imported || feed->extras ||
        info->spec_version != KC_SPEC_VERSION)
        return false;
    int64_t values = (int64_t)feed->near.pair_count * info->samples.count;
    return DEVICE_COST + (has_table ? values / 4 : values) < feed->batch_count * BATCH_COST;
}

static kc_status start_device(kc_feed *feed, int threads, kc_error *error)
{
    kc_device_plan plan;
    KC_CHECK(kc_device_open_cpu(&feed->device, KC_ISA_AUTO, error));
    feed->batch_count = (int64_t)KC_DIVIDE_UP(feed->near.pair_count, SCORED_BATCH_PAIRS);
    return kc_device_load(feed->device, feed->table, &(kc_device_options){.threads = threads},
                          &plan, error);
}

static kc_pair in_table(const kc_feed *feed, int32_t source, int32_t target)
{
    return (kc_pair){feed->in_table[source], feed->in_table[target]};
}

static kc_status fail_on_index(kc_error *error)
{
    return kc_fail(error, "damaged network: its index, edges and matrix disagree; copy the file "
                          "again, or make it anew");
}

static kc_status compute_batch(const kc_feed *feed, int64_t batch, int thread, kc_edges *edges,
                               kc_error *error)
{
    size_t first = (size_t)batch * SCORED_BATCH_PAIRS;
    size_t count = KC_MIN(SCORED_BATCH_PAIRS, feed->near.pair_count - first);
    const kc_pair *wanted = feed->near.pairs + first;
    kc_pair pairs[SCORED_BATCH_PAIRS];
    for (size_t i = 0; i < count; i++)
        pairs[i] = in_table(feed, wanted[i].source, wanted[i].target);
    edges->label_bytes = kc_edges_label_bytes(kc_gene_table_samples(feed->table));
    KC_CHECK(kc_device_score_pairs(feed->device, thread, pairs, count, edges, error));
    if (edges->count != count)
        return fail_on_index(error);
    for (size_t i = 0; i < count; i++) {
        edges->items[i].source = wanted[i].source;
        edges->items[i].target = wanted[i].target;
    }
    return KC_OK;
}

static bool has_sign(const kc_feed *feed, const kc_edge *edge, const uint8_t *labels)
{
    double r = edge->r;
    if (fabsf(edge->r) < SIGN_DOUBT && !feed->is_imported)
        r = kc_exact_r(feed->table, in_table(feed, edge->source, edge->target), labels);
    return (feed->filter.sign == KC_SIGN_POSITIVE ? r : -r) > ON_ZERO;
}

static bool has_strength(const kc_feed *feed, kc_edge edge, const uint8_t *labels)
{
    const kc_edge_filter *filter = &feed->filter;
    if (feed->is_imported)
        return fabsf(edge.r) >= (float)filter->mincorr && fabsf(edge.r) <= (float)filter->maxcorr;
    kc_pair pair = in_table(feed, edge.source, edge.target);
    edge.source = pair.source;
    edge.target = pair.target;
    return kc_exact_within(feed->table, &edge, labels, filter->mincorr, filter->maxcorr);
}

static bool has_genes(void *context, const kc_edge *edge, const uint8_t *labels)
{
    const kc_edge_filter *filter = context;
    (void)labels;
    return filter->genes[edge->source] + filter->genes[edge->target] >=
           (filter->match == KC_MATCH_BOTH ? 2 : 1);
}

static bool passes(void *context, const kc_edge *edge, const uint8_t *labels)
{
    const kc_feed *feed = context;
    const kc_edge_filter *filter = &feed->filter;
    return edge->size >= filter->min_size && edge->size <= filter->max_size &&
           !(edge->margin < filter->min_margin) && !(edge->margin > filter->max_margin) &&
           (!feed->cutoffs || kc_cutoffs_admit(feed->cutoffs, edge)) &&
           (!feed->bounds_r || has_strength(feed, *edge, labels)) &&
           (filter->sign == KC_SIGN_ANY || has_sign(feed, edge, labels));
}

static void keep(const kc_feed *feed, int thread, kc_edges *edges, kc_edge_test test, void *context)
{
    if (feed->extras)
        kc_extra_values_keep(&feed->extras[thread], edges, test, context);
    else
        kc_edges_keep(edges, test, context);
}

kc_status kc_feed_read(const kc_feed *feed, kc_network_reader *reader, int64_t batch, int thread,
                       kc_edges *edges, kc_error *error)
{
    int64_t first_row = 0;
    KC_CHECK(feed->device
                 ? compute_batch(feed, batch, thread, edges, error)
                 : kc_network_reader_batch(reader, feed->batches[batch], edges, &first_row, error));
    if (feed->extras)
        KC_CHECK(kc_extra_values_read(&feed->extras[thread], reader, first_row, feed->filter.tests,
                                      feed->reads_every_column, edges, error));
    if (feed->filter.genes) {
        keep(feed, thread, edges, has_genes, (void *)&feed->filter);
        for (size_t i = 0; i < edges->count; i++)
            if (!feed->near.genes[edges->items[i].source] ||
                !feed->near.genes[edges->items[i].target])
                return fail_on_index(error);
    }
    keep(feed, thread, edges, passes, (void *)feed);
    return KC_OK;
}

static kc_status read_candidates(void *context, int64_t batch, kc_edges *edges, kc_error *error)
{
    const kc_feed *feed = context;
    return kc_feed_read(feed, feed->reader, batch, 0, edges, error);
}

kc_status kc_feed_open(kc_feed **opened, kc_network_reader *reader, const kc_edge_filter *filter,
                       kc_feed_wishes wishes, int threads, kc_error *error)
{
    kc_status status;
    const kc_network_info *info = kc_network_reader_info(reader);
    kc_feed *feed;
    *opened = NULL;
    KC_CHECK(KC_ALLOCATE(feed, 1, error));
    *feed = (kc_feed){.reader = reader,
                      .filter = *filter,
                      .threads = threads,
                      .is_imported = info->origin == KC_ORIGIN_IMPORTED,
                      .bounds_r = filter->mincorr > info->params.mincorr ||
                                  filter->maxcorr < info->params.maxcorr};
    if (wishes.extra_columns || (filter->tests && filter->tests->count > 0))
        KC_TRY(KC_ALLOCATE(feed->extras, threads, error));
    if (filter->genes)
        KC_TRY(kc_neighbourhood_find(&feed->near, reader, filter, error));
    KC_TRY(list_batches(feed, error));
    bool needs_table = wishes.samples || feed->bounds_r || filter->sign != KC_SIGN_ANY;
    bool computes = should_compute(feed, needs_table);
    if (needs_table || computes)
        KC_TRY(prepare_table(feed, threads, error));
    if (wishes.samples)
        KC_TRY(kc_strings_create(&feed->strings, feed->table, threads, error));
    if (computes)
        KC_TRY(start_device(feed, threads, error));
    if (kc_selection_is_set(filter->selection)) {
        kc_edge_source source = {feed->batch_count, read_candidates, feed};
        KC_TRY(kc_cutoffs_find(&feed->cutoffs, filter->selection, &info->genes, source,
                               CUTOFFS_MEMORY, error));
    }
    feed->reads_every_column = wishes.extra_columns;
    *opened = feed;
cleanup:
    if (status != KC_OK)
        kc_feed_close(feed);
    return status;
}

int64_t kc_feed_batch_count(const kc_feed *feed)
{
    return feed->batch_count;
}

const kc_extra_values *kc_feed_extra_values(const kc_feed *feed, int thread)
{
    return &feed->extras[thread];
}

void kc_feed_samples(const kc_feed *feed, const kc_edge *edge, const uint8_t *labels, char *codes)
{
    kc_strings_write(feed->strings, in_table(feed, edge->source, edge->target), labels, codes);
}

void kc_feed_close(kc_feed *feed)
{
    if (!feed)
        return;
    kc_device_close(feed->device);
    kc_cutoffs_free(feed->cutoffs);
    kc_neighbourhood_free(&feed->near);
    kc_strings_free(feed->strings);
    for (int thread = 0; feed->extras && thread < feed->threads; thread++)
        kc_extra_values_free(&feed->extras[thread]);
    free(feed->extras);
    free(feed->table);
    free(feed->table_genes);
    free(feed->in_table);
    free(feed->batches);
    free(feed);
}
