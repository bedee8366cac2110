#include "analysis/prepare/diagnosis.h"

#include "analysis/prepare/depth.h"
#include "analysis/prepare/single_cells.h"
#include "core/stats/elementary.h"

#include <math.h>
#include <stdio.h>

enum {
    LARGEST_LOG = 30, /* the base 2 logarithm of a billion */
    USUAL_COUNT = 10, /* that tells a gene from noise, as in edgeR */
    LEAST_GENES = 10, /* with fewer, each gene is much of the median */
    MANY_GENES = 2000,
    MOST_PROBED = 4000,
    LEAST_VOTERS = 200,
    PEAK = 5, /* times the bar, in two samples, is no noise either */
    LEAST_COMPLETE = 20,
    LEAST_TO_OUTVOTE = 10,
};
#define FOLLOWS 0.3
#define NEARLY_ALL 0.9

static bool are_mostly_whole(const kc_matrix *matrix, const kc_matrix_summary *summary)
{
    int64_t cells = (int64_t)matrix->genes.count * matrix->samples.count;
    return 2 * summary->fractional < cells - summary->missing - summary->zeros;
}

/* One spoilt sample among many does not tell the scale of the others. */
static bool is_beyond_logs(const kc_matrix *matrix, const kc_matrix_summary *summary)
{
    int32_t spoilt = -1;
    if (!(summary->most > LARGEST_LOG) || matrix->samples.count < LEAST_TO_OUTVOTE)
        return summary->most > LARGEST_LOG;
    for (int32_t gene = 0; gene < matrix->genes.count; gene++)
        for (int32_t sample = 0; sample < matrix->samples.count; sample++)
            if (kc_matrix_row(matrix, gene)[sample] > LARGEST_LOG && sample != spoilt) {
                if (spoilt >= 0)
                    return true;
                spoilt = sample;
            }
    return false;
}

kc_values_kind kc_values_kind_of(const kc_matrix *matrix, const kc_matrix_summary *summary)
{
    /* Sparse counts are mostly 1, and so is log2(1 + 1). */
    if (!summary->negative && summary->most > 1 && are_mostly_whole(matrix, summary) &&
        !(summary->fractional && summary->most <= LARGEST_LOG &&
          kc_depth_find_scale(matrix).of_counts))
        return KC_VALUES_COUNTS;
    int64_t cells = (int64_t)matrix->genes.count * matrix->samples.count;
    return !is_beyond_logs(matrix, summary) ? KC_VALUES_LOGGED
           : 20 * summary->negative > cells ? KC_VALUES_SIGNED
           : summary->negative              ? KC_VALUES_STRAY_NEGATIVE
                                            : KC_VALUES_UNLOGGED;
}

/* Halfway down to the next whole number, so that the logs' rounding does not matter. */
static double log_of_bar(double bar, kc_log_scale scale)
{
    return rint(1000 * kc_stats_log(bar - 0.5 + scale.alpha) / scale.unit) / 1000;
}

/* `usual`, halved until half of the values above zero reach it: shallow data keep their genes.
 */
static double choose_bar(const kc_matrix *matrix, double usual, bool is_whole, kc_log_scale scale)
{
    enum { HALVINGS = 12 };
    int64_t reaching[HALVINGS] = {0}, positive = 0;
    float bars[HALVINGS], limits[HALVINGS], zero = scale.unit ? (float)log_of_bar(1, scale) : 0;
    for (int i = 0; i < HALVINGS; i++) {
        bars[i] = (float)(is_whole ? fmax(1, floor(ldexp(usual, -i))) : ldexp(usual, -i));
        limits[i] = scale.unit ? (float)log_of_bar(bars[i], scale) : bars[i];
    }
    for (size_t i = 0; i < (size_t)matrix->genes.count * (size_t)matrix->samples.count; i++) {
        float value = matrix->values[i];
        int bar = 0;
        while (value > zero && bar < HALVINGS && value < limits[bar])
            bar++;
        positive += value > zero;
        if (value > zero && bar < HALVINGS)
            reaching[bar]++;
    }
    int bar = 0;
    for (int64_t sum = reaching[0]; bar + 1 < HALVINGS && 2 * sum < positive;)
        sum += reaching[++bar];
    return bars[bar];
}

/* A small group: a twentieth of the samples, from 3 to 25. */
static int32_t choose_min_samples(int32_t samples)
{
    return samples < 6 ? 2 : KC_MAX(3, KC_MIN(KC_DIVIDE_UP(samples, 20), 25));
}

static double correlate(const float *row, const double *offsets, int32_t samples)
{
    double n = 0, x = 0, y = 0, xx = 0, yy = 0, xy = 0, origin = NAN;
    for (int32_t i = 0; i < samples; i++) {
        if (isnan(row[i]))
            continue;
        origin = isnan(origin) ? row[i] : origin;
        double value = row[i] - origin;
        n++, x += value, y += offsets[i];
        xx += value * value, yy += offsets[i] * offsets[i], xy += value * offsets[i];
    }
    double spread = (n * xx - x * x) * (n * yy - y * y);
    return spread > 0 ? (n * xy - x * y) / sqrt(spread) : 0;
}

/* Genes that vary and pass the filter; `*complete` counts those that are never zero. */
static int32_t find_telling(const kc_matrix *matrix, const kc_diagnosis *diagnosis, int32_t *genes,
                            int32_t *complete)
{
    int32_t count = 0, samples = matrix->samples.count;
    *complete = 0;
    for (int32_t i = 0; i < matrix->genes.count; i++) {
        int32_t gene = genes[i], reaching = 0, zeros = 0;
        const float *row = kc_matrix_row(matrix, gene);
        float least = INFINITY, most = -INFINITY;
        for (int32_t s = 0; s < samples; s++) {
            reaching += row[s] >= (float)diagnosis->min_expression;
            zeros += row[s] == 0 || (diagnosis->kind != KC_VALUES_LOGGED && row[s] < 0);
            least = row[s] < least ? row[s] : least;
            most = row[s] > most ? row[s] : most;
        }
        if (most > least && reaching >= diagnosis->min_samples) {
            genes[count++] = zeros ? ~gene : gene;
            *complete += !zeros;
        }
    }
    return count;
}

static kc_status measure_following(kc_diagnosis *diagnosis, const kc_matrix *matrix,
                                   int32_t *telling, bool *is_uneven, int threads, kc_error *error)
{
    kc_status status;
    kc_dataset probe = {0};
    int32_t *genes = NULL, complete, count = 0, following = 0, leaning = 0;
    double *offsets = NULL;
    KC_TRY(kc_names_sort(&matrix->genes, &genes, error));
    *telling = find_telling(matrix, diagnosis, genes, &complete);
    bool takes_all = complete < LEAST_COMPLETE;
    int32_t stride = KC_DIVIDE_UP(KC_MAX(takes_all ? *telling : complete, 1), MOST_PROBED);
    for (int32_t i = 0, seen = 0; i < *telling; i++)
        if ((takes_all || genes[i] >= 0) && seen++ % stride == 0)
            genes[count++] = genes[i] < 0 ? ~genes[i] : genes[i];
    if (count < LEAST_GENES)
        goto cleanup;
    KC_TRY(kc_matrix_select_genes(&probe.matrix, matrix, genes, count, error));
    if (diagnosis->kind != KC_VALUES_LOGGED)
        KC_TRY(kc_depth_take_logs(&probe.matrix, 1, NULL, threads, error));
    KC_TRY(kc_depth_find_offsets(&probe.matrix, &offsets, threads, error));
    for (int32_t i = 0; i < count; i++) {
        double r = correlate(kc_matrix_row(&probe.matrix, i), offsets, matrix->samples.count);
        following += r > fmax(FOLLOWS, 1.3 / sqrt(count));
        leaning += r > 0;
    }
    /* Noisy genes follow depth weakly, but hardly any go against it. In real matrices that were
     * scaled, a tenth or more do. */
    bool all_lean = count >= LEAST_VOTERS && diagnosis->kind != KC_VALUES_SIGNED &&
                    ((leaning > 0.93 * count && 2 * following > count) ||
                     (leaning > 0.98 * count && *telling >= MANY_GENES));
    *is_uneven = all_lean || following > NEARLY_ALL * count;
    diagnosis->following = (double)(all_lean ? leaning : following) / count;
cleanup:
    kc_dataset_free(&probe);
    free(genes);
    free(offsets);
    return status;
}

static void choose_filter(kc_diagnosis *diagnosis, const kc_matrix *matrix, kc_log_scale scale)
{
    bool of_counts = diagnosis->kind == KC_VALUES_COUNTS || scale.unit;
    double bar = choose_bar(matrix, of_counts ? USUAL_COUNT : 1, of_counts, scale);
    diagnosis->min_samples = choose_min_samples(matrix->samples.count);
    diagnosis->min_expression = scale.unit ? log_of_bar(bar, scale) : bar;
    if (diagnosis->min_samples > 2)
        diagnosis->min_peak = scale.unit ? log_of_bar(PEAK * bar, scale) : PEAK * bar;
}

kc_status kc_diagnose(kc_diagnosis *diagnosis, const kc_matrix *matrix, kc_values_kind kind,
                      int threads, kc_error *error)
{
    int32_t telling;
    bool is_uneven = false;
    *diagnosis = (kc_diagnosis){.kind = kind};
    if (kind != KC_VALUES_LOGGED)
        choose_filter(diagnosis, matrix, (kc_log_scale){0});
    if (kind == KC_VALUES_COUNTS)
        return KC_OK;
    KC_CHECK(measure_following(diagnosis, matrix, &telling, &is_uneven, threads, error));
    kc_log_scale scale = kind == KC_VALUES_LOGGED ? kc_depth_find_scale(matrix) : (kc_log_scale){0};
    if (is_uneven || scale.of_counts)
        diagnosis->depth =
            is_uneven && telling < MANY_GENES ? KC_DEPTH_IN_DOUBT : KC_DEPTH_UNSCALED;
    if (kind == KC_VALUES_SIGNED && !is_uneven)
        diagnosis->min_samples = 0;
    else if (kind == KC_VALUES_SIGNED || kind == KC_VALUES_STRAY_NEGATIVE)
        diagnosis->kind = KC_VALUES_STRAY_NEGATIVE,
        diagnosis->depth = is_uneven ? KC_DEPTH_UNSCALED : KC_DEPTH_EVEN;
    /* Logs of raw counts have their genes that are all but absent, too. */
    if (diagnosis->depth == KC_DEPTH_UNSCALED &&
        (scale.of_counts || (scale.unit && scale.alpha <= 1)))
        choose_filter(diagnosis, matrix, scale);
    return KC_OK;
}

kc_diagnosis kc_diagnose_cells(int32_t samples, bool may_pool)
{
    int32_t size = may_pool ? kc_single_cells_pool_size(samples) : 1;
    return (kc_diagnosis){KC_VALUES_OF_CELLS, .min_expression = 1,
                          .min_samples = choose_min_samples(samples / size), .pools = size > 1};
}

void kc_diagnosis_apply(const kc_diagnosis *diagnosis, kc_prepare_params *params)
{
    if (diagnosis->min_samples && !params->filter_expression) {
        params->filter_expression = true;
        params->min_expression = diagnosis->min_expression;
        params->min_samples = diagnosis->min_samples;
        params->min_peak = diagnosis->min_peak;
    }
    if (diagnosis->kind != KC_VALUES_LOGGED && diagnosis->kind != KC_VALUES_SIGNED &&
        diagnosis->kind != KC_VALUES_TO_POOL) {
        params->log2 = true;
        params->log2_alpha = 1;
    }
    params->equal_depth |= diagnosis->kind == KC_VALUES_OF_CELLS;
    params->size_factors |= diagnosis->kind == KC_VALUES_COUNTS && !params->equal_depth;
    params->remove_depth |=
        diagnosis->depth == KC_DEPTH_UNSCALED && !params->quantile && !params->size_factors;
}

const char *kc_diagnosis_describe(const kc_diagnosis *diagnosis)
{
#define WITH_DEPTH(text)                                                                           \
    {                                                                                              \
        text, text ", and were not scaled for depth",                                              \
            text ", and nearly all genes rise and fall together"                                   \
    }
    static const char *const texts[][3] = {
        [KC_VALUES_COUNTS] = WITH_DEPTH("look like raw counts"),
        [KC_VALUES_UNLOGGED] = WITH_DEPTH("are not raw counts, and do not look logged"),
        [KC_VALUES_SIGNED] =
            WITH_DEPTH("are not raw counts, and cannot be logged, as some are negative"),
        [KC_VALUES_STRAY_NEGATIVE] = WITH_DEPTH("do not look logged, yet some are negative"),
        [KC_VALUES_LOGGED] = WITH_DEPTH("are not raw counts, and may be logged"),
        [KC_VALUES_OF_CELLS] = WITH_DEPTH("are the counts of single cells, or lead back to them"),
        [KC_VALUES_TO_POOL] =
            WITH_DEPTH("are of many samples, and are judged once those are pooled"),
    };
    return texts[diagnosis->kind][diagnosis->depth];
}

void kc_diagnosis_flags(const kc_diagnosis *diagnosis, char *text, size_t size)
{
    kc_prepare_params steps = {0};
    char filter[96] = "", peak[48] = "";
    kc_diagnosis_apply(diagnosis, &steps);
    if (steps.filter_expression)
        snprintf(filter, sizeof filter, " --min-expression %.9g --min-samples %d",
                 steps.min_expression, steps.min_samples);
    if (steps.min_peak > 0)
        snprintf(peak, sizeof peak, " --min-peak %.9g", steps.min_peak);
    snprintf(text, size, "%s%s%s%s%s%s%s", diagnosis->pools ? " --pool auto" : "", filter, peak,
             steps.equal_depth ? " --equal-depth" : "", steps.size_factors ? " --size-factors" : "",
             steps.log2 ? " --log2 --log2-alpha 1" : "",
             steps.remove_depth ? " --remove-depth" : "");
}
