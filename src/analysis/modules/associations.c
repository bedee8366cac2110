#include "analysis/modules/associations.h"

#include "core/stats/qvalues.h"
#include "core/stats/tails.h"

#include <math.h>
#include <string.h>

/* With fewer samples on a side, a test says only whether one sample is an outlier. */
enum { LEAST_SIDE = 3 };

static kc_status list_traits(kc_associations *associations, const kc_features *features,
                             kc_error *error)
{
    size_t room = 1;
    for (int32_t f = 0; f < features->count; f++)
        room += 1 + (size_t)features->items[f].labels.count;
    KC_CHECK(KC_ALLOCATE(associations->traits, room, error));
    for (int32_t f = 0; f < features->count; f++) {
        const kc_feature *feature = &features->items[f];
        int32_t first = !feature->codes || feature->labels.count > 2 ? KC_WHOLE_FEATURE : 0;
        for (int32_t label = first; label < feature->labels.count; label++)
            associations->traits[associations->trait_count++] = (kc_trait){feature, label};
    }
    return KC_OK;
}

static kc_association correlate(const double *eigengene, const double *numbers, int32_t samples)
{
    kc_association found = {0};
    found.r = kc_eigengene_correlate(eigengene, numbers, samples, &found.samples);
    found.r_squared = found.r * found.r;
    found.log_p = isnan(found.r) ? NAN : kc_tail_correlation(found.r, found.samples);
    return found;
}

static kc_association test_label(const double *eigengene, kc_trait trait, int32_t samples,
                                 double *marks)
{
    int32_t inside = 0;
    for (int32_t s = 0; s < samples; s++) {
        int32_t code = trait.feature->codes[s];
        marks[s] = code == trait.feature->labels.count ? NAN : (double)(code == trait.label);
        inside += code == trait.label && !isnan(eigengene[s]);
    }
    kc_association found = correlate(eigengene, marks, samples);
    if (KC_MIN(inside, found.samples - inside) < LEAST_SIDE)
        found.r = found.r_squared = found.log_p = NAN;
    return found;
}

/* One-way analysis of variance. `scratch` holds two numbers for each label. */
static kc_association test_labels(const double *eigengene, const kc_feature *feature,
                                  int32_t samples, double *scratch)
{
    int32_t labels = feature->labels.count, groups = 0;
    double *sums = scratch, *counts = scratch + labels, total = 0, between = 0, within = 0;
    kc_association found = {.r = NAN, .r_squared = NAN, .log_p = NAN};
    memset(scratch, 0, 2 * (size_t)labels * sizeof *scratch);
    for (int32_t s = 0; s < samples; s++)
        if (feature->codes[s] < labels && !isnan(eigengene[s])) {
            sums[feature->codes[s]] += eigengene[s];
            groups += counts[feature->codes[s]]++ == 0;
            total += eigengene[s];
            found.samples++;
        }
    for (int32_t s = 0; s < samples; s++)
        if (feature->codes[s] < labels && !isnan(eigengene[s])) {
            double mean = sums[feature->codes[s]] / counts[feature->codes[s]];
            between += (mean - total / found.samples) * (mean - total / found.samples);
            within += (eigengene[s] - mean) * (eigengene[s] - mean);
        }
    if (groups < 2 || found.samples <= groups || between + within == 0)
        return found;
    double df1 = groups - 1, df2 = found.samples - groups;
    found.r_squared = between / (between + within);
    found.log_p = kc_tail_f(between / df1 / (within / df2), df1, df2);
    return found;
}

static kc_association test(const double *eigengene, kc_trait trait, int32_t samples,
                           double *scratch)
{
    if (!trait.feature->codes)
        return correlate(eigengene, trait.feature->numbers, samples);
    if (trait.label == KC_WHOLE_FEATURE)
        return test_labels(eigengene, trait.feature, samples, scratch);
    return test_label(eigengene, trait, samples, scratch);
}

kc_status kc_associations_test(kc_associations *associations, const kc_modules *modules,
                               const kc_features *features, kc_error *error)
{
    kc_status status;
    double *scratch = NULL, *logs = NULL;
    *associations = (kc_associations){0};
    KC_CHECK(list_traits(associations, features, error));
    size_t traits = (size_t)associations->trait_count, count = traits * (size_t)modules->count;
    KC_TRY(KC_ALLOCATE(associations->items, count + 1, error));
    KC_TRY(KC_ALLOCATE(logs, count + 1, error));
    KC_TRY(KC_ALLOCATE(scratch, 2 * modules->samples, error));
    for (size_t i = 0; i < count; i++) {
        associations->items[i] = test(modules->items[i / traits].eigengene.values,
                                      associations->traits[i % traits], modules->samples, scratch);
        logs[i] = associations->items[i].log_p;
    }
    KC_TRY(kc_qvalues_adjust(logs, count, 0, logs, error));
    for (size_t i = 0; i < count; i++)
        associations->items[i].log_q = logs[i];
cleanup:
    free(scratch);
    free(logs);
    return status;
}

void kc_associations_free(kc_associations *associations)
{
    free(associations->traits);
    free(associations->items);
    *associations = (kc_associations){0};
}
