#include "analysis/inspect/diff/compare.h"

#include "core/model/exact.h"

#include <math.h>
#include <stdio.h>

const char *const kc_change_names[] = {"only-a", "only-b", "cluster", "r", NULL};

static bool same_mixtures(const kc_network_info *first, const kc_network_info *second)
{
    const kc_params *a = &first->params, *b = &second->params;
    return first->origin == KC_ORIGIN_COMPUTED && second->origin == KC_ORIGIN_COMPUTED &&
           first->spec_version == second->spec_version && a->clusmethod == b->clusmethod &&
           a->gmm_model == b->gmm_model && a->gmm_search == b->gmm_search && a->crit == b->crit &&
           a->minclus == b->minclus && a->maxclus == b->maxclus && a->postout == b->postout &&
           a->minsamp == b->minsamp;
}

static bool same_sample_order(const kc_side *a, const kc_side *b)
{
    return a->matrix.samples.count == b->matrix.samples.count &&
           memcmp(a->joint_samples, b->joint_samples,
                  (size_t)a->matrix.samples.count * sizeof *a->joint_samples) == 0;
}

static void spread_values(const kc_side *side, int32_t gene, float *values)
{
    const float *row = kc_matrix_row(&side->matrix, side->own_genes[gene]);
    for (int32_t s = 0; s < side->samples; s++)
        values[s] = NAN;
    for (int32_t s = 0; s < side->matrix.samples.count; s++)
        values[side->joint_samples[s]] = row[s];
}

static kc_status compare_values(kc_comparer *c, int32_t genes, kc_error *error)
{
    int32_t samples = c->sides->samples;
    float *a;
    KC_CHECK(KC_ALLOCATE(a, 2 * samples, error));
    float *b = a + samples;
    for (int32_t g = 0; g < genes; g++) {
        if (c->sides[0].own_genes[g] < 0 || c->sides[1].own_genes[g] < 0)
            continue;
        spread_values(&c->sides[0], g, a);
        spread_values(&c->sides[1], g, b);
        for (int32_t s = 0; s < samples; s++)
            c->other_values[g] |= a[s] != b[s] && !(isnan(a[s]) && isnan(b[s]));
    }
    free(a);
    return KC_OK;
}

kc_status kc_compare_prepare(kc_comparer *c, int32_t genes, kc_error *error)
{
    const kc_side *a = &c->sides[0], *b = &c->sides[1];
    c->same_method = true;
    if (a->reader && b->reader) {
        const kc_params *first = &a->info->params, *second = &b->info->params;
        bool same_order = same_sample_order(a, b);
        c->same_method = first->corrmethod == second->corrmethod;
        c->same_masks = same_order && first->preout == second->preout &&
                        first->minexpr == second->minexpr && first->maxexpr == second->maxexpr;
        /* KINC's model starts from samples that it picks by position. */
        c->same_mixtures =
            same_mixtures(a->info, b->info) && (same_order || first->gmm_model != KC_MODEL_KINC);
    }
    KC_CHECK(KC_ALLOCATE(c->scratch, a->samples + 1, error));
    KC_CHECK(KC_ALLOCATE(c->other_values, genes + 1, error));
    return kc_side_has_matrix(a) && kc_side_has_matrix(b) ? compare_values(c, genes, error) : KC_OK;
}

void kc_compare_release(kc_comparer *comparer)
{
    free(comparer->other_values);
    free(comparer->scratch);
}

static bool is_strong_enough(const kc_comparer *c, const kc_side *side, int index)
{
    if (c->mincorr == 0)
        return true;
    if (!side->reader)
        return fabsf(side->edges[index].r) >= (float)c->mincorr;
    kc_edge edge = kc_side_own_edge(side, side->edges[index]);
    return kc_exact_within(side->table, &edge, kc_side_labels(side, index), c->mincorr, 1);
}

static bool is_all_too_weak(const kc_comparer *c, const kc_pair_outcome *outcome)
{
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < outcome->edges[side]; i++)
            if (is_strong_enough(c, &c->sides[side], i))
                return false;
    return true;
}

/* Eight digits, which is what KINC prints, do not tell every float32 from the next. */
static bool same_r(const kc_comparer *c, float a, float b)
{
    if (a == b || (c->sides[0].reader && c->sides[1].reader) || fabsf(a - b) > 1e-7f * fabsf(a))
        return a == b;
    char first[32], second[32];
    snprintf(first, sizeof first, "%.8g", a);
    snprintf(second, sizeof second, "%.8g", b);
    return strtof(first, NULL) == strtof(second, NULL);
}

/* The usual case between kincc's networks, which needs no sample strings. */
static bool is_plainly_identical(const kc_comparer *c, const kc_pair_outcome *outcome)
{
    const kc_side *a = &c->sides[0], *b = &c->sides[1];
    if (!c->same_masks || c->mincorr > 0 || outcome->edges[0] != outcome->edges[1] ||
        c->other_values[outcome->pair.source] || c->other_values[outcome->pair.target])
        return false;
    for (int i = 0; i < a->count; i++) {
        const uint8_t *labels = kc_side_labels(a, i);
        if (a->edges[i].r != b->edges[i].r || a->edges[i].clusters != b->edges[i].clusters ||
            (labels && memcmp(labels, kc_side_labels(b, i), a->payload_bytes) != 0))
            return false;
    }
    return true;
}

/* How alike two edges are; negative if they cannot be one. They can if they share most of the
 * smaller's samples. Where samples are not listed, only r is left to go by. */
static double likeness(const kc_comparer *c, int i, int j, int *moved)
{
    const kc_side *a = &c->sides[0], *b = &c->sides[1];
    *moved = -1;
    if (!kc_side_lists_samples(a) || !kc_side_lists_samples(b))
        return 1 / (1 + fabs((double)a->edges[i].r - b->edges[j].r));
    const char *first = kc_side_codes(a, i), *second = kc_side_codes(b, j);
    int shared = 0, first_size = a->edges[i].size, second_size = b->edges[j].size;
    for (int32_t s = 0; s < a->samples; s++)
        shared += (first[s] == KC_CODE_MEMBER) & (second[s] == KC_CODE_MEMBER);
    *moved = first_size + second_size - 2 * shared;
    return 2 * shared > KC_MIN(first_size, second_size) ? (double)shared / (shared + *moved) : -1;
}

static void record(const kc_comparer *c, kc_pair_outcome *outcome, kc_difference difference)
{
    bool wanted = false;
    for (int side = 0; side < 2; side++) {
        int edge = difference.edge[side];
        if (edge >= 0) {
            outcome->match[side][edge] = difference.edge[1 - side];
            wanted |= is_strong_enough(c, &c->sides[side], edge);
        }
    }
    if (!wanted)
        return;
    for (int side = 0; side < 2; side++)
        outcome->compared[side] += difference.edge[side] >= 0;

    if (difference.edge[0] < 0 || difference.edge[1] < 0) {
        difference.change = difference.edge[0] < 0 ? KC_CHANGE_ONLY_B : KC_CHANGE_ONLY_A;
    } else {
        const kc_edge *a = &c->sides[0].edges[difference.edge[0]];
        const kc_edge *b = &c->sides[1].edges[difference.edge[1]];
        bool changed = difference.moved > 0 || (a->size && b->size && a->size != b->size);
        if (!changed && same_r(c, a->r, b->r)) {
            outcome->identical++;
            return;
        }
        difference.change = changed ? KC_CHANGE_CLUSTER : KC_CHANGE_R;
    }
    kc_compare_find_cause(c, outcome, &difference);
    outcome->differences[outcome->count++] = difference;
}

/* The two most alike among the edges not yet matched; -1 if no two are. */
static kc_difference best_match(const kc_comparer *c, const int edges[2], const uint64_t matched[2])
{
    kc_difference best = {.edge = {-1, -1}};
    double greatest = 0;
    for (int i = 0; i < edges[0]; i++) {
        for (int j = 0; j < edges[1] && !(matched[0] >> i & 1); j++) {
            int moved = 0;
            double value = matched[1] >> j & 1 ? -1 : likeness(c, i, j, &moved);
            if (value > greatest) {
                greatest = value;
                best = (kc_difference){.edge = {i, j}, .moved = moved};
            }
        }
    }
    return best;
}

void kc_compare_pair(const kc_comparer *c, kc_pair_outcome *outcome)
{
    outcome->count = outcome->identical = outcome->compared[0] = outcome->compared[1] = 0;
    if (is_all_too_weak(c, outcome))
        return;
    if (is_plainly_identical(c, outcome)) {
        outcome->identical = outcome->compared[0] = outcome->compared[1] = outcome->edges[0];
        return;
    }
    for (int side = 0; side < 2; side++)
        if (outcome->edges[side] > 0)
            kc_side_decode(&c->sides[side]);

    uint64_t matched[2] = {0, 0};
    for (kc_difference match; (match = best_match(c, outcome->edges, matched)).edge[0] >= 0;) {
        matched[0] |= UINT64_C(1) << match.edge[0];
        matched[1] |= UINT64_C(1) << match.edge[1];
        record(c, outcome, match);
    }
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < outcome->edges[side]; i++)
            if (!(matched[side] >> i & 1))
                record(c, outcome,
                       (kc_difference){.edge = {side ? -1 : i, side ? i : -1}, .moved = -1});
}
