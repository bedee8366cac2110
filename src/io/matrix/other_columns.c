/* The columns of numbers that are no samples. One goes only if it cannot be a sample; if it is
 * merely unlike them, the user decides. A series of names, such as WT_1, WT_2, is judged as one. */
#include "io/matrix/column_values.h"
#include "io/matrix/patterns.h"
#include "io/matrix/rows.h"
#include "io/matrix/subset.h"
#include "io/text/heading.h"

#include <math.h>
#include <stdio.h>

enum { LEAST_BLOCK = 3, LEAST_TELLING = 8, OUTERMOST = 40, MANY_COLUMNS = 50 };
#define FLAT 1e-4

typedef enum { SAMPLE, DOUBTFUL, COMPUTED, FACT } verdict;

typedef struct {
    const kc_column_note *note;
    bool is_named; /* by the annotations or a flag */
    verdict verdict;
    int32_t first; /* of its series, which holds the rest for all */
    int32_t members, named, votes;
} candidate;

typedef struct {
    const kc_names *headings;
    candidate *all;
    int32_t count, in_sheet;
    bool has_series; /* the names mark most of the samples */
    bool repeats;    /* many names come twice */
    kc_column_probe probe;
    kc_probed_column usual; /* the medians of the references */
    double size_scatter;    /* theirs, in log2 units */
} screen;

static const candidate *series_of(const screen *self, int32_t sample)
{
    return &self->all[self->all[sample].first];
}

static bool is_in_series(const screen *self, int32_t sample)
{
    return self->all[sample].is_named || series_of(self, sample)->members > 1;
}

static kc_status read_headings(screen *self, const kc_columns *columns, kc_sample_sheet *sheet,
                               kc_error *error)
{
    kc_status status;
    kc_names series = {0};
    int32_t *first = NULL, *same = NULL, repeats, in_series = 0;
    bool *named = NULL;
    KC_TRY(KC_ALLOCATE(self->all, self->count, error));
    KC_TRY(KC_ALLOCATE(named, self->count, error));
    KC_TRY(kc_sample_sheet_find(sheet, self->headings, named, &self->in_sheet, error));
    KC_TRY(kc_clean_find_repeats(self->headings, &same, &repeats, error));
    self->repeats = 4 * repeats >= self->count; /* a few are slips; many, a second measure */
    for (int32_t i = 0; i < self->count; i++) {
        char key[32];
        unsigned long long own = kc_heading_series(kc_clean_span(self->headings, i), true);
        int length = sprintf(key, "%llx %d", own, self->repeats && same[i] != i);
        KC_TRY(kc_names_add(&series, key, (size_t)length, error));
    }
    KC_TRY(kc_clean_find_repeats(&series, &first, &repeats, error));
    for (int32_t column = 0, i = 0; column < columns->headings.count; column++) {
        if (columns->roles[column] != KC_ROLE_VALUE)
            continue;
        const kc_column_note *note = &columns->notes[column];
        self->all[i] = (candidate){note, named[i] || note->is_kept, .first = first[i]};
        self->all[first[i]].members++;
        self->all[first[i]].named += self->all[i].is_named;
        i++;
    }
    for (int32_t i = 0; i < self->count; i++)
        in_series += is_in_series(self, i);
    self->has_series = in_series >= LEAST_BLOCK && 3 * in_series >= self->count;
cleanup:
    kc_names_free(&series);
    free(named);
    free(first);
    free(same);
    return status;
}

/* Of a wide table: both ends, some evenly spaced columns, and those outside any series. */
static kc_status probe_columns(screen *self, const kc_matrix *matrix, kc_error *error)
{
    kc_column_probe *probe = &self->probe;
    int32_t stride = KC_DIVIDE_UP(self->count, 100), room = KC_PROBE_COLUMNS - 100 - 2 * OUTERMOST;
    KC_CHECK(KC_ALLOCATE(probe->columns, KC_MIN(self->count, KC_PROBE_COLUMNS), error));
    for (int32_t i = 0; i < self->count; i++)
        if (KC_MIN(i, self->count - 1 - i) < OUTERMOST || i % stride == 0 ||
            (!is_in_series(self, i) && room-- > 0)) {
            probe->columns[probe->count].sample = i;
            probe->columns[probe->count++].is_reference =
                !self->has_series || is_in_series(self, i);
        }
    return kc_column_probe_fill(probe, matrix, error);
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double quantile(double *values, int32_t count, double share)
{
    qsort(values, (size_t)count, sizeof *values, compare_doubles);
    return count ? values[(int32_t)(share * count)] : 0;
}

/* Half of the references may be another measure; the samples are those that agree best. */
static void find_usual(screen *self)
{
    const kc_probed_column *columns = self->probe.columns, *end = columns + self->probe.count;
    double facts[5][KC_PROBE_COLUMNS];
    int32_t count = 0;
    for (const kc_probed_column *one = columns; one < end; one++)
        if (one->is_reference)
            facts[0][count++] = one->follows;
    double follows = self->usual.follows = quantile(facts[0], count, 0.7);
    count = 0;
    for (const kc_probed_column *one = columns; one < end; one++)
        if (one->is_reference && one->nonzero && (follows < 0.6 || one->follows > 0.7 * follows)) {
            facts[0][count] = log2(one->size), facts[1][count] = one->fractions;
            facts[2][count] = one->negatives, facts[3][count] = one->width;
            facts[4][count++] = one->follows_spread;
        }
    self->usual.size = exp2(quantile(facts[0], count, 0.5));
    self->size_scatter = quantile(facts[0], count, 0.7) - quantile(facts[0], count, 0.3);
    self->usual.fractions = quantile(facts[1], count, 0.5);
    self->usual.negatives = quantile(facts[2], count, 0.5);
    self->usual.follows_spread = fmax(quantile(facts[4], count, 0.5), 0);
    self->usual.width = quantile(facts[3], count, 0.5);
}

static bool is_other_kind(const kc_probed_column *own, const kc_probed_column *usual)
{
    return own->nonzero >= LEAST_TELLING && ((own->fractions == 0 && usual->fractions > 0.5) ||
                                             (own->fractions > 0.25 && usual->fractions == 0));
}

static bool is_unlike(const screen *self, const kc_probed_column *own)
{
    const kc_probed_column *usual = &self->usual;
    double noise = 1 / sqrt(own->nonzero), size = log2(own->size / usual->size);
    bool are_counts = usual->fractions == 0, is_signed = usual->negatives > 0.25;
    /* Counts may be as shallow as they like, and a few arrays of ratios as near to 0. */
    bool are_few_ratios = is_signed && self->count < MANY_COLUMNS;
    double bound = (are_counts ? 4 : 1 + are_few_ratios) + fmin(2 * self->size_scatter, 2);
    if ((are_counts || are_few_ratios ? size : fabs(size)) > bound + 6 * noise)
        return own->nonzero >= (self->has_series ? 2 : LEAST_TELLING);
    if (own->nonzero < LEAST_TELLING)
        return false;
    bool has_other_sign = fmin(own->negatives, usual->negatives) == 0 &&
                          fmax(own->negatives, usual->negatives) > 0.1 + 1.5 * noise;
    /* Another tissue has other genes high, but differs from gene to gene as much. */
    bool strays = usual->follows > 0.5 && own->follows < 0.6 * usual->follows - noise &&
                  own->width < (are_counts && usual->follows > 0.8 ? 1.1 : 0.6) * usual->width;
    bool is_spread = !are_counts && own->follows_spread - usual->follows_spread >
                                        fmax(fmin(0.7 + 0.45 * size, 0.7), 0.25) + 3 * noise;
    return has_other_sign ||
           (!is_signed && (strays || is_spread || own->width < 0.15 * usual->width));
}

static verdict compare_with_usual(const screen *self, int32_t item)
{
    const kc_probed_column *own = &self->probe.columns[item];
    bool is_other = is_other_kind(own, &self->usual);
    if (!is_other && !is_unlike(self, own))
        return SAMPLE;
    /* It holds words, as chromosomes do, or featureCounts wrote it. */
    bool is_fact = (is_other && own->width > FLAT) || self->all[own->sample].note->line ||
                   strcasecmp(kc_names_get(self->headings, own->sample), "Length") == 0;
    bool is_outside = self->has_series && series_of(self, own->sample)->members < LEAST_BLOCK;
    return is_fact && is_outside && own->follows < 0.5 ? FACT : DOUBTFUL;
}

static verdict compute_from_others(const screen *self, int32_t item)
{
    const kc_column_probe *probe = &self->probe;
    const candidate *series = series_of(self, probe->columns[item].sample);
    bool usable[KC_PROBE_COLUMNS], is_lone = series->members == 1;
    int32_t control = item;
    for (int32_t i = 0; i < probe->count; i++) {
        int32_t other = probe->columns[i].sample;
        usable[i] = probe->columns[i].is_reference && series_of(self, other) != series &&
                    self->all[other].verdict == SAMPLE;
        control = usable[i] ? i : control;
    }
    double noise = kc_column_own_noise(probe, item, usable);
    /* Real samples were seen down to 0.11, within a time series, and centred ones to 0.21. */
    double surety = fmin(probe->rows / 200.0, 1),
           bound = (self->usual.negatives > 0.25 ? 0.2 : 0.1) * surety;
    if (is_lone && self->has_series && noise < KC_COLUMN_EXACT * surety)
        return COMPUTED;
    return noise < bound || (is_lone && kc_column_is_picked(probe, item, control)) ? DOUBTFUL
                                                                                   : SAMPLE;
}

/* A mean's members follow from it as it does from them, so the most typical column goes first. */
static void judge_all(screen *self)
{
    const kc_column_probe *probe = &self->probe;
    int32_t order[KC_PROBE_COLUMNS], count = 0;
    bool has_facts = false;
    for (int32_t i = 0; i < probe->count; i++) {
        candidate *one = &self->all[probe->columns[i].sample];
        if (self->all[one->first].named)
            continue;
        one->verdict = !is_in_series(self, probe->columns[i].sample) && kc_column_is_total(probe, i)
                           ? COMPUTED
                           : compare_with_usual(self, i);
        has_facts |= one->verdict == FACT;
        int32_t at = count++;
        for (; at && probe->columns[order[at - 1]].follows < probe->columns[i].follows; at--)
            order[at] = order[at - 1];
        order[at] = i;
    }
    for (int32_t i = 0; i < count; i++) {
        candidate *one = &self->all[probe->columns[order[i]].sample],
                  *series = &self->all[one->first];
        verdict own = one->verdict <= DOUBTFUL && series->votes < 2
                          ? compute_from_others(self, order[i])
                          : SAMPLE;
        one->verdict = KC_MAX(one->verdict, own);
        series->votes += one->verdict == SAMPLE ? 1 : -1;
    }
    /* Without other facts, a constant column may be a failed library, or the base of ratios. */
    for (int32_t i = 0; has_facts && i < probe->count; i++)
        if (!(probe->columns[i].width > FLAT) && !is_in_series(self, probe->columns[i].sample))
            self->all[probe->columns[i].sample].verdict = FACT;
    bool sheet_is_full = 4 * self->in_sheet >= 3 * self->count;
    for (candidate *one = self->all; one < self->all + self->count; one++) {
        const candidate *series = &self->all[one->first];
        if (series->members > 1 && series->votes >= 0)
            one->verdict = SAMPLE; /* a spoilt sample is still one */
        if (one->verdict == SAMPLE && !series->named && (series->votes < 0 || sheet_is_full))
            one->verdict = DOUBTFUL;
    }
}

/* The same sample in two measures differs by a factor for each gene, or by noise alone; a pair of
 * samples from one donor differs by both. */
static bool are_twins(const screen *self, const int32_t items[4])
{
    const candidate *series[4];
    for (int i = 0; i < 4; i++)
        series[i] = series_of(self, self->probe.columns[items[i]].sample);
    if (series[0] == series[2] || series[1] == series[3] ||
        (series[0]->named && series[2]->named && !self->repeats))
        return false;
    kc_column_twins twins = kc_column_compare_twins(&self->probe, items);
    double rest = twins.rest / twins.between_measures; /* 0 by a factor, and 2 by noise */
    /* Counts, and closer copies, are merged later. */
    bool are_blocks = series[0]->members > LEAST_BLOCK &&
                      series[0]->members == series[2]->members && self->usual.fractions > 0 &&
                      twins.between_measures > 0.006;
    return (rest < 0.02 && twins.rest < 0.02 * twins.between_samples) ||
           (are_blocks && (rest < 0.1 || rest > 1.8) && twins.rest < 0.4 * twins.between_samples);
}

/* Whether the first two samples come again, in a block or side by side. */
static bool has_two_measures(const screen *self)
{
    int32_t items[4], count = 0;
    for (int32_t i = 0; i < self->probe.count; i++) {
        if (self->all[self->probe.columns[i].sample].verdict != SAMPLE)
            continue;
        if (count == 4)
            items[2] = items[--count];
        items[count++] = i;
        if (count == 4 &&
            (are_twins(self, items) ||
             are_twins(self, (const int32_t[]){items[0], items[2], items[1], items[3]})))
            return true;
    }
    return false;
}

static kc_status refuse(const screen *self, const bool *keep, bool is_twice, kc_error *error)
{
    enum { ROOM = 900 };
    char names[ROOM + 100] = "", offers[KC_PATTERNS_BYTES];
    size_t length = 0;
    int32_t unlisted = 0;
    for (int32_t i = 0; i < self->count; i++)
        if (!keep[i] && length > ROOM)
            unlisted++;
        else if (!keep[i])
            length += (size_t)sprintf(names + length, "%s%.*s", length ? ", " : "",
                                      KC_SHOW(kc_clean_span(self->headings, i)));
    if (unlisted)
        sprintf(names + length, " and %d more", unlisted);
    kc_patterns_offer(self->headings, keep, offers);
    const char *cause = !length    ? "it gives each sample twice, in two measures"
                        : is_twice ? "it gives each sample twice, and these may be no samples: "
                        : self->in_sheet ? "by values or annotations, these may be no samples: "
                                         : "by their values, these columns may be no samples: ";
    return kc_fail(error,
                   "%s%s; if this is an expression matrix, choose its samples with --columns, by "
                   "list, range or pattern%s%s; or list the others in --ignore-columns, or "
                   "doubtful samples in --keep-columns",
                   cause, names, *offers ? ", such as " : "", offers);
}

static kc_status conclude(const screen *self, kc_reading *reading, bool *keep, kc_error *error)
{
    kc_name_list left_out = {0};
    bool is_in_doubt = false, is_twice = self->probe.count && has_two_measures(self);
    for (int32_t i = 0; i < self->count; i++) {
        const candidate *one = &self->all[i];
        if (one->note->line && one->verdict == SAMPLE)
            return kc_columns_refuse_word(one->note, kc_clean_span(self->headings, i), error);
        is_in_doubt |= one->verdict == DOUBTFUL;
        keep[i] = one->verdict == SAMPLE;
    }
    if (is_twice || is_in_doubt)
        return refuse(self, keep, is_twice, error);
    for (int32_t i = 0; i < self->count; i++)
        if (!keep[i]) {
            kc_name_list_add(&left_out, kc_clean_span(self->headings, i));
            KC_CHECK(kc_dataset_omit(reading->dataset, "column", kc_clean_span(self->headings, i),
                                     self->all[i].verdict == FACT ? "it describes the genes"
                                                                  : "it is computed from others",
                                     error));
        }
    if (!left_out.count)
        return KC_OK;
    kc_reading_note(reading, "left out numbers that are no samples: %s",
                    kc_name_list_text(&left_out));
    return kc_dataset_keep_samples(reading->dataset, keep, NULL, error);
}

kc_status kc_reading_drop_other_columns(kc_reading *reading, const kc_columns *columns,
                                        kc_error *error)
{
    kc_status status;
    const kc_matrix *matrix = &reading->dataset->matrix;
    screen self = {&matrix->samples, .count = matrix->samples.count};
    bool *keep = NULL;
    KC_TRY(KC_ALLOCATE(keep, self.count, error));
    KC_TRY(read_headings(&self, columns, reading->sheet, error));
    if (self.count >= LEAST_BLOCK && self.in_sheet < self.count &&
        self.all[0].members < self.count) {
        KC_TRY(probe_columns(&self, matrix, error));
        find_usual(&self);
        judge_all(&self);
    }
    status = conclude(&self, reading, keep, error);
cleanup:
    free(self.probe.columns);
    free(self.probe.cosines[0]);
    free(self.probe.cosines[1]);
    free(self.all);
    free(keep);
    return status;
}
