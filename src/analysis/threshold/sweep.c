#include "analysis/threshold/sweep.h"

#include "analysis/edge_pass/scan.h"
#include "core/model/exact.h"

#include <math.h>

/* Most scans end early, so the first band is small. */
enum { FIRST_BAND_LINKS = 1 << 18, MOST_BAND_LINKS = 1 << 24 };

const char *const kc_reduction_names[] = {"maxcorr", "maxsize", "first", NULL};

kc_status kc_threshold_sweep_check(kc_threshold_sweep_range range, kc_error *error)
{
    if (range.start < range.stop)
        return kc_fail_usage(error, "--tstart is below --tstop, and the scan runs downwards; "
                                    "change one of them");
    if (!(range.step > 0 && (range.start - range.stop) / range.step < KC_SWEEP_MOST_STEPS - 0.5))
        return kc_fail_usage(error, "--tstep %g gives more than %d steps; raise it", range.step,
                             KC_SWEEP_MOST_STEPS - 1);
    return KC_OK;
}

/* The first step that takes in this strength, or `steps`. */
static int32_t step_of(const kc_threshold_sweep *sweep, double strength)
{
    int32_t low = 0, high = sweep->steps;
    while (low < high) {
        int32_t middle = (low + high) / 2;
        if (strength >= sweep->thresholds[middle])
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static int32_t exact_step_of(const kc_threshold_sweep *sweep, const kc_edge *edge,
                             const uint8_t *labels)
{
    const kc_gene_table *table = sweep->input->table;
    int32_t step = step_of(sweep, fabsf(edge->r));
    while (step > 0 && kc_exact_within(table, edge, labels, sweep->thresholds[step - 1], 1))
        step--;
    while (step < sweep->steps && !kc_exact_within(table, edge, labels, sweep->thresholds[step], 1))
        step++;
    return step;
}

static bool outranks(int32_t reduction, const kc_edge *edge, const kc_edge *best)
{
    return reduction == KC_REDUCTION_MAXCORR
               ? fabsf(edge->r) > fabsf(best->r)
               : reduction == KC_REDUCTION_MAXSIZE && edge->size > best->size;
}

/* Gives each pair's chosen edge its step as its value; the others keep NaN. */
static kc_status place_edges(void *context, kc_pass_batch *batch, kc_error *error)
{
    const kc_threshold_sweep *sweep = context;
    const kc_edge *edges = batch->edges.items;
    for (size_t first = 0, end; first < batch->edges.count; first = end) {
        size_t best = first;
        for (end = first + 1;
             end < batch->edges.count && kc_edge_same_pair(&edges[end], &edges[first]); end++)
            best = outranks(sweep->reduction, &edges[end], &edges[best]) ? end : best;
        batch->values[best] = exact_step_of(sweep, &edges[best], batch->labels[best]);
    }
    (void)error;
    return KC_OK;
}

static kc_status count_links(void *context, kc_pass_batch *batch, kc_error *error)
{
    kc_threshold_sweep *sweep = context;
    for (size_t i = 0; i < batch->edges.count; i++)
        if (batch->values[i] < sweep->steps)
            sweep->starts[(int32_t)batch->values[i] + 1]++;
    (void)error;
    return KC_OK;
}

static kc_status allocate_steps(kc_threshold_sweep *sweep, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(sweep->thresholds, KC_SWEEP_MOST_STEPS, error));
    return KC_ALLOCATE(sweep->starts, KC_SWEEP_MOST_STEPS + 1, error);
}

static void sum_counts(kc_threshold_sweep *sweep)
{
    for (int32_t step = 0; step < sweep->steps; step++)
        sweep->starts[step + 1] += sweep->starts[step];
}

kc_status kc_threshold_sweep_open(kc_threshold_sweep *sweep, kc_pass_input *input,
                                  kc_threshold_sweep_range range, int32_t reduction,
                                  kc_error *error)
{
    *sweep = (kc_threshold_sweep){.genes = input->info->genes.count,
                                  .names = &input->info->genes,
                                  .input = input,
                                  .reduction = reduction,
                                  .band_room = FIRST_BAND_LINKS};
    KC_CHECK(kc_threshold_sweep_check(range, error));
    range.stop = KC_MAX(range.stop, input->info->params.mincorr);
    if (range.start < range.stop)
        return kc_fail(error,
                       "%s holds only edges with |r| from %g, which is above --tstart; "
                       "raise --tstart",
                       input->path, range.stop);
    KC_CHECK(allocate_steps(sweep, error));
    while (sweep->steps < KC_SWEEP_MOST_STEPS) {
        /* The number that a user would type; adding 0 turns -0 into 0. */
        double threshold = round((range.start - sweep->steps * range.step) * 1e12) / 1e12 + 0.0;
        if (threshold < range.stop && sweep->steps > 0)
            break;
        sweep->thresholds[sweep->steps++] = threshold;
    }
    KC_CHECK(kc_pass_load_table(input, error));
    kc_edge_pass pass = {sweep, place_edges, count_links, .value_count = 1};
    KC_CHECK(kc_pass_scan(input, &pass, error));
    sum_counts(sweep);
    return KC_OK;
}

/* While a band is filled, each step's start moves on to the next one's. */
static void put(kc_threshold_sweep *sweep, int64_t band_start, int32_t step,
                kc_threshold_sweep_link link)
{
    sweep->band[sweep->starts[step]++ - band_start] = link;
}

static void restore_starts(kc_threshold_sweep *sweep, int64_t band_start)
{
    for (int32_t step = sweep->band_end - 1; step > sweep->band_begin; step--)
        sweep->starts[step] = sweep->starts[step - 1];
    sweep->starts[sweep->band_begin] = band_start;
}

typedef struct {
    kc_threshold_sweep sweep; /* first, for place_edges */
    int64_t band_start;
} filling;

static kc_status hold_links(void *context, kc_pass_batch *batch, kc_error *error)
{
    filling *self = context;
    for (size_t i = 0; i < batch->edges.count; i++) {
        const kc_edge *edge = &batch->edges.items[i];
        if (batch->values[i] >= self->sweep.band_begin && batch->values[i] < self->sweep.band_end)
            put(&self->sweep, self->band_start, (int32_t)batch->values[i],
                (kc_threshold_sweep_link){edge->source, edge->target, edge->r});
    }
    (void)error;
    return KC_OK;
}

static kc_status load_band(kc_threshold_sweep *sweep, int32_t begin, kc_error *error)
{
    int64_t start = sweep->starts[begin];
    int32_t end = begin + 1;
    while (end < sweep->steps && sweep->starts[end + 1] - start <= sweep->band_room)
        end++;
    sweep->band_begin = begin;
    sweep->band_end = end;
    sweep->band_room = KC_MIN(4 * sweep->band_room, MOST_BAND_LINKS);
    free(sweep->band);
    KC_CHECK(KC_ALLOCATE(sweep->band, sweep->starts[end] - start + 1, error));
    filling self = {*sweep, start};
    kc_edge_pass pass = {&self, place_edges, hold_links, .value_count = 1};
    KC_CHECK(kc_pass_scan(sweep->input, &pass, error));
    restore_starts(sweep, start);
    return KC_OK;
}

kc_status kc_threshold_sweep_links(kc_threshold_sweep *sweep, int32_t step,
                                   const kc_threshold_sweep_link **links, int64_t *count,
                                   kc_error *error)
{
    if (step < sweep->band_begin || step >= sweep->band_end)
        KC_CHECK(load_band(sweep, step, error));
    *links = sweep->band + (sweep->starts[step] - sweep->starts[sweep->band_begin]);
    *count = sweep->starts[step + 1] - sweep->starts[step];
    return KC_OK;
}

/* Counts KINC's links, or once there is a band, puts them in it. */
static void deal_as_kinc(kc_threshold_sweep *sweep, const kc_threshold_sweep_link *links,
                         size_t count, const int32_t *joins_at)
{
    for (size_t i = 0; i < count + (size_t)sweep->genes; i++) {
        int32_t gene = (int32_t)(i - count);
        kc_threshold_sweep_link link =
            i < count ? links[i] : (kc_threshold_sweep_link){gene, gene, 1};
        int32_t step = KC_MAX(step_of(sweep, fabsf(link.r)), joins_at[link.target]);
        if (i < count && link.source == link.target)
            continue;
        if (step < sweep->steps && sweep->band)
            put(sweep, 0, step, link);
        else if (step < sweep->steps)
            sweep->starts[step + 1]++;
    }
}

kc_status kc_threshold_sweep_open_as_kinc(kc_threshold_sweep *sweep,
                                          const kc_threshold_sweep_link *links, size_t count,
                                          int32_t genes, kc_threshold_sweep_range range,
                                          kc_error *error)
{
    int32_t *joins_at;
    *sweep = (kc_threshold_sweep){.genes = genes};
    KC_CHECK(kc_threshold_sweep_check(range, error));
    KC_CHECK(allocate_steps(sweep, error));
    float threshold = (float)range.start;
    while (threshold >= (float)range.stop && sweep->steps < KC_SWEEP_MOST_STEPS) {
        sweep->thresholds[sweep->steps++] = threshold;
        threshold -= (float)range.step;
    }
    KC_CHECK(KC_ALLOCATE(joins_at, genes + 1, error));
    for (int32_t gene = 0; gene < genes; gene++)
        joins_at[gene] = sweep->steps;
    for (size_t i = 0; i < count; i++)
        joins_at[links[i].source] =
            KC_MIN(joins_at[links[i].source], step_of(sweep, fabsf(links[i].r)));
    deal_as_kinc(sweep, links, count, joins_at);
    sum_counts(sweep);
    sweep->band_end = sweep->steps;
    kc_status status = KC_ALLOCATE(sweep->band, sweep->starts[sweep->steps] + 1, error);
    if (status == KC_OK) {
        deal_as_kinc(sweep, links, count, joins_at);
        restore_starts(sweep, 0);
    }
    free(joins_at);
    return status;
}

void kc_threshold_sweep_close(kc_threshold_sweep *sweep)
{
    free(sweep->thresholds);
    free(sweep->starts);
    free(sweep->band);
    *sweep = (kc_threshold_sweep){0};
}
