#include "devices/benchmark.h"

#include "core/clock.h"
#include "core/parallel.h"
#include "core/stats/normal.h"
#include "devices/cpu/core.h"
#include "devices/cpu/processor.h"

enum { GENES = 3000, SAMPLES = 60, COUNTED_PAIRS = 256 };

/* For one sample and one component in a round of EM: 12 fused multiply-adds and 9 other operations.
 */
enum { FLOPS_PER_POINT = 33 };

typedef struct {
    kc_device *device;
    int64_t pairs; /* for each slot */
    kc_edges *edges;
} trial;

/* Every other gene has two modes. */
static kc_status make_matrix(kc_matrix *matrix, kc_error *error)
{
    double noise[SAMPLES];
    kc_random random = {1};
    KC_CHECK(kc_matrix_create_numbered(matrix, GENES, SAMPLES, error));
    for (int gene = 0; gene < GENES; gene++) {
        kc_normal_fill(&random, noise, SAMPLES);
        for (int s = 0; s < SAMPLES; s++)
            kc_matrix_row(matrix, gene)[s] = (float)(noise[s] + 3 * (gene & s & 1));
    }
    return KC_OK;
}

/* Every device does the same rounds, so the processor can count them. */
static kc_status count_flops(const kc_gene_table *table, double *per_pair, kc_error *error)
{
    kc_core core;
    kc_pair pairs[COUNTED_PAIRS];
    kc_random random = {1};
    KC_CHECK(kc_core_open(&core, table, kc_processor_best_isa(), COUNTED_PAIRS, error));
    for (int i = 0; i < COUNTED_PAIRS; i++)
        pairs[i] = kc_pair_at(kc_random_below(&random, kc_pair_count(GENES)));
    kc_batch batch = {.genes = kc_gene_table_records(table),
                      .pairs = pairs,
                      .state = core.state,
                      .count = COUNTED_PAIRS};
    core.stages(&table->job, &batch, core.scratch, core.view);
    *per_pair = 0;
    for (int i = 0; i < COUNTED_PAIRS; i++)
        *per_pair += kc_item_state(&table->job, &batch, i)[KC_ITEM_ROUNDS];
    *per_pair *= (double)SAMPLES * FLOPS_PER_POINT / COUNTED_PAIRS;
    kc_core_close(&core);
    return KC_OK;
}

static kc_status run_slot(void *context, int64_t slot, int thread, kc_error *error)
{
    trial *work = context;
    int64_t all = kc_pair_count(GENES);
    for (int64_t left = work->pairs; left > 0; left -= all)
        KC_CHECK(kc_device_score(work->device, (int)slot,
                                 (kc_pair_range){all - KC_MIN(left, all), all}, &work->edges[slot],
                                 error));
    (void)thread;
    return KC_OK;
}

/* Trials grow until one is long enough; the earlier ones warm the device up. */
static kc_status time_trials(trial *work, int slots, double seconds, double *rate, kc_error *error)
{
    for (work->pairs = 64;;) {
        double start = kc_clock_now();
        KC_CHECK(kc_parallel_for(slots, slots, run_slot, work, error));
        double took = KC_MAX(kc_clock_now() - start, 1e-6);
        *rate = (double)slots * (double)work->pairs / took;
        if (took >= seconds / 2)
            return KC_OK;
        work->pairs = (int64_t)((double)work->pairs * KC_MIN(seconds / took, 16));
    }
}

kc_status kc_benchmark_device(const kc_device_info *info, double seconds,
                              kc_benchmark_reading *reading, kc_error *error)
{
    kc_status status;
    kc_matrix matrix = {0};
    kc_gene_table *table = NULL;
    kc_device_plan plan = {0};
    trial work = {0};
    kc_params params = kc_params_default();
    params.clusmethod = KC_CLUSTER_GMM;
    params.corrmethod = KC_MEASURE_spearman;
    params.minsamp = 25;
    KC_TRY(kc_device_open(&work.device, info, error));
    KC_TRY(make_matrix(&matrix, error));
    KC_TRY(kc_gene_table_create(&table, &matrix, &params, KC_GENE_TABLE_PLAIN, 1, error));
    KC_TRY(kc_device_load(work.device, table, &(kc_device_options){.threads = 1, .audit = true},
                          &plan, error));
    KC_TRY(KC_ALLOCATE(work.edges, plan.slots, error));
    KC_TRY(time_trials(&work, plan.slots, seconds, &reading->pairs_per_second, error));
    KC_TRY(count_flops(table, &reading->flops, error));
    reading->flops *= reading->pairs_per_second;
cleanup:
    for (int slot = 0; work.edges && slot < plan.slots; slot++)
        kc_edges_free(&work.edges[slot]);
    free(work.edges);
    kc_device_close(work.device);
    free(table);
    kc_matrix_free(&matrix);
    return status;
}
