#include "analysis/export/feed.h"

#include "analysis/export/neighbourhood.h"
#include "core/model/sample_strings.h"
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
    kc_pass_source source;
    int64_t *batches; /* the file's number for each of the source's */
    kc_gene_table *table;
    int32_t *table_genes, *in_table; /* each one's number in the file, and the reverse or -1 */
    kc_device *device;               /* set if the edges are computed rather than read */
    kc_strings *strings;
    kc_cutoffs *cutoffs;
    int32_t *reads, read_count; /* none, or a place for each extra column */
    kc_pass_batch candidates;   /* while the cut-offs are sought */
};

static kc_status list_batches(kc_feed *feed, kc_error *error)
{
    int64_t all = kc_network_reader_batch_count(feed->reader);
    KC_CHECK(KC_ALLOCATE(feed->batches, all, error));
    for (int64_t batch = 0; batch < all; batch++)
        if (!feed->near.batches || feed->near.batches[batch])
            feed->batches[feed->source.batches++] = batch;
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
    if (!feed->near.pairs || kc_network_has_mixtures(info) || feed->is_imported || feed->reads ||
        info->spec_version != KC_SPEC_VERSION)
        return false;
    int64_t values = (int64_t)feed->near.pair_count * info->samples.count;
    return DEVICE_COST + (has_table ? values / 4 : values) < feed->source.batches * BATCH_COST;
}

static kc_status start_device(kc_feed *feed, int threads, kc_error *error)
{
    kc_device_plan plan;
    KC_CHECK(kc_device_open_cpu(&feed->device, KC_ISA_AUTO, error));
    feed->source.batches = (int64_t)KC_DIVIDE_UP(feed->near.pair_count, SCORED_BATCH_PAIRS);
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

static bool has_genes(const kc_edge_filter *filter, const kc_edge *edge)
{
    return filter->genes[edge->source] + filter->genes[edge->target] >=
           (filter->match == KC_MATCH_BOTH ? 2 : 1);
}

static bool passes_a_test(const kc_test_filter *filter, const double *values, size_t stride)
{
    for (int32_t test = 0; test < filter->catalogue.count; test++)
        if (kc_test_filter_passes(filter, test, values, stride))
            return true;
    return false;
}

static bool passes(const kc_feed *feed, const kc_edge *edge, const uint8_t *labels)
{
    const kc_edge_filter *filter = &feed->filter;
    return edge->size >= filter->min_size && edge->size <= filter->max_size &&
           !(edge->margin < filter->min_margin) && !(edge->margin > filter->max_margin) &&
           (!feed->cutoffs || kc_cutoffs_admit(feed->cutoffs, edge)) &&
           (!feed->bounds_r || has_strength(feed, *edge, labels)) &&
           (filter->sign == KC_SIGN_ANY || has_sign(feed, edge, labels));
}

static kc_status read_batch(void *context, kc_pass_batch *batch, kc_error *error)
{
    const kc_feed *feed = context;
    if (feed->device)
        return compute_batch(feed, batch->number, batch->thread, &batch->edges, error);
    return kc_network_reader_batch(batch->reader, feed->batches[batch->number], &batch->edges,
                                   &batch->first_row, error);
}

static kc_status filter_batch(void *context, kc_pass_batch *batch, kc_error *error)
{
    const kc_feed *feed = context;
    const kc_edge_filter *filter = &feed->filter;
    for (size_t i = 0; i < batch->edges.count; i++) {
        const kc_edge *edge = &batch->edges.items[i];
        bool stays =
            (!filter->genes || has_genes(filter, edge)) &&
            (!filter->tests || passes_a_test(filter->tests, batch->read + i, batch->edges.count));
        if (stays && filter->genes &&
            !(feed->near.genes[edge->source] && feed->near.genes[edge->target]))
            return fail_on_index(error);
        batch->keep[i] = stays && passes(feed, edge, batch->labels[i]);
    }
    return KC_OK;
}

kc_edge_pass kc_feed_pass(const kc_feed *feed)
{
    return (kc_edge_pass){
        .reads = feed->reads, .read_count = feed->read_count, .source = &feed->source};
}

static kc_status read_candidates(void *context, int64_t number, kc_edges *edges, kc_error *error)
{
    kc_feed *feed = context;
    kc_edge_pass pass = kc_feed_pass(feed);
    feed->candidates.number = number;
    KC_CHECK(kc_pass_load_batch(&feed->candidates, &pass, error));
    kc_edges spare = *edges;
    *edges = feed->candidates.edges;
    feed->candidates.edges = spare;
    return KC_OK;
}

/* Only the columns that the filter bounds. */
static kc_status list_reads(kc_feed *feed, int32_t columns, kc_error *error)
{
    const kc_test_filter *tests = feed->filter.tests;
    KC_CHECK(KC_ALLOCATE(feed->reads, columns, error));
    while (feed->read_count < columns)
        feed->reads[feed->read_count++] = -1;
    for (size_t i = 0; tests && i < tests->count; i++) {
        int32_t column =
            tests->catalogue.tests[tests->bounds[i].test].columns[tests->bounds[i].field];
        feed->reads[column] = column;
    }
    return KC_OK;
}

kc_status kc_feed_open(kc_feed **opened, kc_network_reader *reader, const kc_edge_filter *filter,
                       kc_feed_needs needs, int threads, kc_error *error)
{
    kc_status status;
    const kc_network_info *info = kc_network_reader_info(reader);
    kc_feed *feed;
    *opened = NULL;
    KC_CHECK(KC_ALLOCATE(feed, 1, error));
    *feed = (kc_feed){.reader = reader,
                      .filter = *filter,
                      .source = {feed, 0, read_batch, filter_batch},
                      .candidates.reader = reader,
                      .is_imported = info->origin == KC_ORIGIN_IMPORTED,
                      .bounds_r = filter->mincorr > info->params.mincorr ||
                                  filter->maxcorr < info->params.maxcorr};
    if (filter->tests && filter->tests->count == 0)
        feed->filter.tests = NULL;
    if (needs.extra_columns || feed->filter.tests)
        KC_TRY(list_reads(feed, info->extras.count, error));
    if (filter->genes)
        KC_TRY(kc_neighbourhood_find(&feed->near, reader, filter, error));
    KC_TRY(list_batches(feed, error));
    bool needs_table = needs.samples || feed->bounds_r || filter->sign != KC_SIGN_ANY;
    bool computes = should_compute(feed, needs_table);
    if (needs_table || computes)
        KC_TRY(prepare_table(feed, threads, error));
    if (needs.samples)
        KC_TRY(kc_strings_create(&feed->strings, feed->table, threads, error));
    if (computes)
        KC_TRY(start_device(feed, threads, error));
    if (kc_selection_is_set(filter->selection)) {
        kc_edge_source source = {feed->source.batches, read_candidates, feed};
        KC_TRY(kc_cutoffs_find(&feed->cutoffs, filter->selection, &info->genes, source,
                               CUTOFFS_MEMORY, error));
    }
    for (int32_t column = 0; needs.extra_columns && column < feed->read_count; column++)
        if (needs.extra_columns[column])
            feed->reads[column] = column;
    *opened = feed;
cleanup:
    if (status != KC_OK)
        kc_feed_close(feed);
    return status;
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
    kc_pass_free_batch(&feed->candidates);
    free(feed->reads);
    free(feed->table);
    free(feed->table_genes);
    free(feed->in_table);
    free(feed->batches);
    free(feed);
}
