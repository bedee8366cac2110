#include "analysis/prepare/single_cells.h"

#include "analysis/prepare/steps.h"
#include "core/log.h"
#include "core/stats/elementary.h"
#include "core/stats/sort.h"
#include "io/matrix/samples.h"
#include "io/matrix/subset.h"

#include <math.h>
#include <stdio.h>

enum {
    EXAMINED = 400,
    LEAST_CELLS = 100,
    MANY_CELLS = 1000,
    MOST_READS = 100000, /* of a cell with molecular tags; bulk samples have millions */
    MOST_GENES_SEEN = 12000,
    LEAST_POOLS = 500,
    USUAL_POOL = 10,
    MOST_POOLS = 2000,
    EMPTY_SHARE = 50, /* of the usual depth */
    LARGEST_LOG = 30,
    SURE_COUNT = 10, /* beyond it, the rounding of logs hides whether a count is whole */
};

static const double log_units[] = {1, KC_STATS_LN_2, KC_STATS_LN_10, 0};

typedef struct {
    int64_t samples, shallow, entries, ones, whole, unusable;
    float most;
} tally;

static kc_status tally_sample(void *context, int32_t sample, kc_sparse_entry *entries,
                              int32_t count, kc_error *error)
{
    (void)sample, (void)error;
    tally *self = context;
    double total = 0;
    for (int32_t i = 0; i < count; i++) {
        float value = entries[i].value;
        total += value;
        self->ones += value <= 1;
        self->whole += value == rintf(value);
        self->unusable += !(value > 0);
        self->most = fmaxf(self->most, value);
    }
    self->samples++;
    self->entries += count;
    self->shallow += total < MOST_READS;
    return KC_OK;
}

static double undo_log(float value, double unit)
{
    return unit ? kc_stats_expm1(value * unit) : value;
}

/* A cell's least value stands for a count of 1. */
static void find_counts(kc_sparse_entry *entries, int32_t count, double log_unit)
{
    float least = INFINITY;
    for (int32_t i = 0; i < count; i++)
        least = KC_MIN(least, entries[i].value);
    double one = undo_log(least, log_unit);
    for (int32_t i = 0; i < count; i++)
        entries[i].value =
            entries[i].value == least ? 1 : (float)(undo_log(entries[i].value, log_unit) / one);
}

typedef struct {
    double log_unit;
    int32_t telling, whole;
    tally counts;
} trial;

static kc_status try_sample(void *context, int32_t sample, kc_sparse_entry *entries, int32_t count,
                            kc_error *error)
{
    trial *self = context;
    bool is_telling = false, is_whole = true;
    find_counts(entries, count, self->log_unit);
    for (int32_t i = 0; i < count; i++) {
        float value = entries[i].value;
        is_telling |= value > 1 && value < SURE_COUNT;
        is_whole &= !(value < SURE_COUNT) || fabsf(value - rintf(value)) < 0.05f;
    }
    self->telling += is_telling;
    self->whole += is_telling && is_whole;
    return tally_sample(&self->counts, sample, entries, count, error);
}

/* If the values are scaled counts, `seen` becomes the tally of those. */
static kc_status try_scales(kc_single_cells *found, const kc_dataset *dataset, tally *seen,
                            kc_error *error)
{
    for (size_t i = 0; i < KC_COUNT_OF(log_units); i++) {
        trial self = {.log_unit = log_units[i]};
        if (self.log_unit && seen->most > LARGEST_LOG)
            continue;
        KC_CHECK(kc_dataset_visit_some(dataset, EXAMINED, try_sample, &self, error));
        if (2 * self.telling > self.counts.samples && 10 * self.whole >= 9 * self.telling) {
            *found = (kc_single_cells){.counts = KC_COUNTS_SCALED, .log_unit = self.log_unit};
            *seen = self.counts;
            break;
        }
    }
    return KC_OK;
}

kc_status kc_single_cells_examine(kc_single_cells *found, const kc_dataset *dataset,
                                  kc_error *error)
{
    int32_t samples = dataset->matrix.samples.count;
    tally seen = {0};
    *found = (kc_single_cells){0};
    KC_CHECK(kc_dataset_visit_some(dataset, EXAMINED, tally_sample, &seen, error));
    int64_t values = seen.samples * dataset->matrix.genes.count, zeros = values - seen.entries;
    if (!seen.unusable && 2 * seen.whole > seen.entries && seen.most > 1)
        found->counts = KC_COUNTS_PLAIN;
    if (!seen.unusable && seen.whole < seen.entries && 20 * zeros > values &&
        (!found->counts || seen.most <= LARGEST_LOG))
        KC_CHECK(try_scales(found, dataset, &seen, error));
    bool is_shallow = found->counts && 2 * seen.shallow > seen.samples;
    /* Deep counts with many zeros may be of small RNAs, and other such values of transcripts. */
    int least_zeros = is_shallow ? 20 : found->counts ? 75 : 60;
    found->has_zeros = !seen.unusable && 5 * zeros > values;
    found->are_cells = kc_annotations_mark_cells(&dataset->annotations, samples) ||
                       (samples >= LEAST_CELLS && is_shallow && 2 * (zeros + seen.ones) > values) ||
                       (samples >= MANY_CELLS && 100 * zeros > least_zeros * values &&
                        seen.entries < MOST_GENES_SEEN * seen.samples);
    return KC_OK;
}

kc_status kc_single_cells_mark(kc_dataset *dataset, kc_error *error)
{
    kc_status status = KC_OK;
    kc_names ones = {0};
    kc_annotations marker = {0};
    if (kc_annotations_mark_cells(&dataset->annotations, dataset->matrix.samples.count))
        return KC_OK;
    while (ones.count < dataset->matrix.samples.count)
        KC_TRY(kc_names_add(&ones, "1", 1, error));
    KC_TRY(kc_annotations_add(&marker, kc_span_of(KC_POOLED_CELLS), &ones, false, error));
    KC_TRY(kc_annotations_merge(&dataset->annotations, &marker, error));
cleanup:
    kc_names_free(&ones);
    kc_annotations_free(&marker);
    return status;
}

int32_t kc_single_cells_pool_size(int32_t cells)
{
    return cells < MANY_CELLS
               ? 1
               : KC_MAX(KC_MIN(USUAL_POOL, cells / LEAST_POOLS), KC_DIVIDE_UP(cells, MOST_POOLS));
}

static kc_status recover_sample(void *log_unit, int32_t sample, kc_sparse_entry *entries,
                                int32_t count, kc_error *error)
{
    (void)sample;
    for (int32_t i = 0; i < count; i++)
        if (!(entries[i].value > 0))
            return kc_fail(error, "the values are scaled counts, but some are negative or missing; "
                                  "give the raw counts");
    find_counts(entries, count, *(const double *)log_unit);
    for (int32_t i = 0; i < count; i++)
        entries[i].value = fminf(rintf(entries[i].value), 0x1p100f);
    return KC_OK;
}

kc_status kc_prepare_recover_counts(kc_dataset *dataset, const kc_prepare_params *params,
                                    int threads, kc_error *error)
{
    (void)threads;
    kc_single_cells found;
    if (dataset->cells) /* which were examined */
        return KC_OK;
    KC_CHECK(kc_single_cells_examine(&found, dataset, error));
    if (found.counts == KC_COUNTS_LOST && !found.has_zeros && params->equal_depth)
        return kc_fail(error, "--equal-depth needs counts, or values that have kept their zeros; "
                              "give the counts, as with --layer");
    if (found.counts != KC_COUNTS_SCALED)
        return KC_OK;
    kc_log_info("recovered the counts from their %s", found.log_unit ? "logs" : "scaled values");
    return kc_dataset_make_sparse(dataset, recover_sample, &found.log_unit, error);
}

typedef struct {
    const kc_matrix *matrix;
    bool has_counts;
    double *totals;
} totalling;

static kc_status add_up(void *context, int32_t sample, kc_sparse_entry *entries, int32_t count,
                        kc_error *error)
{
    const totalling *self = context;
    for (int32_t i = 0; i < count; i++) {
        float value = entries[i].value;
        if (isnan(value) || (self->has_counts && value < 0))
            return kc_fail(error,
                           "gene '%.60s' is %s in '%.60s', which a cell's counts cannot be; give "
                           "the raw counts, with zeros as 0",
                           kc_names_get(&self->matrix->genes, entries[i].gene),
                           isnan(value) ? "missing" : "negative",
                           kc_names_get(&self->matrix->samples, sample));
        self->totals[sample] += self->has_counts ? value : 1;
    }
    return KC_OK;
}

/* Half of all reads are in cells of at least this depth, however many droplets are empty. */
static kc_status find_usual_depth(const double *totals, int32_t count, double *usual,
                                  kc_error *error)
{
    double *sorted, all = 0, below = 0;
    KC_CHECK(KC_ALLOCATE(sorted, count, error));
    memcpy(sorted, totals, (size_t)count * sizeof *sorted);
    kc_status status = kc_sort_doubles(sorted, (size_t)count, error);
    for (int32_t i = 0; i < count; i++)
        all += sorted[i];
    for (int32_t i = 0; i < count && 2 * below < all; i++)
        below += *usual = sorted[i];
    free(sorted);
    return status;
}

kc_status kc_prepare_drop_empty_cells(kc_dataset *dataset, const kc_prepare_params *params,
                                      int threads, kc_error *error)
{
    (void)params, (void)threads;
    kc_status status;
    int32_t cells = dataset->matrix.samples.count, kept = 0;
    totalling self = {.matrix = &dataset->matrix};
    kc_single_cells found;
    bool *keep = NULL;
    double usual = 0;
    char reason[96];
    KC_TRY(kc_single_cells_examine(&found, dataset, error));
    self.has_counts = found.counts == KC_COUNTS_PLAIN;
    KC_TRY(KC_ALLOCATE(self.totals, cells, error));
    KC_TRY(KC_ALLOCATE(keep, cells, error));
    KC_TRY(kc_dataset_visit(dataset, NULL, add_up, &self, error));
    KC_TRY(find_usual_depth(self.totals, cells, &usual, error));
    for (int32_t i = 0; i < cells; i++)
        kept += keep[i] = EMPTY_SHARE * self.totals[i] > usual;
    if (kept < 2)
        KC_TRY(kc_fail(error, "all but %d of the %d cells are all but empty; check the matrix",
                       kept, cells));
    if (kept == cells)
        goto cleanup;
    snprintf(reason, sizeof reason, "it is all but empty, with at most %.0f %s",
             floor(usual / EMPTY_SHARE), self.has_counts ? "counts" : "genes");
    kc_log_info("left out %d of %d samples as all but empty", cells - kept, cells);
    KC_TRY(kc_dataset_keep_samples(dataset, keep, reason, error));
cleanup:
    free(self.totals);
    free(keep);
    return status;
}
