/* One pair's samples, for a scatter plot. */
#include "analysis/inspect/recompute.h"
#include "core/model/exact.h"
#include "core/wording.h"
#include "serial/trace.h"
#include "server/browse/browser.h"

typedef struct {
    kc_browser *browser;
    kc_pair pair;
    kc_matrix matrix;
    kc_edges edges;
    kc_pair_trace trace; /* what the points show */
    kc_pair_trace whole; /* in a joined network, the pair without clusters, which is cluster 0 */
} pair_view;

/* For edges that this build cannot retrace: what their labels say. */
static void trace_from_labels(pair_view *view, const kc_gene_table *table)
{
    kc_pair_trace *trace = &view->trace;
    int32_t samples = view->matrix.samples.count;
    char codes[KC_MAX_SAMPLES];
    kc_exact_codes(table, (kc_pair){1, 0}, NULL, trace->code);
    for (int k = 0; k <= KC_MAX_CLUSTERS; k++)
        trace->r[k] = view->whole.r[k] = NAN;
    memcpy(view->whole.code, trace->code, (size_t)samples);
    for (size_t i = 0, offset = 0; i < view->edges.count; i++) {
        const kc_edge *edge = &view->edges.items[i];
        kc_exact_codes(table, (kc_pair){1, 0}, kc_edges_next_labels(&view->edges, edge, &offset),
                       codes);
        if (edge->cluster == 0) {
            view->whole.clusters = 1;
            view->whole.size[1] = edge->size;
            view->whole.r[1] = edge->r;
            memcpy(view->whole.code, codes, (size_t)samples);
            continue;
        }
        trace->clusters = edge->clusters;
        trace->size[edge->cluster] = edge->size;
        trace->r[edge->cluster] = edge->r;
        for (int32_t s = 0; s < samples; s++) {
            if (codes[s] != KC_CODE_OTHER_CLUSTER)
                trace->code[s] = codes[s];
            if (codes[s] == KC_CODE_MEMBER)
                trace->cluster_of[s] = edge->cluster;
        }
    }
}

static kc_status retrace(const pair_view *view, bool of_clusters, kc_pair_trace *trace,
                         kc_error *error)
{
    kc_gene_table *table;
    kc_params params = kc_recompute_params(view->browser->info, of_clusters);
    KC_CHECK(kc_gene_table_create(&table, &view->matrix, &params, KC_GENE_TABLE_PLAIN, 1, error));
    kc_status status = kc_trace_pair(table, (kc_pair){1, 0}, trace, error);
    free(table);
    return status;
}

/* A joined network's clusters are shown only where one of them is an edge. */
static kc_status trace_pair(pair_view *view, const kc_gene_table *table, kc_error *error)
{
    const kc_network_info *info = view->browser->info;
    const kc_edges *edges = &view->edges;
    bool is_whole = info->params.is_joined &&
                    (edges->count == 0 || edges->items[edges->count - 1].cluster == 0);
    if (!kc_recompute_is_possible(info))
        trace_from_labels(view, table);
    else if (!is_whole)
        KC_CHECK(retrace(view, true, &view->trace, error));
    if (kc_recompute_is_possible(info) && info->params.is_joined)
        KC_CHECK(retrace(view, false, &view->whole, error));
    if (is_whole)
        memcpy(view->trace.code, view->whole.code, (size_t)info->samples.count);
    return KC_OK;
}

/* The further columns of the pair's edge at this place among its edges. */
static kc_status read_columns(const pair_view *view, size_t place, json_t *columns, kc_error *error)
{
    kc_status status;
    kc_browser *browser = view->browser;
    kc_network_reader *reader = NULL;
    int64_t row;
    /* A clone, as each column that is read keeps a chunk in memory. */
    KC_TRY(kc_network_reader_clone(&reader, browser->reader, error));
    KC_TRY(kc_network_reader_locate(reader, view->pair, &row, error));
    row += (int64_t)place;
    for (int32_t column = 0; column < browser->info->extras.count; column++) {
        double value;
        KC_TRY(kc_network_reader_extra(reader, column, row, row + 1, &value, error));
        json_object_set_new(columns, kc_names_get(&browser->info->extras, column),
                            kc_json_real(value));
    }
cleanup:
    kc_network_reader_close(reader);
    return status;
}

static kc_status list_clusters(const pair_view *view, json_t **clusters, kc_error *error)
{
    size_t place = 0;
    for (int k = view->browser->info->params.is_joined ? 0 : 1; k <= view->trace.clusters; k++) {
        const kc_pair_trace *trace = k ? &view->trace : &view->whole;
        int own = KC_MAX(k, 1);
        bool is_edge = place < view->edges.count && view->edges.items[place].cluster == k;
        json_t *columns = json_object();
        kc_status status = KC_OK;
        if (is_edge) {
            pthread_mutex_lock(&view->browser->reader_lock);
            status = read_columns(view, place++, columns, error);
            pthread_mutex_unlock(&view->browser->reader_lock);
        }
        kc_json_append(clusters,
                       json_pack("{si si so sb so}", "cluster", k, "size", trace->size[own], "r",
                                 kc_json_real(own <= trace->clusters ? trace->r[own] : NAN),
                                 "is_edge", is_edge, "columns", columns));
        KC_CHECK(status);
    }
    return KC_OK;
}

static json_t *list_points(const pair_view *view, int x_row)
{
    json_t *points = json_array();
    const kc_matrix *matrix = &view->matrix;
    for (int32_t s = 0; s < matrix->samples.count; s++) {
        int cluster = view->trace.cluster_of[s];
        /* clang-format off */
        kc_json_append(&points, json_pack("{so so so so ss sb}",
            "sample", kc_json_text(kc_names_get(&matrix->samples, s)),
            "x", kc_json_real(kc_matrix_row(matrix, x_row)[s]),
            "y", kc_json_real(kc_matrix_row(matrix, 1 - x_row)[s]),
            "cluster", kc_json_positive(cluster),
            "status", kc_wording_sample_status(view->trace.code[s]),
            "in_whole", view->browser->info->params.is_joined &&
                        view->whole.code[s] == KC_CODE_MEMBER));
        /* clang-format on */
    }
    return points;
}

kc_status kc_browser_pair(kc_browser *browser, int32_t x, int32_t y, json_t **answer,
                          kc_error *error)
{
    kc_status status;
    kc_gene_table *table = NULL;
    pair_view *view;
    KC_CHECK(KC_ALLOCATE(view, 1, error));
    json_t *clusters = json_array();
    view->browser = browser;
    view->pair = (kc_pair){KC_MAX(x, y), KC_MIN(x, y)};
    KC_TRY(kc_browser_load_pair(browser, view->pair, &view->matrix, &table, &view->edges, error));
    KC_TRY(trace_pair(view, table, error));
    KC_TRY(list_clusters(view, &clusters, error));
    /* clang-format off */
    *answer = json_pack("{so so so so sO so so}",
        "x", kc_json_text(kc_names_get(&browser->info->genes, x)),
        "y", kc_json_text(kc_names_get(&browser->info->genes, y)),
        "x_symbol", kc_json_text(kc_browser_symbol(browser, x)),
        "y_symbol", kc_json_text(kc_browser_symbol(browser, y)),
        "clusters", clusters, "points", list_points(view, x > y),
        "annotations", kc_browser_list_annotations(browser));
    /* clang-format on */
cleanup:
    json_decref(clusters);
    kc_matrix_free(&view->matrix);
    kc_edges_free(&view->edges);
    free(view);
    free(table);
    return status;
}
