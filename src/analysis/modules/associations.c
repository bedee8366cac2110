#include "analysis/modules/associations.h"

#include "core/stats/elementary.h"
#include "core/stats/qvalues.h"
#include "core/stats/tails.h"

#include <math.h>
#include <string.h>

/* With fewer samples on a side, a test says only whether one sample is an outlier. */
enum { LEAST_SIDE = 3 };

static kc_association of_correlation(double r, int32_t samples)
{
    return (kc_association){samples, r,    r * r, isnan(r) ? NAN : kc_tail_correlation(r, samples),
                            NAN,     false};
}

/* Student's t for each label, and one-way analysis of variance, both from the labels' means. */
static void test_labels(const double *values, int32_t samples, const kc_feature *feature,
                        double *scratch, kc_association *found)
{
    int32_t labels = feature->labels.count, groups = 0, present = 0;
    double *means = scratch, *counts = scratch + labels;
    double origin = 0, mean = 0, between = 0, within = 0;
    memset(scratch, 0, 2 * (size_t)labels * sizeof *scratch);
    /* Measured from the first value, so that a constant has no variance at all. */
    for (int32_t s = 0; s < samples; s++)
        if (feature->codes[s] < labels && !isnan(values[s])) {
            origin = present++ ? origin : values[s];
            means[feature->codes[s]] += values[s] - origin;
            groups += counts[feature->codes[s]]++ == 0;
        }
    for (int32_t label = 0; label < labels; label++) {
        mean += means[label] / KC_MAX(present, 1);
        means[label] /= KC_MAX(counts[label], 1);
    }
    for (int32_t s = 0; s < samples; s++)
        if (feature->codes[s] < labels && !isnan(values[s])) {
            double rest = values[s] - origin - means[feature->codes[s]];
            within += rest * rest;
        }
    for (int32_t label = 0; label < labels; label++)
        between += counts[label] * (means[label] - mean) * (means[label] - mean);
    double total = between + within, df1 = groups - 1, df2 = present - groups;
    if (kc_trait_count(feature) > labels) {
        *found = of_correlation(NAN, present);
        if (df1 > 0 && df2 > 0 && total > 0) {
            found->r_squared = between / total;
            found->log_p = kc_tail_f(between / df1 / (within / df2), df1, df2);
        }
        found++;
    }
    for (int32_t label = 0; label < labels; label++) {
        double inside = counts[label], outside = present - inside, r = NAN;
        if (KC_MIN(inside, outside) >= LEAST_SIDE && total > 0)
            r = fmax(-1, fmin(1, (means[label] - mean) * sqrt(inside * present / outside / total)));
        found[label] = of_correlation(r, present);
    }
}

/* Where a trait varies within donors, r stays that of the samples. */
static void count_donors_once(const double *values, kc_trait trait, kc_association *found)
{
    const kc_feature *feature = trait.feature;
    bool has_test = !isnan(found->r) && feature->donors->count;
    found->log_p = NAN;
    if (!has_test)
        return;
    kc_donor_finding across =
        kc_donors_test(feature->donors, values, kc_feature_predictor(feature, trait.label));
    if (isnan(across.log_p))
        return;
    *found = of_correlation(across.is_paired ? found->r : across.r, across.donors);
    found->log_p = across.log_p;
    found->is_paired = across.is_paired;
}

void kc_association_test(const double *values, int32_t samples, const kc_feature *feature,
                         double *scratch, kc_association *found)
{
    const kc_donors *donors = feature->donors;
    int32_t both;
    if (feature->donor_codes) {
        kc_feature of_donors = {.labels = feature->labels, .codes = feature->donor_codes};
        for (int32_t donor = 0; donor < donors->count; donor++)
            scratch[donor] = kc_donors_mean(donors, donor, values);
        test_labels(scratch, donors->count, &of_donors, scratch + donors->count, found);
        return;
    }
    if (feature->codes) {
        test_labels(values, samples, feature, scratch, found);
    } else {
        double r = kc_eigengene_correlate(values, feature->numbers, samples, &both);
        *found = of_correlation(r, both);
    }
    for (int32_t i = 0; (donors->count || donors->are_unknown) && i < kc_trait_count(feature); i++)
        count_donors_once(values, kc_trait_of(feature, i), &found[i]);
}

void kc_association_fill_cells(kc_table_cell *cells, kc_trait trait, const kc_association *found)
{
    bool has_label = trait.label != KC_WHOLE_FEATURE;
    const kc_table_cell filled[KC_ASSOCIATION_CELLS] = {
        KC_CELL_TEXT(trait.feature->name),
        KC_CELL_TEXT(has_label ? kc_names_get(&trait.feature->labels, trait.label) : ""),
        KC_CELL_TEXT(found->is_paired       ? "paired"
                     : has_label            ? "t"
                     : trait.feature->codes ? "anova"
                                            : "pearson"),
        KC_CELL_COUNT(found->samples),
        KC_CELL_REAL(found->r),
        KC_CELL_REAL(found->r_squared),
        KC_CELL_POWER(found->log_p / KC_STATS_LN_10),
        KC_CELL_POWER(found->log_q / KC_STATS_LN_10)};
    memcpy(cells, filled, sizeof filled);
}

static kc_status list_traits(kc_associations *associations, const kc_features *features,
                             kc_error *error)
{
    size_t room = 1;
    for (int32_t f = 0; f < features->count; f++)
        room += (size_t)kc_trait_count(&features->items[f]);
    KC_CHECK(KC_ALLOCATE(associations->traits, room, error));
    for (int32_t f = 0; f < features->count; f++)
        for (int32_t i = 0; i < kc_trait_count(&features->items[f]); i++)
            associations->traits[associations->trait_count++] = kc_trait_of(&features->items[f], i);
    return KC_OK;
}

kc_status kc_associations_test(kc_associations *associations, const kc_profiles *eigengenes,
                               const kc_features *features, kc_error *error)
{
    kc_status status;
    double *scratch = NULL, *logs = NULL;
    *associations = (kc_associations){.modules = eigengenes->genes};
    KC_CHECK(list_traits(associations, features, error));
    size_t count = (size_t)associations->trait_count * (size_t)eigengenes->genes;
    KC_TRY(KC_ALLOCATE(associations->items, count + 1, error));
    KC_TRY(KC_ALLOCATE(logs, count + 1, error));
    KC_TRY(KC_ALLOCATE(scratch, 3 * eigengenes->samples, error));
    kc_association *next = associations->items;
    for (int32_t m = 0; m < eigengenes->genes; m++)
        for (int32_t f = 0; f < features->count; next += kc_trait_count(&features->items[f++]))
            kc_association_test(kc_profiles_row(eigengenes, m), eigengenes->samples,
                                &features->items[f], scratch, next);
    for (size_t i = 0; i < count; i++)
        logs[i] = associations->items[i].log_p;
    KC_TRY(kc_qvalues_adjust(logs, count, 0, logs, error));
    for (size_t i = 0; i < count; i++)
        associations->items[i].log_q = logs[i];
cleanup:
    free(scratch);
    free(logs);
    return status;
}

double kc_association_rank_key(const kc_association *found)
{
    return isnan(found->r) ? INFINITY : isnan(found->log_p) ? 1 - found->r_squared : found->log_p;
}

bool kc_association_is_notable(const kc_association *found)
{
    return isnan(found->log_p) ? fabs(found->r) >= KC_NOTABLE_R
                               : found->log_q <= kc_stats_log(KC_MODULE_LEVEL);
}

kc_trait_name kc_trait_title(kc_trait trait)
{
    kc_trait_name name;
    const char *label =
        trait.label == KC_WHOLE_FEATURE ? "" : kc_names_get(&trait.feature->labels, trait.label);
    snprintf(name.text, sizeof name.text, "%.*s%s%.*s", KC_SHOW(kc_span_of(trait.feature->name)),
             *label ? " = " : "", KC_SHOW(kc_span_of(label)));
    return name;
}

int32_t kc_associations_best(const kc_associations *associations, int32_t module,
                             const kc_feature *feature)
{
    const kc_association *row = kc_associations_at(associations, module, 0);
    int32_t best = -1;
    for (int32_t t = 0; t < associations->trait_count; t++) {
        const kc_feature *own = associations->traits[t].feature;
        if ((!feature || own == feature) && !isnan(row[t].r) &&
            (own->labels.count != 2 || associations->traits[t].label == 1) &&
            (best < 0 || kc_association_rank_key(&row[t]) < kc_association_rank_key(&row[best])))
            best = t;
    }
    return best;
}

void kc_associations_print(const kc_associations *associations, kc_table *table)
{
    for (int32_t m = 0; m < associations->modules; m++)
        for (int32_t t = 0; t < associations->trait_count; t++) {
            kc_table_cell cells[1 + KC_ASSOCIATION_CELLS] = {KC_CELL_COUNT(m + 1)};
            kc_association_fill_cells(cells + 1, associations->traits[t],
                                      kc_associations_at(associations, m, t));
            kc_table_row(table, cells, KC_COUNT_OF(cells));
        }
}

void kc_associations_free(kc_associations *associations)
{
    free(associations->traits);
    free(associations->items);
    *associations = (kc_associations){0};
}
