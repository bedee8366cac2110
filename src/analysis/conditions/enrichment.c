#include "analysis/conditions/enrichment.h"

#include "core/stats/elementary.h"
#include "core/stats/tails.h"

#include <math.h>
#include <string.h>

kc_status kc_enrichment_create(kc_enrichment *tables, int32_t samples, kc_error *error)
{
    KC_CHECK(kc_tail_log_factorials(&tables->log_factorials, samples, error));
    KC_CHECK(KC_ALLOCATE(tables->log2_halves, samples + 1, error));
    for (int32_t k = 0; k <= samples; k++)
        tables->log2_halves[k] = kc_stats_log(k + 0.5) / KC_STATS_LN_2;
    return KC_OK;
}

/* Most pairs have one cluster, where all that matters is which labels it has. */
static void test_lone_cluster(const kc_feature *feature, const kc_points *points, int32_t *seen,
                              kc_test_finding *findings)
{
    for (int32_t i = 0; i < points->member_count; i++)
        seen[feature->codes[points->members[i]]] = 1;
    for (int32_t label = 0; label < feature->labels.count; label++)
        findings[label] = (kc_test_finding){seen[label] ? 0 : NAN, NAN, NAN};
}

void kc_enrichment_test(const kc_enrichment *tables, const kc_feature *feature,
                        const kc_points *points, int32_t *scratch, kc_test_finding *findings)
{
    int32_t labels = feature->labels.count, *inside = scratch, *outside = scratch + labels + 1;
    const double *log2_of = tables->log2_halves;
    memset(scratch, 0, 2 * ((size_t)labels + 1) * sizeof *scratch);
    if (points->other_count == 0) {
        test_lone_cluster(feature, points, scratch, findings);
        return;
    }
    for (int32_t i = 0; i < points->member_count; i++)
        inside[feature->codes[points->members[i]]]++;
    for (int32_t i = 0; i < points->other_count; i++)
        outside[feature->codes[points->others[i]]]++;
    int32_t members = points->member_count - inside[labels];
    int32_t others = points->other_count - outside[labels];
    for (int32_t label = 0; label < labels; label++) {
        int32_t hits = inside[label], marked = hits + outside[label];
        kc_test_finding *finding = &findings[label];
        *finding = (kc_test_finding){NAN, NAN, NAN};
        if (members == 0 || marked == 0)
            continue;
        finding->log_p =
            kc_tail_hypergeometric(hits, members, marked, members + others, tables->log_factorials);
        if (others > 0 && marked < members + others)
            finding->effect = (float)((log2_of[hits] - log2_of[members - hits]) -
                                      (log2_of[outside[label]] - log2_of[others - outside[label]]));
    }
}

/* A donor is in the cluster if more of its samples are than is usual for a donor. */
static double test_donors_labels(const kc_enrichment *tables, const kc_feature *feature,
                                 int32_t label, const double *shares)
{
    int32_t all = 0, members = 0, marked = 0, hits = 0;
    double sum = 0;
    for (int32_t donor = 0; donor < feature->donors->count; donor++)
        if (!isnan(shares[donor]))
            sum += shares[donor], all++;
    for (int32_t donor = 0; donor < feature->donors->count; donor++) {
        bool is_member = shares[donor] > sum / all;
        bool is_marked = !isnan(shares[donor]) && feature->donor_codes[donor] == label;
        members += is_member, marked += is_marked, hits += is_member && is_marked;
    }
    return hits ? kc_tail_hypergeometric(hits, members, marked, all, tables->log_factorials) : 0;
}

void kc_enrichment_test_donors(const kc_enrichment *tables, const kc_feature *feature,
                               const kc_points *points, double *scratch, kc_test_finding *findings)
{
    const kc_donors *donors = feature->donors;
    int32_t samples = donors->starts[donors->count], labels = feature->labels.count;
    double *inside = scratch, *shares = scratch + samples;
    if (points->other_count == 0)
        return;
    for (int32_t place = 0; place < samples; place++)
        inside[place] = NAN;
    for (int32_t i = 0; i < points->member_count; i++)
        inside[points->members[i]] = 1;
    for (int32_t i = 0; i < points->other_count; i++)
        inside[points->others[i]] = 0;
    for (int32_t donor = 0; feature->donor_codes && donor < donors->count; donor++)
        shares[donor] =
            feature->donor_codes[donor] < labels ? kc_donors_mean(donors, donor, inside) : NAN;
    for (int32_t label = 0; label < labels; label++) {
        double log_p;
        if (!(findings[label].log_p < 0))
            continue;
        if (feature->donor_codes) {
            log_p = test_donors_labels(tables, feature, label, shares);
        } else {
            kc_donor_finding found =
                kc_donors_test(donors, inside, kc_feature_predictor(feature, label));
            log_p = found.r <= 0 ? 0 : found.log_p - KC_STATS_LN_2;
        }
        findings[label].log_p = log_p < findings[label].log_p ? findings[label].log_p : log_p;
    }
}

void kc_enrichment_free(kc_enrichment *tables)
{
    free(tables->log_factorials);
    free(tables->log2_halves);
    *tables = (kc_enrichment){0};
}
