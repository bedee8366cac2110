#include "io/kinc/fileset_check.h"

#include "core/model/exact.h"
#include "io/kinc/origin.h"

#include <math.h>

enum { PROBED_EDGES = 64 };
#define PROBE_TOLERANCE 0.01 /* KINC's Pearson is off by 1e-4 on ordinary data */

kc_status kc_kinc_fileset_fail(const kc_kinc_file *first, const kc_kinc_file *second,
                               kc_error *error)
{
    return kc_fail(error, "%s and %s do not belong together: %s; give the files of one run",
                   first->path, second->path, error->message);
}

/* Where import-cmx put numbers for names, only the counts can be compared. */
static kc_status compare_names(const char *what, const kc_names *first, const kc_names *second,
                               kc_error *error)
{
    if (first->count == 0 || second->count == 0 || kc_kinc_meta_names_are_numbers(first) ||
        kc_kinc_meta_names_are_numbers(second))
        return KC_OK;
    for (int32_t i = 0; i < first->count; i++)
        if (strcmp(kc_names_get(first, i), kc_names_get(second, i)) != 0)
            return kc_fail(error, "%s %d is '%.80s' in one and '%.80s' in the other", what, i + 1,
                           kc_names_get(first, i), kc_names_get(second, i));
    return KC_OK;
}

static kc_status compare(const kc_kinc_file *first, const kc_kinc_file *second, kc_error *error)
{
    kc_kinc_shape one = first->shape, other = second->shape;
    if (one.genes != other.genes)
        return kc_fail(error, "they have %d and %d genes", one.genes, other.genes);
    if (one.samples && other.samples && one.samples != other.samples)
        return kc_fail(error, "they have %d and %d samples", one.samples, other.samples);
    KC_CHECK(compare_names("gene", &first->genes, &second->genes, error));
    KC_CHECK(compare_names("sample", &first->samples, &second->samples, error));
    if (one.kind == KC_KINC_CSM && other.kind == KC_KINC_CMX)
        return strcmp(kc_kinc_origin_analytic(first->system), KC_KINC_CONVERT_EDGES) == 0
                   ? kc_kinc_origin_compare(first->system, second->system, error)
                   : kc_kinc_origin_check_input(first->system, second->system, error);
    if (one.kind != KC_KINC_CCM || other.kind != KC_KINC_CMX)
        return KC_OK;
    KC_CHECK(kc_kinc_origin_compare(first->system, second->system, error));
    if (first->records > second->records ||
        (first->records < second->records &&
         kc_kinc_origin_find(first->system, KC_KINC_SIMILARITY)))
        return kc_fail(error, "they have %lld and %lld edges", (long long)first->records,
                       (long long)second->records);
    return KC_OK;
}

kc_status kc_kinc_fileset_check(const kc_kinc_set *set, kc_error *error)
{
    const kc_kinc_file *files[] = {&set->emx, &set->csm, &set->ccm, &set->cmx};
    for (size_t i = KC_COUNT_OF(files); i-- > 0;)
        for (size_t j = i + 1; j < KC_COUNT_OF(files); j++)
            if (files[i]->stream && files[j]->stream && compare(files[i], files[j], error) != KC_OK)
                return kc_kinc_fileset_fail(files[i], files[j], error);
    return KC_OK;
}

bool kc_kinc_fileset_knows_matrix(const kc_kinc_set *set)
{
    return kc_kinc_origin_descends(set->ccm.system, kc_kinc_meta_text(set->emx.system, "uuid"));
}

/* Whether either correlation of the edge's members is near its r. */
static kc_status recompute(const kc_kinc_set *set, size_t index, bool *agrees, kc_error *error)
{
    kc_status status = KC_OK;
    const kc_edge *edge = &set->batch.edges[index];
    kc_params params = kc_params_default();
    kc_matrix two;
    KC_CHECK(kc_matrix_select_genes(&two, &set->matrix, (int32_t[]){edge->target, edge->source}, 2,
                                    error));
    for (int32_t s = 0; s < set->samples; s++)
        if (kc_kinc_set_codes(set, index)[s] != KC_CODE_MEMBER)
            two.values[s] = NAN;
    params.preout = *agrees = false;
    params.minsamp = 1;
    for (params.corrmethod = 0; kc_corrmethod_names[params.corrmethod]; params.corrmethod++) {
        kc_gene_table *table;
        KC_TRY(kc_gene_table_create(&table, &two, &params, KC_GENE_TABLE_PLAIN, 1, error));
        *agrees |= fabs(kc_exact_r(table, (kc_pair){1, 0}, NULL) - edge->r) <= PROBE_TOLERANCE;
        free(table);
    }
cleanup:
    kc_matrix_free(&two);
    return status;
}

static kc_status check_gaps(const kc_kinc_set *set, size_t index, kc_error *error)
{
    const kc_edge *edge = &set->batch.edges[index];
    for (int32_t s = 0; s < set->samples; s++)
        if (kc_kinc_set_codes(set, index)[s] == KC_CODE_MISSING &&
            !isnan(kc_matrix_row(&set->matrix, edge->source)[s]) &&
            !isnan(kc_matrix_row(&set->matrix, edge->target)[s]))
            return kc_fail(error, "sample %d of genes %d and %d is missing only in the second", s,
                           edge->source, edge->target);
    return KC_OK;
}

kc_status kc_kinc_fileset_probe(const kc_kinc_set *set, kc_error *error)
{
    int probed = 0, wrong = 0;
    /* An imported list may hold any score, under any name. */
    bool has_r = set->cmx.stream && set->samples > 1 &&
                 (kc_kinc_origin_find(set->cmx.system, KC_KINC_SIMILARITY) ||
                  kc_kinc_origin_find(set->cmx.system, KC_KINC_CONVERT_EDGES));
    for (size_t i = 0; i < set->batch.count; i += 1 + set->batch.count / PROBED_EDGES, probed++) {
        bool agrees = true;
        if (check_gaps(set, i, error) != KC_OK)
            return kc_kinc_fileset_fail(&set->emx, &set->ccm, error);
        if (has_r)
            KC_CHECK(recompute(set, i, &agrees, error));
        wrong += !agrees;
    }
    if (2 * wrong <= probed)
        return KC_OK;
    kc_error_set(error, "the matrix gives another r for %d of the %d edges tried", wrong, probed);
    return kc_kinc_fileset_fail(&set->emx, &set->cmx, error);
}
