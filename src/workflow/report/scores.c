#include "workflow/report/scores.h"

#include "analysis/threshold/shuffle.h"
#include "core/random.h"
#include "devices/device.h"

/* Work is pairs times samples; these keep it to about a second. */
enum {
    MOST_GENES = 500,
    MOST_PAIRS = 20000,
    WORK_WITH_MIXTURES = 1000000,
    WORK_WITHOUT = 30000000
};

static kc_status count_scores(kc_device *device, const kc_matrix *matrix, const kc_params *params,
                              const kc_pair *pairs, size_t count, int64_t *bins, kc_error *error)
{
    kc_status status;
    kc_gene_table *table = NULL;
    kc_device_plan plan;
    kc_edges edges = {0};
    KC_TRY(kc_gene_table_create(&table, matrix, params, KC_GENE_TABLE_PLAIN, 1, error));
    KC_TRY(kc_device_load(device, table, &(kc_device_options){.threads = 1}, &plan, error));
    KC_TRY(kc_device_score_pairs(device, 0, pairs, count, &edges, error));
    for (size_t i = 0; i < edges.count; i++)
        bins[KC_MIN((int)((edges.items[i].r + 1.0) / 2 * KC_SCORES_BINS), KC_SCORES_BINS - 1)]++;
cleanup:
    kc_edges_free(&edges);
    free(table);
    return status;
}

kc_status kc_scores_sample(kc_scores *scores, const kc_matrix *matrix, kc_params params,
                           uint64_t seed, kc_error *error)
{
    kc_status status;
    kc_matrix real = {0}, shuffled = {0};
    kc_device *device = NULL;
    kc_pair *pairs = NULL;
    int32_t rows[MOST_GENES] = {0};
    int32_t work = params.clusmethod == KC_CLUSTER_GMM ? WORK_WITH_MIXTURES : WORK_WITHOUT;
    int32_t wanted = KC_MIN(work / matrix->samples.count, MOST_PAIRS);
    kc_shuffle ring = {.genes = KC_MIN(KC_MIN(matrix->genes.count, MOST_GENES), wanted),
                       .copies = 1};
    if (kc_pair_count(ring.genes) > wanted)
        ring.partners = wanted / ring.genes;
    *scores = (kc_scores){.pairs = kc_shuffle_scored_pairs(ring)};
    params.mincorr = 0;
    /* In a random order, as neighbouring rows are often related. */
    kc_random random = {seed};
    for (int32_t gene = 0; gene < matrix->genes.count; gene++) {
        int64_t place = kc_random_below(&random, gene + 1);
        if (gene < ring.genes && place < gene)
            rows[gene] = rows[place];
        if (place < ring.genes)
            rows[place] = gene;
    }
    KC_TRY(KC_ALLOCATE(pairs, scores->pairs, error));
    for (int64_t number = 0; number < scores->pairs; number++)
        pairs[number] = ring.partners ? kc_shuffle_ring_pair(ring, number) : kc_pair_at(number);
    KC_TRY(kc_matrix_select_genes(&real, matrix, rows, ring.genes, error));
    KC_TRY(kc_shuffle_matrix(&shuffled, &real, &params, ring, seed, error));
    KC_TRY(kc_device_open_cpu(&device, KC_ISA_AUTO, error));
    KC_TRY(count_scores(device, &real, &params, pairs, (size_t)scores->pairs, scores->real, error));
    KC_TRY(count_scores(device, &shuffled, &params, pairs, (size_t)scores->pairs, scores->shuffled,
                        error));
cleanup:
    kc_device_close(device);
    kc_matrix_free(&real);
    kc_matrix_free(&shuffled);
    free(pairs);
    return status;
}
