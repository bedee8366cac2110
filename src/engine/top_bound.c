#include "engine/top_bound.h"

#include "core/log.h"
#include "core/model/exact.h"
#include "core/model/table_layout.h"
#include "core/parallel.h"
#include "core/select/top_filter.h"
#include "core/stop.h"

#include <malloc.h>

enum { LEAST_PAIRS_FOR_AN_EDGE = 64, TASK_PAIRS = 1 << 13, SLOT_SLACK_BYTES = 1 << 20 };

/* So that no selected edge is near enough to the new bound to be settled against it. */
static const double margin = 10 * KC_BORDERLINE_WIDTH;

typedef struct {
    const atomic_int *stop_signal;
    kc_gene_table *table;
    kc_device *device;
    kc_top_filter *top_filter;
} pilot;

static double pairs_of_run(const kc_setup *setup)
{
    return (double)kc_pair_count(setup->job.genes) / KC_MAX(setup->job.parts, 1);
}

bool kc_top_bound_is_useful(const kc_setup *setup)
{
    const kc_run_job *job = &setup->job;
    kc_params params = kc_run_job_params(job);
    bool has_screen =
        kc_gene_table_plan(&params, job->genes, job->samples, KC_GENE_TABLE_SCREENED).job.at_levels;
    return job->top_n > 0 && job->clusmethod == KC_CLUSTER_NONE && !has_screen &&
           !setup->request->resources.no_screen &&
           pairs_of_run(setup) >= LEAST_PAIRS_FOR_AN_EDGE * (double)job->top_n;
}

/* A pilot of p pairs leaves a share N / p of the rest to be scored. This balances the two, while
 * the other machines wait. */
static int32_t genes_to_sample(const kc_setup *setup)
{
    double share = (double)setup->comm->node_ranks / setup->comm->ranks;
    double wanted = (double)setup->job.top_n;
    double pairs = fmax(sqrt(wanted * share * pairs_of_run(setup)), 4 * wanted);
    return KC_MIN((int32_t)sqrt(2 * pairs) + 2, setup->job.genes);
}

static kc_status make_table(const kc_setup *setup, kc_gene_table **table, kc_error *error)
{
    kc_status status;
    kc_matrix sample = {0};
    int32_t count = genes_to_sample(setup), *genes;
    KC_CHECK(KC_ALLOCATE(genes, count, error));
    for (int32_t i = 0; i < count; i++)
        genes[i] = (int32_t)((int64_t)i * setup->job.genes / count);
    KC_TRY(kc_matrix_select_genes(&sample, setup->header.matrix, genes, count, error));
    KC_TRY(kc_gene_table_create(table, &sample, &setup->header.params, KC_GENE_TABLE_PLAIN,
                                setup->threads, error));
cleanup:
    kc_matrix_free(&sample);
    free(genes);
    return status;
}

/* With as many threads as fit where the run's buffers will be. */
static kc_status open_processor(const kc_setup *setup, pilot *self, kc_device_plan *plan,
                                kc_error *error)
{
    const kc_run_resources *resources = &setup->request->resources;
    const size_t *parts = setup->budget.parts;
    size_t room = parts[KC_MEMORY_EDGES] + parts[KC_MEMORY_WRITER];
    kc_device_options options = {.threads = 1, .audit = resources->audit};
    kc_device_list found;
    KC_CHECK(kc_device_find(KC_BACKEND_CPU, resources->isa, &found, error));
    KC_CHECK(kc_device_make_plan(found.items, self->table, &options, plan, error));
    size_t fitting = room / (plan->host_bytes + SLOT_SLACK_BYTES);
    options.threads = (int)KC_MAX(1, KC_MIN(fitting, (size_t)setup->threads));
    KC_CHECK(kc_device_open(&self->device, found.items, error));
    return kc_device_load(self->device, self->table, &options, plan, error);
}

static kc_status score_task(void *context, int64_t task, int thread, kc_error *error)
{
    kc_status status;
    const pilot *self = context;
    int64_t begin = task * TASK_PAIRS;
    kc_pair_range range = {begin, KC_MIN(begin + TASK_PAIRS, kc_pair_count(self->table->genes))};
    kc_edges edges = kc_edges_empty(self->table->job.samples);
    KC_TRY(kc_stop_check(self->stop_signal, error));
    KC_TRY(kc_device_score(self->device, thread, range, &edges, error));
    kc_exact_settle(self->table, &edges, &(kc_borderline_counts){0, 0});
    KC_TRY(kc_top_filter_pass(self->top_filter, range, &edges, error));
cleanup:
    kc_edges_free(&edges);
    return status;
}

static kc_status find_floor(const kc_setup *setup, float *floor, kc_error *error)
{
    kc_status status;
    pilot self = {.stop_signal = setup->request->stop_signal};
    kc_selection selection = setup->header.selection;
    kc_device_plan plan;
    KC_TRY(make_table(setup, &self.table, error));
    KC_TRY(open_processor(setup, &self, &plan, error));
    KC_TRY(kc_top_filter_create(&self.top_filter, selection, self.table->genes, SIZE_MAX, error));
    KC_TRY(kc_parallel_for(plan.slots, KC_DIVIDE_UP(kc_pair_count(self.table->genes), TASK_PAIRS),
                           score_task, &self, error));
    *floor = kc_top_filter_floor(self.top_filter);
cleanup:
    kc_top_filter_free(self.top_filter);
    kc_device_close(self.device);
    free(self.table);
    malloc_trim(0);
    return status;
}

kc_status kc_top_bound_raise(const kc_setup *setup, double *mincorr, kc_error *error)
{
    float floor = 0;
    kc_error problem;
    kc_status status = find_floor(setup, &floor, &problem);
    KC_CHECK(kc_stop_check(setup->request->stop_signal, error));
    if (status != KC_OK)
        kc_log_warning("%s; so --top-n has no bound from a sample, and is slower", problem.message);
    *mincorr = fmax(*mincorr, floor - margin);
    return KC_OK;
}
