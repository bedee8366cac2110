#include "analysis/propagate/ranking.h"

#include "analysis/export/gene_list.h"
#include "analysis/propagate/chance.h"
#include "core/log.h"
#include "core/stats/elementary.h"
#include "core/stats/qvalues.h"
#include "core/wording.h"
#include "io/text/table.h"

/* Below this, a solve on the processor takes less time than starting a GPU. */
enum { LINKS_WORTH_A_GPU = 5000000 };

/* Until they are sorted, ranks hold the order of the names. */
static int compare_genes(const void *left, const void *right)
{
    const kc_ranked_gene *a = left, *b = right;
    return a->score != b->score ? (a->score < b->score) - (a->score > b->score) : a->rank - b->rank;
}

static void sort_genes(kc_ranking *ranking, const kc_graph *graph, const bool *seeds,
                       const double *scores, const double *log_p, const double *log_q)
{
    kc_ranked_gene *genes = ranking->genes;
    for (int32_t v = 0; v < ranking->count; v++) {
        int32_t gene = graph->gene_of[v];
        genes[v] = (kc_ranked_gene){gene,      graph->degrees[v], v,       seeds[gene],
                                    scores[v], log_p[v],          log_q[v]};
        ranking->seeds += seeds[gene];
    }
    qsort(genes, (size_t)ranking->count, sizeof *genes, compare_genes);
    for (int32_t i = 0; i < ranking->count; i++)
        genes[i].rank = i > 0 && genes[i].score == genes[i - 1].score ? genes[i - 1].rank : i + 1;
}

static void warn_of_lone_seeds(const kc_ranking *ranking)
{
    int32_t lone = 0;
    for (int32_t i = 0; i < ranking->count; i++)
        lone += ranking->genes[i].is_seed && ranking->genes[i].degree == 0;
    if (lone > 0)
        kc_log_warning("%d of the %d seeds have no edge, and so pass nothing on", lone,
                       ranking->seeds);
}

static kc_status choose_device(kc_backend_kind backend, const kc_graph *graph,
                               kc_device_info *device, kc_error *error)
{
    kc_device_list found;
    if (backend == KC_BACKEND_AUTO && graph->links < LINKS_WORTH_A_GPU)
        backend = KC_BACKEND_CPU;
    KC_CHECK(kc_device_find(backend, KC_ISA_AUTO, &found, error));
    int chosen = 0;
    while (chosen < found.count && found.items[chosen].is_host_cpu)
        chosen++;
    *device = found.items[chosen % found.count];
    kc_log_info("using %s", device->name);
    return KC_OK;
}

kc_status kc_ranking_make(kc_ranking *ranking, kc_pass_input *input, const kc_gene_info *info,
                          const char *seeds_path, const kc_propagation *settings,
                          kc_backend_kind backend, kc_error *error)
{
    kc_status status;
    kc_graph graph = {0};
    kc_device_info device;
    bool *seeds = NULL;
    double *scores = NULL, *log_p = NULL, *log_q = NULL;
    kc_propagator *propagator = NULL;
    *ranking = (kc_ranking){.count = input->info->genes.count};
    KC_TRY(KC_ALLOCATE(ranking->genes, ranking->count, error));
    KC_TRY(KC_ALLOCATE(seeds, ranking->count, error));
    KC_TRY(KC_ALLOCATE(scores, ranking->count, error));
    KC_TRY(KC_ALLOCATE(log_p, ranking->count, error));
    KC_TRY(KC_ALLOCATE(log_q, ranking->count, error));
    KC_TRY(kc_gene_list_read(&input->info->genes, info, seeds_path, seeds, error));
    KC_TRY(kc_graph_read(&graph, input, NULL, KC_ROW_STRANDS, error));
    KC_TRY(choose_device(backend, &graph, &device, error));
    KC_TRY(kc_propagator_open(&propagator, &graph, settings, &device, error));
    KC_TRY(kc_propagate(propagator, seeds, scores, &ranking->outcome, error));
    for (int32_t v = 0; v < ranking->count; v++)
        log_p[v] = NAN;
    if (settings->draws > 0)
        KC_TRY(
            kc_propagation_test(propagator, &graph, seeds, scores, settings->draws, log_p, error));
    KC_TRY(kc_qvalues_adjust(log_p, (size_t)ranking->count, 0, log_q, error));
    sort_genes(ranking, &graph, seeds, scores, log_p, log_q);
    warn_of_lone_seeds(ranking);
    kc_log_info("%s, %s: converged in %lld iterations and %.4f s; true residual "
                "%.3g, of %.3g allowed",
                kc_wording_count(ranking->seeds, "seed").text,
                kc_wording_count(graph.links, "link").text, (long long)ranking->outcome.iterations,
                ranking->outcome.seconds, ranking->outcome.residual, ranking->outcome.limit);
cleanup:
    kc_propagator_close(propagator);
    kc_graph_free(&graph);
    free(log_p);
    free(log_q);
    free(seeds);
    free(scores);
    return status;
}

void kc_ranking_print(const kc_ranking *ranking, const kc_names *genes, const kc_gene_info *info,
                      bool guard_formulas, FILE *stream)
{
    kc_table table = {.stream = stream, .leaves_formulas = !guard_formulas};
    kc_table_put(&table, "gene\tscore\trank\tseed\tdegree\tp_value\tq_value");
    kc_table_put(&table, kc_gene_info_headings(info));
    for (const kc_ranked_gene *row = ranking->genes; row < ranking->genes + ranking->count; row++)
        KC_TABLE_ROW(&table, KC_CELL_TEXT(kc_names_get(genes, row->gene)),
                     KC_CELL_PRINTF("%.17g", row->score), KC_CELL_COUNT(row->rank),
                     KC_CELL_TEXT(row->is_seed ? "true" : "false"), KC_CELL_COUNT(row->degree),
                     KC_CELL_POWER(row->log_p / KC_STATS_LN_10),
                     KC_CELL_POWER(row->log_q / KC_STATS_LN_10),
                     KC_GENE_INFO_CELLS(info, kc_names_get(genes, row->gene)));
}

void kc_ranking_free(kc_ranking *ranking)
{
    free(ranking->genes);
    *ranking = (kc_ranking){0};
}
