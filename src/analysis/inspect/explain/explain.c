#include "analysis/inspect/explain/explain.h"

#include "analysis/inspect/recompute.h"
#include "analysis/inspect/standings.h"
#include "analysis/inspect/verify/findings.h"
#include "core/model/exact.h"
#include "core/parallel.h"

#include <math.h>
#include <string.h>

/* A gene that differs only in case, or else one that the name begins, as with a version suffix. */
static const char *similar_gene(const kc_names *genes, const char *name)
{
    const char *longer = NULL;
    for (int32_t g = 0; g < genes->count; g++) {
        const char *gene = kc_names_get(genes, g);
        if (strcasecmp(gene, name) == 0)
            return gene;
        if (!longer && strncasecmp(gene, name, strlen(name)) == 0)
            longer = gene;
    }
    return longer;
}

static kc_status find_gene(const kc_network_reader *reader, const char *path, const char *name,
                           int32_t *gene, kc_error *error)
{
    *gene = kc_network_reader_find_gene(reader, name);
    if (*gene >= 0)
        return KC_OK;
    const kc_names *genes = &kc_network_reader_info(reader)->genes;
    const char *similar = similar_gene(genes, name);
    if (similar)
        return kc_fail(error, "%s: no gene is named '%s'; did you mean %s?", path, name, similar);
    return kc_fail(error, "%s: no gene is named '%s'; its genes have names like %s", path, name,
                   kc_names_get(genes, 0));
}

/* The cluster's row of labels, as in kc_edges. */
static void write_labels(const kc_pair_trace *trace, int32_t samples, int cluster, uint8_t *labels)
{
    size_t half = kc_edges_label_bytes(samples) / 2;
    memset(labels, 0, 2 * half);
    for (int32_t s = 0; s < samples; s++) {
        if (trace->code[s] == KC_CODE_MEMBER && trace->cluster_of[s] == cluster)
            labels[s / 8] |= (uint8_t)(1 << s % 8);
        if (trace->code[s] == KC_CODE_POST_OUTLIER)
            labels[half + (size_t)s / 8] |= (uint8_t)(1 << s % 8);
    }
}

/* `edge` is numbered as in the file, and the table holds just its two genes. */
static kc_cluster_outcome judge(const kc_gene_table *table, const kc_cutoffs *cutoffs,
                                const kc_edge *edge, const uint8_t *labels)
{
    const kc_params *params = kc_gene_table_params(table);
    if (edge->size < params->minsamp)
        return (kc_cluster_outcome){KC_VERDICT_TOO_SMALL, NAN};
    if (isnan(edge->r))
        return (kc_cluster_outcome){KC_VERDICT_CONSTANT, NAN};
    kc_edge local = *edge;
    local.source = 1;
    local.target = 0;
    kc_cluster_outcome outcome = {KC_VERDICT_EDGE, kc_exact_r(table, (kc_pair){1, 0}, labels)};
    if (!kc_exact_within(table, &local, labels, params->mincorr, params->maxcorr))
        outcome.verdict =
            fabs(outcome.exact_r) < params->mincorr ? KC_VERDICT_TOO_WEAK : KC_VERDICT_TOO_STRONG;
    else if (!kc_cutoffs_admit(cutoffs, edge))
        outcome.verdict = KC_VERDICT_NOT_SELECTED;
    return outcome;
}

static bool has_cluster(const kc_edges *edges, int cluster)
{
    for (size_t i = 0; i < edges->count; i++)
        if (edges->items[i].cluster == cluster)
            return true;
    return false;
}

static kc_status judge_clusters(kc_explanation *e, const kc_gene_table *table,
                                kc_network_reader *reader, const kc_cutoffs *cutoffs, kc_pair pair,
                                kc_error *error)
{
    kc_status status;
    const kc_pair_trace *trace = &e->trace;
    kc_edges stored = {0}, computed = kc_edges_empty(e->info->samples.count);
    uint8_t labels[2 * KC_DIVIDE_UP(KC_MAX_SAMPLES, 8)];
    bool of_clusters = e->info->params.is_joined && kc_explain_has_mixtures(e);
    bool is_by_score = e->info->selection.rank_by == KC_TOP_BY_SCORE && !of_clusters;
    KC_TRY(kc_network_reader_pair(reader, pair, &stored, error));
    kc_recompute_keep_part(e->info, of_clusters, &stored);
    bool is_selected =
        !is_by_score ||
        (e->has_score ? e->rank > 0 && e->rank <= e->info->selection.top_k : stored.count > 0);
    for (int k = 1; k <= trace->clusters; k++) {
        kc_edge edge = {.source = pair.source,
                        .target = pair.target,
                        .r = trace->r[k],
                        .margin = trace->margin,
                        .size = (unsigned short)trace->size[k],
                        .cluster = (unsigned char)k,
                        .clusters = (unsigned char)trace->clusters};
        write_labels(trace, e->info->samples.count, k, labels);
        e->outcomes[k] = judge(table, cutoffs, &edge, kc_edge_has_labels(&edge) ? labels : NULL);
        if (of_clusters && trace->clusters == 1)
            e->outcomes[k].verdict = KC_VERDICT_UNSPLIT;
        if (e->outcomes[k].verdict == KC_VERDICT_EDGE && !is_selected)
            e->outcomes[k].verdict = KC_VERDICT_NOT_SELECTED;
        if (e->outcomes[k].verdict == KC_VERDICT_EDGE && kc_recompute_is_filtered(e->info) &&
            !has_cluster(&stored, k))
            e->outcomes[k].verdict = KC_VERDICT_FILTERED;
        if (e->outcomes[k].verdict == KC_VERDICT_EDGE)
            KC_TRY(kc_edges_add(&computed, &edge, labels, error));
    }

    kc_findings findings = {0};
    kc_findings_compare(&findings, &stored, &computed);
    e->edges = (int)computed.count;
    e->file_agrees = findings.count == 0;
cleanup:
    kc_edges_free(&stored);
    kc_edges_free(&computed);
    return status;
}

static kc_status find_score(kc_explanation *e, kc_network_reader *reader, const int32_t genes[2],
                            kc_error *error)
{
    kc_status status;
    kc_standings standings = {0};
    kc_device_list found;
    kc_pair pair = {genes[0], genes[1]};
    KC_TRY(kc_device_find(KC_BACKEND_CPU, KC_ISA_AUTO, &found, error));
    KC_TRY(kc_standings_find(&standings, reader, genes, 2,
                             KC_MAX(e->info->selection.top_k, KC_EXPLAINED_PLACES), found.items,
                             kc_parallel_cores(), error));
    e->has_score = true;
    e->score = kc_standings_score(&standings, pair);
    e->rank = kc_standings_of_pair(&standings, pair).place;
    for (int g = 0; g < 2; g++)
        e->places[g] = kc_standings_get(&standings, genes[g], genes[1 - g]).place;
cleanup:
    kc_standings_free(&standings);
    return status;
}

static kc_status explain_part(kc_explanation *e, kc_network_reader *reader,
                              const kc_cutoffs *cutoffs, const int32_t genes[2], bool of_clusters,
                              kc_error *error)
{
    kc_status status;
    kc_gene_table *table = NULL;
    e->info = kc_network_reader_info(reader);
    e->params = kc_recompute_params(e->info, of_clusters);
    KC_TRY(kc_network_reader_submatrix(reader, genes, 2, &e->matrix, error));
    KC_TRY(kc_gene_table_create(&table, &e->matrix, &e->params, KC_GENE_TABLE_PLAIN, 1, error));
    KC_TRY(kc_trace_pair(table, (kc_pair){1, 0}, &e->trace, error));
    kc_pair pair = {KC_MAX(genes[0], genes[1]), KC_MIN(genes[0], genes[1])};
    KC_TRY(judge_clusters(e, table, reader, cutoffs, pair, error));
cleanup:
    free(table);
    return status;
}

static kc_status explain(kc_explanation **explanation, kc_network_reader *reader,
                         const kc_cutoffs *cutoffs, const int32_t genes[2], bool with_score,
                         kc_error *error)
{
    kc_status status;
    kc_explanation *e;
    KC_CHECK(KC_ALLOCATE(e, 1, error));
    e->info = kc_network_reader_info(reader);
    if (with_score && e->info->selection.rank_by == KC_TOP_BY_SCORE)
        KC_TRY(find_score(e, reader, genes, error));
    KC_TRY(explain_part(e, reader, cutoffs, genes, false, error));
    if (e->info->params.is_joined) {
        KC_TRY(KC_ALLOCATE(e->mixture, 1, error));
        KC_TRY(explain_part(e->mixture, reader, cutoffs, genes, true, error));
        e->edges += e->mixture->edges;
        e->file_agrees &= e->mixture->file_agrees;
    }
    *explanation = e;
    e = NULL;
cleanup:
    kc_explain_free(e);
    return status;
}

kc_status kc_explain_compute(kc_explanation **explanation, kc_network_reader *reader,
                             const kc_cutoffs *cutoffs, int32_t first, int32_t second,
                             kc_error *error)
{
    return explain(explanation, reader, cutoffs, (int32_t[]){first, second}, false, error);
}

kc_status kc_explain_pair(kc_explanation **explanation, kc_network_reader *reader, const char *path,
                          const char *first, const char *second, kc_error *error)
{
    int32_t genes[2];
    if (strcmp(first, second) == 0)
        return kc_fail_usage(error, "'%s' is named twice; a pair is two different genes", first);
    KC_CHECK(find_gene(reader, path, first, &genes[0], error));
    KC_CHECK(find_gene(reader, path, second, &genes[1], error));
    KC_CHECK(kc_recompute_check(kc_network_reader_info(reader), path, error));

    kc_cutoffs *cutoffs;
    KC_CHECK(kc_network_reader_cutoffs(reader, &cutoffs, error));
    kc_status status = explain(explanation, reader, cutoffs, genes, true, error);
    kc_cutoffs_free(cutoffs);
    return status;
}

void kc_explain_free(kc_explanation *explanation)
{
    while (explanation) {
        kc_explanation *mixture = explanation->mixture;
        kc_matrix_free(&explanation->matrix);
        free(explanation);
        explanation = mixture;
    }
}
