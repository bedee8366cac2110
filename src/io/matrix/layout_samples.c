/* Which columns of numbers are no samples. Values decide; a heading can only speak for a column, as
 * one of a series of samples, or as one that the annotations name. */
#include "core/stats/sort.h"
#include "io/matrix/column_values.h"
#include "io/matrix/patterns.h"
#include "io/matrix/subset.h"
#include "io/text/heading.h"

#include <math.h>
#include <stdio.h>

enum {
    LEAST_BLOCK = 3,
    LEAST_ROWS = 5,
    MOST_REFERENCES = 32,
    MOST_COLUMNS = 400, /* past this, only the outermost can be summaries */
    OUTERMOST = 24,
};

typedef enum { SAMPLE, DOUBTFUL, FACT } verdict;

typedef struct {
    uint64_t series;
    int32_t first, members; /* of its series */
    bool has_sample;        /* in the series that it is the first of */
    bool is_named;          /* by the annotations or a flag */
    bool is_repeated;
    verdict verdict;
    const char *summary; /* of other columns, or NULL */
} candidate;

typedef struct {
    const kc_columns *columns;
    kc_value_columns values;
    kc_names headings;
    candidate *all;
    int32_t named;
    /* Columns that are taken to be samples, and what they are like. */
    int32_t references[MOST_REFERENCES], reference_count, anchor;
    double *pool, *levels;
    size_t pool_count;
    double usual_distance, usual_follow;
    double widest_distance; /* of a series, since the first rows may be one cluster of genes */
} screen;

static int compare_series(const void *left, const void *right, void *context)
{
    const candidate *all = context;
    int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    return all[a].series == all[b].series ? a - b : all[a].series < all[b].series ? -1 : 1;
}

static kc_status count_series(screen *self, kc_error *error)
{
    int32_t count = self->headings.count, *order;
    candidate *all = self->all;
    KC_CHECK(KC_ALLOCATE(order, count, error));
    for (int32_t i = 0; i < count; i++) {
        all[i].series = kc_heading_series(kc_clean_span(&self->headings, i));
        order[i] = i;
    }
    qsort_r(order, (size_t)count, sizeof *order, compare_series, all);
    for (int32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && all[order[end]].series == all[order[first]].series)
            end++;
        for (int32_t i = first; i < end; i++)
            all[order[i]].members = end - first, all[order[i]].first = order[first];
    }
    free(order);
    return KC_OK;
}

static kc_status read_headings(screen *self, kc_reading *reading, kc_error *error)
{
    kc_status status;
    const kc_columns *columns = self->columns;
    int32_t *first = NULL, repeats;
    bool *named = NULL;
    for (int32_t i = 0; i < columns->headings.count; i++) {
        kc_span heading = kc_clean_span(&columns->headings, i);
        if (kc_role_holds_values(columns->roles[i]))
            KC_CHECK(kc_names_add(&self->headings, heading.data, heading.length, error));
    }
    KC_TRY(KC_ALLOCATE(self->all, self->headings.count, error));
    KC_TRY(KC_ALLOCATE(named, self->headings.count, error));
    KC_TRY(kc_sample_sheet_find(reading->sheet, &self->headings, named, &self->named, error));
    KC_TRY(kc_clean_find_repeats(&self->headings, &first, &repeats, error));
    for (int32_t column = 0, i = 0; column < columns->headings.count; column++) {
        if (!kc_role_holds_values(columns->roles[column]))
            continue;
        self->all[i].is_named = named[i] || columns->roles[column] == KC_ROLE_KEPT;
        /* A few repeats are slips; many are a second measure under the same names. */
        if (first[i] != i && 4 * repeats >= self->headings.count)
            self->all[i].is_repeated = self->all[first[i]].is_repeated = true;
        i++;
    }
    status = count_series(self, error);
cleanup:
    free(named);
    free(first);
    return status;
}

static bool is_likely_sample(const screen *self, int32_t i, int32_t in_series)
{
    return self->named >= 2 ? self->all[i].is_named
                            : 4 * in_series < self->headings.count || self->all[i].members > 1;
}

/* Evenly spaced columns among the likely samples, of the commonest kind of values. */
static void choose_references(screen *self)
{
    const kc_column_values *items = self->values.items;
    int32_t in_series = 0, likely = 0, spaced[MOST_REFERENCES], count = 0, best = -1;
    for (int32_t i = 0; i < self->headings.count; i++)
        in_series += self->all[i].members > 1;
    for (int32_t i = 0; i < self->headings.count; i++)
        likely += is_likely_sample(self, i, in_series);
    for (int32_t i = 0, seen = 0; i < self->headings.count; i++)
        if (is_likely_sample(self, i, in_series) &&
            (int64_t)seen++ * MOST_REFERENCES >= (int64_t)count * likely)
            spaced[count++] = i;
    for (int32_t i = 0; i < count; i++) {
        int32_t score = 0;
        for (int32_t k = 0; k < count; k++)
            score += !kc_column_kinds_differ(&items[spaced[i]], &items[spaced[k]]);
        score *= items[spaced[i]].in_unit == 1 ? 1 : 2; /* p-values can be as many as the samples */
        if (score > best)
            best = score, self->anchor = spaced[i];
    }
    for (int32_t i = 0; i < count; i++)
        if (!kc_column_kinds_differ(&items[spaced[i]], &items[self->anchor]))
            self->references[self->reference_count++] = spaced[i];
}

/* Each row's mean rank in the references, but for this column. */
static double follows_levels(const screen *self, int32_t item)
{
    double *levels = self->levels + 2 * (size_t)self->values.rows;
    const kc_column_values *own = &self->values.items[item];
    bool is_reference = false;
    for (int32_t i = 0; i < self->reference_count; i++)
        is_reference |= self->references[i] == item;
    for (int32_t row = 0; row < self->values.rows; row++) {
        bool counts = is_reference && !isnan(own->values[row]);
        levels[row] =
            (self->levels[2 * row] - (counts ? kc_column_rank(own, own->values[row]) : 0)) /
            (self->levels[2 * row + 1] - counts);
    }
    return kc_column_follows(&self->values, item, levels);
}

static kc_status describe_references(screen *self, kc_error *error)
{
    int32_t rows = self->values.rows, count = self->reference_count;
    double distances[MOST_REFERENCES], follows[MOST_REFERENCES];
    KC_CHECK(KC_ALLOCATE(self->pool, count * rows, error));
    KC_CHECK(KC_ALLOCATE(self->levels, 3 * rows, error));
    for (int32_t i = 0; i < count; i++) {
        const kc_column_values *column = &self->values.items[self->references[i]];
        for (int32_t row = 0; row < rows; row++)
            if (!isnan(column->values[row])) {
                self->pool[self->pool_count++] = column->values[row];
                self->levels[2 * row] += kc_column_rank(column, column->values[row]);
                self->levels[2 * row + 1]++;
            }
    }
    KC_CHECK(kc_sort_doubles(self->pool, self->pool_count, error));
    for (int32_t i = 0; i < count; i++) {
        distances[i] = kc_column_distance(&self->values.items[self->references[i]], self->pool,
                                          self->pool_count);
        follows[i] = fmax(follows_levels(self, self->references[i]), 0);
    }
    KC_CHECK(kc_sort_doubles(distances, (size_t)count, error));
    KC_CHECK(kc_sort_doubles(follows, (size_t)count, error));
    self->usual_distance = distances[2 * (count - 1) / 3];
    self->usual_follow = follows[count / 2];
    for (int32_t i = 0; i < KC_MIN(self->headings.count, MOST_COLUMNS); i++)
        if (self->all[i].members >= LEAST_BLOCK &&
            !kc_column_kinds_differ(&self->values.items[i], &self->values.items[self->anchor]))
            self->widest_distance =
                fmax(self->widest_distance,
                     kc_column_distance(&self->values.items[i], self->pool, self->pool_count));
    return KC_OK;
}

/* Samples agree on which genes are high, unless the genes were centred, and on their range. */
static verdict compare_with_samples(const screen *self, int32_t item)
{
    const kc_column_values *own = &self->values.items[item],
                           *anchor = &self->values.items[self->anchor];
    if (own->count < LEAST_ROWS)
        return SAMPLE;
    double usual = atanh(fmin(self->usual_follow, 0.999)),
           follow = fmax(follows_levels(self, item), 0);
    double noise = 1 / sqrt(own->count - 3),
           distance = kc_column_distance(own, self->pool, self->pool_count);
    bool share_levels = self->usual_follow > 0.6 && usual > 4 * noise;
    bool strays =
        share_levels && follow < 0.7 && atanh(follow) < fmin(usual / 2, usual - 3 * noise);
    bool is_far = distance > fmax(0.25, 1.8 / sqrt(own->count)) &&
                  distance > fmin(2 * self->usual_distance, 0.9);
    bool is_disjoint = is_far && distance > 0.97 && distance > 1.5 * self->usual_distance;
    bool is_other_kind = kc_column_kinds_differ(own, anchor);
    if (share_levels && !strays)
        return !is_other_kind ? SAMPLE : anchor->whole > own->whole + 0.5 ? FACT : DOUBTFUL;
    if (is_other_kind || is_disjoint || (strays && is_far))
        return FACT;
    /* A series of its own is more likely another tissue or treatment. */
    return (strays || (is_far && distance > fmax(0.45, self->widest_distance + 0.1))) &&
                   self->all[item].members == 1
               ? DOUBTFUL
               : SAMPLE;
}

static kc_status find_summaries(screen *self, kc_error *error)
{
    kc_status status = KC_OK;
    int32_t count = self->headings.count, in_series = 0;
    bool *usable, is_mixture;
    KC_CHECK(KC_ALLOCATE(usable, count, error));
    for (int32_t i = 0; i < count; i++)
        in_series += usable[i] =
            self->all[i].verdict == SAMPLE && (self->all[i].members > 1 || self->all[i].is_named);
    bool has_series = 2 * in_series >= count;
    for (int32_t i = 0; i < count && !has_series; i++)
        usable[i] = self->all[i].verdict == SAMPLE;
    for (int32_t i = 0; i < count && count > LEAST_BLOCK; i++) {
        candidate *one = &self->all[i];
        if (one->is_named || self->all[one->first].has_sample || 2 * one->members > count ||
            (count > MOST_COLUMNS && KC_MIN(i, count - 1 - i) >= OUTERMOST))
            continue;
        one->summary = kc_column_find_summary(&self->values, i);
        if (!one->summary && one->verdict != FACT) {
            KC_TRY(kc_column_is_mixture(&self->values, i, usable, has_series && one->members == 1,
                                        &is_mixture, error));
            one->summary = is_mixture ? "average or difference" : NULL;
        }
        one->verdict = one->summary ? FACT : one->verdict;
        usable[i] &= !one->summary;
        self->all[one->first].has_sample = one->verdict == SAMPLE;
    }
cleanup:
    free(usable);
    return status;
}

static kc_status judge(screen *self, kc_error *error)
{
    int32_t count = self->headings.count;
    for (int32_t i = 0; i < count; i++)
        self->all[i].verdict = self->all[i].is_named ? SAMPLE : compare_with_samples(self, i);
    KC_CHECK(find_summaries(self, error));
    for (candidate *one = self->all; one < self->all + count; one++)
        self->all[one->first].has_sample |= one->verdict == SAMPLE;
    for (candidate *one = self->all; one < self->all + count; one++)
        if (self->all[one->first].has_sample && !one->is_repeated)
            one->verdict = SAMPLE; /* a spoilt sample is still one */
    return KC_OK;
}

/* Whether the first two samples come again as another measure, in a block or side by side. */
static bool has_two_measures(const screen *self)
{
    int32_t items[4], count = 0;
    for (int32_t i = 0; i < KC_MIN(self->headings.count, 10 * MOST_COLUMNS); i++) {
        if (self->all[i].verdict != SAMPLE)
            continue;
        if (count == 4)
            items[2] = items[--count];
        items[count++] = i;
        if (count < 4)
            continue;
        bool is_vouched_for = true, is_one_series = true;
        for (int k = 0; k < 4; k++) {
            const candidate *one = &self->all[items[k]];
            is_vouched_for &= one->is_named && !one->is_repeated;
            is_one_series &= one->series == self->all[items[0]].series && !one->is_repeated;
        }
        if (!is_vouched_for && !is_one_series && kc_column_ratio_recurs(&self->values, items))
            return true;
    }
    return false;
}

static kc_status refuse(const screen *self, bool is_twice, kc_error *error)
{
    enum { ROOM = 900 };
    char names[ROOM + 100] = "", offers[KC_PATTERNS_BYTES];
    size_t length = 0;
    int32_t unlisted = 0;
    for (int32_t i = 0; i < self->headings.count; i++) {
        if (self->all[i].verdict != SAMPLE && length > ROOM)
            unlisted++;
        else if (self->all[i].verdict != SAMPLE)
            length += (size_t)sprintf(names + length, "%s%.*s", length ? ", " : "",
                                      KC_SHOW(kc_clean_span(&self->headings, i)));
    }
    if (unlisted)
        sprintf(names + length, " and %d more", unlisted);
    kc_patterns_offer(&self->headings, &self->values, offers);
    return kc_fail(
        error,
        "%s%s%s%s; if this is an expression matrix, choose its samples with --columns, by list, "
        "range or pattern%s%s%s",
        is_twice ? "it gives each sample twice, in two measures" : "",
        is_twice && length ? ", and " : "",
        length ? "the values of these columns are not like the samples': " : "", names,
        *offers ? ", such as " : "", offers,
        length ? "; or list those in --ignore-columns, or in --keep-columns if they are samples"
               : "");
}

/* A few facts go. Blocks of them are the user's to choose among, unless the annotations did. */
static kc_status conclude(screen *self, kc_columns *columns, kc_reading *reading, kc_error *error)
{
    int32_t count = self->headings.count, others = 0, in_series = 0;
    bool is_in_doubt = false, is_twice = has_two_measures(self);
    for (int32_t i = 0; i < count; i++) {
        const candidate *one = &self->all[i];
        bool is_block =
            one->members >= LEAST_BLOCK && !one->summary && self->values.items[i].in_unit < 1;
        others += one->verdict != SAMPLE;
        in_series += one->verdict == SAMPLE && one->members > 1;
        is_in_doubt |= one->verdict == DOUBTFUL || (one->verdict == FACT && is_block);
    }
    /* What is left of a table of traits or of test results is no more alike than what went. */
    is_in_doubt |= others && 2 * in_series <= count - others && self->usual_follow < 0.8 &&
                   10 * others > count;
    if (is_twice || (self->named < 2 && (is_in_doubt || 2 * others > count)))
        return refuse(self, is_twice, error);
    for (int32_t i = 0; i < count; i++) {
        char reason[64] = "its values are not like the samples'";
        if (self->all[i].verdict == SAMPLE)
            continue;
        if (self->all[i].summary)
            snprintf(reason, sizeof reason, "it is the %s of other columns", self->all[i].summary);
        columns->roles[self->values.items[i].column] = KC_ROLE_FACT;
        KC_CHECK(kc_dataset_omit(reading->dataset, "column", kc_clean_span(&self->headings, i),
                                 reason, error));
    }
    return KC_OK;
}

kc_status kc_text_layout_screen_columns(const kc_text_layout *layout, kc_columns *columns,
                                        kc_reading *reading, kc_error *error)
{
    kc_status status;
    screen self = {.columns = columns};
    KC_TRY(read_headings(&self, reading, error));
    int32_t count = self.headings.count;
    if (count < 2 || self.named == count ||
        (self.all[0].members == count && !self.all[0].is_repeated))
        goto cleanup;
    KC_TRY(kc_value_columns_read(&self.values, layout, columns, error));
    choose_references(&self);
    KC_TRY(describe_references(&self, error));
    KC_TRY(judge(&self, error));
    status = conclude(&self, columns, reading, error);
cleanup:
    kc_value_columns_free(&self.values);
    kc_names_free(&self.headings);
    free(self.all);
    free(self.pool);
    free(self.levels);
    return status;
}
