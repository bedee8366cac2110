#include "threshold/ladder.h"

#include "model/exact.h"
#include "steps/scan.h"

#include <math.h>

/* Most scans end early, so the first band is small. */
enum { FIRST_BAND_LINKS = 1 << 18, MOST_BAND_LINKS = 1 << 24 };

const char *const kc_reduction_names[] = {"maxcorr", "maxsize", "first", NULL};

kc_status kc_ladder_check(kc_ladder_range range, kc_error *error)
{
    if (range.start < range.stop)
        return kc_fail_usage(error, "--tstart is below --tstop, and the scan runs downwards; "
                                    "change one of them");
    if (!(range.step > 0 && (range.start - range.stop) / range.step < KC_LADDER_MOST_STEPS - 0.5))
        return kc_fail_usage(error, "--tstep %g gives more than %d steps; raise it", range.step,
                             KC_LADDER_MOST_STEPS - 1);
    return KC_OK;
}

/* The first step that takes in this strength, or `steps`. */
static int32_t step_of(const kc_ladder *ladder, double strength)
{
    int32_t low = 0, high = ladder->steps;
    while (low < high) {
        int32_t middle = (low + high) / 2;
        if (strength >= ladder->thresholds[middle])
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static int32_t exact_step_of(const kc_ladder *ladder, const kc_edge *edge, const uint8_t *labels)
{
    const kc_table *table = ladder->input->table;
    int32_t step = step_of(ladder, fabsf(edge->r));
    while (step > 0 && kc_exact_within(table, edge, labels, ladder->thresholds[step - 1], 1))
        step--;
    while (step < ladder->steps &&
           !kc_exact_within(table, edge, labels, ladder->thresholds[step], 1))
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
static kc_status place_edges(void *context, kc_step_batch *batch, kc_error *error)
{
    const kc_ladder *ladder = context;
    const kc_edge *edges = batch->edges.items;
    for (size_t first = 0, end; first < batch->edges.count; first = end) {
        size_t best = first;
        for (end = first + 1;
             end < batch->edges.count && edges[end].source == edges[first].source &&
             edges[end].target == edges[first].target;
             end++)
            best = outranks(ladder->reduction, &edges[end], &edges[best]) ? end : best;
        batch->values[best] = exact_step_of(ladder, &edges[best], batch->labels[best]);
    }
    (void)error;
    return KC_OK;
}

static kc_status count_links(void *context, kc_step_batch *batch, kc_error *error)
{
    kc_ladder *ladder = context;
    for (size_t i = 0; i < batch->edges.count; i++)
        if (batch->values[i] < ladder->steps)
            ladder->starts[(int32_t)batch->values[i] + 1]++;
    (void)error;
    return KC_OK;
}

static kc_status allocate_steps(kc_ladder *ladder, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(ladder->thresholds, KC_LADDER_MOST_STEPS, error));
    return KC_ALLOCATE(ladder->starts, KC_LADDER_MOST_STEPS + 1, error);
}

static void sum_counts(kc_ladder *ladder)
{
    for (int32_t step = 0; step < ladder->steps; step++)
        ladder->starts[step + 1] += ladder->starts[step];
}

kc_status kc_ladder_open(kc_ladder *ladder, kc_step_input *input, kc_ladder_range range,
                         int32_t reduction, kc_error *error)
{
    *ladder = (kc_ladder){.genes = input->info->genes.count,
                          .names = &input->info->genes,
                          .input = input,
                          .reduction = reduction,
                          .band_room = FIRST_BAND_LINKS};
    KC_CHECK(kc_ladder_check(range, error));
    range.stop = KC_MAX(range.stop, input->info->params.mincorr);
    if (range.start < range.stop)
        return kc_fail(error,
                       "%s holds only edges with |r| from %g, which is above --tstart; "
                       "raise --tstart",
                       input->path, range.stop);
    KC_CHECK(allocate_steps(ladder, error));
    while (ladder->steps < KC_LADDER_MOST_STEPS) {
        /* The number that a user would type; adding 0 turns -0 into 0. */
        double threshold = round((range.start - ladder->steps * range.step) * 1e12) / 1e12 + 0.0;
        if (threshold < range.stop && ladder->steps > 0)
            break;
        ladder->thresholds[ladder->steps++] = threshold;
    }
    KC_CHECK(kc_step_load_table(input, error));
    kc_step_pass pass = {ladder, place_edges, count_links, .value_count = 1};
    KC_CHECK(kc_step_scan(input, &pass, error));
    sum_counts(ladder);
    return KC_OK;
}

/* While a band is filled, each step's start moves on to the next one's. */
static void put(kc_ladder *ladder, int64_t band_start, int32_t step, kc_ladder_link link)
{
    ladder->band[ladder->starts[step]++ - band_start] = link;
}

static void restore_starts(kc_ladder *ladder, int64_t band_start)
{
    for (int32_t step = ladder->band_end - 1; step > ladder->band_begin; step--)
        ladder->starts[step] = ladder->starts[step - 1];
    ladder->starts[ladder->band_begin] = band_start;
}

typedef struct {
    kc_ladder ladder; /* first, for place_edges */
    int64_t band_start;
} filling;

static kc_status hold_links(void *context, kc_step_batch *batch, kc_error *error)
{
    filling *self = context;
    for (size_t i = 0; i < batch->edges.count; i++) {
        const kc_edge *edge = &batch->edges.items[i];
        if (batch->values[i] >= self->ladder.band_begin && batch->values[i] < self->ladder.band_end)
            put(&self->ladder, self->band_start, (int32_t)batch->values[i],
                (kc_ladder_link){edge->source, edge->target, edge->r});
    }
    (void)error;
    return KC_OK;
}

static kc_status load_band(kc_ladder *ladder, int32_t begin, kc_error *error)
{
    int64_t start = ladder->starts[begin];
    int32_t end = begin + 1;
    while (end < ladder->steps && ladder->starts[end + 1] - start <= ladder->band_room)
        end++;
    ladder->band_begin = begin;
    ladder->band_end = end;
    ladder->band_room = KC_MIN(4 * ladder->band_room, MOST_BAND_LINKS);
    free(ladder->band);
    KC_CHECK(KC_ALLOCATE(ladder->band, ladder->starts[end] - start + 1, error));
    filling self = {*ladder, start};
    kc_step_pass pass = {&self, place_edges, hold_links, .value_count = 1};
    KC_CHECK(kc_step_scan(ladder->input, &pass, error));
    restore_starts(ladder, start);
    return KC_OK;
}

kc_status kc_ladder_links(kc_ladder *ladder, int32_t step, const kc_ladder_link **links,
                          int64_t *count, kc_error *error)
{
    if (step < ladder->band_begin || step >= ladder->band_end)
        KC_CHECK(load_band(ladder, step, error));
    *links = ladder->band + (ladder->starts[step] - ladder->starts[ladder->band_begin]);
    *count = ladder->starts[step + 1] - ladder->starts[step];
    return KC_OK;
}

/* Counts KINC's links, or once there is a band, puts them in it. */
static void deal_as_kinc(kc_ladder *ladder, const kc_ladder_link *links, size_t count,
                         const int32_t *joins_at)
{
    for (size_t i = 0; i < count + (size_t)ladder->genes; i++) {
        int32_t gene = (int32_t)(i - count);
        kc_ladder_link link = i < count ? links[i] : (kc_ladder_link){gene, gene, 1};
        int32_t step = KC_MAX(step_of(ladder, fabsf(link.r)), joins_at[link.target]);
        if (i < count && link.source == link.target)
            continue;
        if (step < ladder->steps && ladder->band)
            put(ladder, 0, step, link);
        else if (step < ladder->steps)
            ladder->starts[step + 1]++;
    }
}

kc_status kc_ladder_open_as_kinc(kc_ladder *ladder, const kc_ladder_link *links, size_t count,
                                 int32_t genes, kc_ladder_range range, kc_error *error)
{
    int32_t *joins_at;
    *ladder = (kc_ladder){.genes = genes};
    KC_CHECK(kc_ladder_check(range, error));
    KC_CHECK(allocate_steps(ladder, error));
    float threshold = (float)range.start;
    while (threshold >= (float)range.stop && ladder->steps < KC_LADDER_MOST_STEPS) {
        ladder->thresholds[ladder->steps++] = threshold;
        threshold -= (float)range.step;
    }
    KC_CHECK(KC_ALLOCATE(joins_at, genes + 1, error));
    for (int32_t gene = 0; gene < genes; gene++)
        joins_at[gene] = ladder->steps;
    for (size_t i = 0; i < count; i++)
        joins_at[links[i].source] =
            KC_MIN(joins_at[links[i].source], step_of(ladder, fabsf(links[i].r)));
    deal_as_kinc(ladder, links, count, joins_at);
    sum_counts(ladder);
    ladder->band_end = ladder->steps;
    kc_status status = KC_ALLOCATE(ladder->band, ladder->starts[ladder->steps] + 1, error);
    if (status == KC_OK) {
        deal_as_kinc(ladder, links, count, joins_at);
        restore_starts(ladder, 0);
    }
    free(joins_at);
    return status;
}

void kc_ladder_close(kc_ladder *ladder)
{
    free(ladder->thresholds);
    free(ladder->starts);
    free(ladder->band);
    *ladder = (kc_ladder){0};
}
