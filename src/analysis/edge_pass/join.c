#include "analysis/edge_pass/join.h"

#include "analysis/edge_pass/derive.h"
#include "core/model/pairs.h"

#include <math.h>

enum { BATCH_EDGES = 1 << 12 };

/* A walk through one network's edges. */
typedef struct {
    kc_edge_pass pass;
    kc_pass_batch batch;
    size_t next;
} cursor;

/* NULL after the last. */
static kc_status peek(cursor *self, const kc_edge **edge, kc_error *error)
{
    kc_pass_batch *batch = &self->batch;
    while (self->next == batch->edges.count &&
           batch->number + 1 < kc_network_reader_batch_count(batch->reader)) {
        batch->number++;
        self->next = 0;
        KC_CHECK(kc_pass_load_batch(batch, &self->pass, error));
    }
    *edge = self->next < batch->edges.count ? &batch->edges.items[self->next] : NULL;
    return KC_OK;
}

static kc_status take(cursor *self, kc_edges *edges, double *values, kc_error *error)
{
    size_t i = self->next++;
    kc_edge edge = self->batch.edges.items[i];
    double *row = values + edges->count * (size_t)self->pass.read_count;
    for (int32_t c = 0; c < self->pass.read_count; c++)
        row[c] = self->pass.reads[c] < 0 ? NAN : kc_pass_read(&self->batch, c)[i];
    if (!kc_edge_has_labels(&edge))
        edge.cluster = 0;
    return kc_edges_add(edges, &edge, self->batch.labels[i], error);
}

static kc_status interleave(cursor sides[2], kc_network_writer *writer, kc_edges *edges,
                            double *values, kc_error *error)
{
    for (const kc_edge *whole, *cluster;;) {
        KC_CHECK(peek(&sides[0], &whole, error));
        KC_CHECK(peek(&sides[1], &cluster, error));
        if (edges->count == BATCH_EDGES || (!whole && !cluster)) {
            KC_CHECK(kc_network_writer_append_extras(writer, edges, values, error));
            kc_edges_clear(edges);
        }
        if (!whole && !cluster)
            return KC_OK;
        bool is_cluster_first =
            !whole || (cluster && kc_pair_number(cluster->source, cluster->target) <
                                      kc_pair_number(whole->source, whole->target));
        KC_CHECK(take(&sides[is_cluster_first], edges, values, error));
    }
}

static kc_status join_histories(kc_names *history, const kc_network_info *whole,
                                const kc_network_info *clusters, kc_error *error)
{
    KC_CHECK(kc_names_copy(history, &whole->history, error));
    for (int32_t i = 0; i < clusters->history.count; i++)
        KC_CHECK(
            kc_names_printf(history, error, "clusters: %s", kc_names_get(&clusters->history, i)));
    return kc_names_printf(history, error, "joined with the clusters of %s (from %s)",
                           clusters->digest, whole->digest);
}

kc_status kc_pass_join(kc_pass_input *whole, kc_pass_input *clusters, const char *output,
                       kc_network_summary *summary, kc_error *error)
{
    kc_status status;
    const kc_network_info *info = whole->info;
    int32_t count = info->extras.count, *columns = NULL;
    double *values = NULL;
    cursor sides[] = {{.batch = {.number = -1, .reader = whole->reader}},
                      {.batch = {.number = -1, .reader = clusters->reader}}};
    kc_edges edges = kc_edges_empty(info->samples.count);
    kc_names history = {0};
    kc_network_writer *writer = NULL;
    kc_params params = clusters->info->params;
    params.is_joined = true;
    params.whole_preout = info->params.preout;
    params.cluster_mincorr = params.mincorr;
    params.mincorr = info->params.mincorr;
    KC_TRY(KC_ALLOCATE(columns, 2 * count + 1, error));
    KC_TRY(KC_ALLOCATE(values, (size_t)count * BATCH_EDGES + 1, error));
    for (int32_t c = 0; c < count; c++) {
        columns[c] = c;
        columns[count + c] = kc_pass_find_column(clusters, kc_names_get(&info->extras, c));
    }
    sides[0].pass = (kc_edge_pass){.reads = columns, .read_count = count};
    sides[1].pass = (kc_edge_pass){.reads = columns + count, .read_count = count};
    KC_TRY(join_histories(&history, info, clusters->info, error));
    KC_TRY(kc_pass_open_writer(&writer, whole, output, &params, &history, &info->extras, error));
    KC_TRY(interleave(sides, writer, &edges, values, error));
    KC_TRY(kc_network_writer_commit(writer, summary, error));
cleanup:
    kc_network_writer_close(writer);
    kc_pass_free_batch(&sides[0].batch);
    kc_pass_free_batch(&sides[1].batch);
    kc_edges_free(&edges);
    kc_names_free(&history);
    free(columns);
    free(values);
    return status;
}
