/* Why two networks differ in an edge. kincc-diff(1) states the rules. */
#include "analysis/inspect/diff/compare.h"
#include "analysis/inspect/recompute.h"
#include "core/model/exact.h"

#include <math.h>

#define STORED_R_ERROR 1e-7 /* thresholds apply to the exact r */

const char *const kc_cause_names[] = {"rounding", "threshold",   "cluster-boundary",
                                      "input",    "unexplained", NULL};

double kc_compare_threshold(const kc_comparer *comparer, const kc_side *side)
{
    if (side->reader)
        return side->info->params.mincorr;
    return comparer->mincorr > 0 ? comparer->mincorr : side->listing.weakest;
}

static bool is_usable(char code)
{
    return code == KC_CODE_MEMBER || code == KC_CODE_OTHER_CLUSTER || code == KC_CODE_POST_OUTLIER;
}

/* Whether the two are known to differ before any clustering, for a pair that `holder` has. */
static bool inputs_differ(const kc_comparer *c, const kc_pair_outcome *outcome, int holder)
{
    const kc_side *side = &c->sides[holder], *other = &c->sides[1 - holder];
    if (!c->same_method || c->other_values[outcome->pair.source] ||
        c->other_values[outcome->pair.target])
        return true;
    bool other_has_edges = outcome->edges[1 - holder] > 0;
    if (c->same_masks || !kc_side_lists_samples(side) || !kc_side_lists_samples(other) ||
        (!other_has_edges && !other->reader))
        return false;
    if (!other_has_edges)
        kc_side_compute_codes(other, &side->edges[0], NULL, c->scratch);
    const char *codes = other_has_edges ? other->codes : c->scratch;
    for (int32_t s = 0; s < side->samples; s++)
        if (is_usable(side->codes[s]) != is_usable(codes[s]))
            return true;
    return false;
}

/* Whether a kincc network would hold an edge of these samples, had it made a cluster of them. */
static bool would_hold(const kc_side *other, const kc_edge *edge, const char *codes)
{
    uint8_t members[2 * KC_DIVIDE_UP(KC_MAX_SAMPLES, 8)];
    int32_t samples = other->matrix.samples.count;
    memset(members, 0, kc_edges_label_bytes(samples));
    for (int32_t s = 0; s < samples; s++)
        members[s / 8] |= (uint8_t)((codes[other->joint_samples[s]] == KC_CODE_MEMBER) << s % 8);
    kc_edge own = kc_side_own_edge(other, *edge);
    own.r = (float)kc_exact_r(other->table, (kc_pair){own.source, own.target}, members);
    const kc_params *params = &other->info->params;
    return kc_exact_within(other->table, &own, members, params->mincorr, params->maxcorr);
}

static bool can_recompute(const kc_side *other, const kc_side *side)
{
    return other->reader && other->info->origin == KC_ORIGIN_COMPUTED &&
           kc_side_lists_samples(side);
}

/* Whether `other` would turn the edge away, were its r moved by up to the tolerance. */
static bool meets_threshold(const kc_comparer *c, const kc_side *side, int index,
                            const kc_side *other)
{
    const kc_edge *edge = &side->edges[index];
    double strength = fabsf(edge->r), least = kc_compare_threshold(c, other);
    double most = other->reader ? other->info->params.maxcorr : 1; /* KINC's r can round past 1 */
    double room = fmin(least > 0 ? strength - least : INFINITY, most - strength);
    double reach = c->tolerance + STORED_R_ERROR;
    if (room < -reach)
        return true;
    if (room < reach &&
        !(can_recompute(other, side) && would_hold(other, edge, kc_side_codes(side, index))))
        return true;
    if (!other->reader)
        return false;
    kc_edge weakened = kc_side_own_edge(other, *edge);
    weakened.r = (float)fmax(strength - c->tolerance, 0);
    return (edge->size > 0 && edge->size < other->info->params.minsamp) ||
           !kc_cutoffs_admit(other->cutoffs, &weakened);
}

static bool is_one_of_several(const kc_side *side, int index)
{
    const char *codes = kc_side_codes(side, index);
    size_t length = kc_side_lists_samples(side) ? (size_t)side->samples : 0;
    return side->edges[index].clusters > 1 || memchr(codes, KC_CODE_OTHER_CLUSTER, length) ||
           memchr(codes, KC_CODE_POST_OUTLIER, length);
}

static kc_cause cause_of_absence(const kc_comparer *c, const kc_pair_outcome *outcome,
                                 kc_difference *difference)
{
    int holder = difference->change == KC_CHANGE_ONLY_B, index = difference->edge[holder];
    const kc_side *side = &c->sides[holder], *other = &c->sides[1 - holder];
    const kc_edge *edge = &side->edges[index];
    if (!kc_side_knows(other, outcome->pair))
        return KC_CAUSE_INPUT;
    if (meets_threshold(c, side, index, other))
        return KC_CAUSE_THRESHOLD;
    if (inputs_differ(c, outcome, holder) ||
        (other->reader && kc_recompute_is_filtered(other->info)))
        return KC_CAUSE_INPUT;
    if (c->same_mixtures || (!kc_side_has_mixtures(other) && !is_one_of_several(side, index)))
        return KC_CAUSE_UNEXPLAINED;
    bool can_check = can_recompute(other, side);
    if (can_check && !side->reader && !would_hold(other, edge, kc_side_codes(side, index)))
        return KC_CAUSE_UNEXPLAINED;
    difference->presumed = !can_check;
    return KC_CAUSE_CLUSTER_BOUNDARY;
}

static kc_cause cause_of_change(const kc_comparer *c, const kc_pair_outcome *outcome,
                                kc_difference *difference)
{
    const kc_side *a = &c->sides[0], *b = &c->sides[1];
    double gap = fabs((double)a->edges[difference->edge[0]].r - b->edges[difference->edge[1]].r);
    if (difference->change == KC_CHANGE_R && gap <= c->tolerance)
        return KC_CAUSE_ROUNDING;
    if (inputs_differ(c, outcome, 0))
        return KC_CAUSE_INPUT;
    if (difference->moved == 0 || c->same_mixtures ||
        (!kc_side_has_mixtures(a) && !kc_side_has_mixtures(b)))
        return KC_CAUSE_UNEXPLAINED;
    difference->presumed = difference->moved < 0;
    return KC_CAUSE_CLUSTER_BOUNDARY;
}

void kc_compare_find_cause(const kc_comparer *comparer, const kc_pair_outcome *outcome,
                           kc_difference *difference)
{
    bool in_both = difference->edge[0] >= 0 && difference->edge[1] >= 0;
    difference->cause =
        (in_both ? cause_of_change : cause_of_absence)(comparer, outcome, difference);
}
