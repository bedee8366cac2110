#include "analysis/contrast/split.h"

#include "core/log.h"
#include "core/parallel.h"

#include <math.h>
#include <string.h>

enum { GENES_IN_A_TASK = 1024 };

typedef struct {
    kc_matrix *halves;
    const kc_matrix *matrix;
    const kc_groups *groups;
    const int32_t *tested; /* the matrix's gene for each row of the halves */
} splitting;

static kc_status copy_name(kc_names *names, const kc_names *from, int32_t index, kc_error *error)
{
    const char *name = kc_names_get(from, index);
    return kc_names_add(names, name, strlen(name), error);
}

static kc_status take_samples(kc_matrix *half, const kc_matrix *matrix, const kc_groups *groups,
                              int group, const kc_params *params, kc_error *error)
{
    for (int32_t sample = 0; sample < matrix->samples.count; sample++)
        if (kc_groups_has(groups, group, sample))
            KC_CHECK(copy_name(&half->samples, &matrix->samples, sample, error));
    if (half->samples.count < params->minsamp)
        return kc_fail(error,
                       "%s %s has %d samples, and --minsamp is %d; lower that, or compare larger "
                       "groups",
                       groups->name, kc_groups_label(groups, group), half->samples.count,
                       params->minsamp);
    return KC_ALLOCATE(half->values, (size_t)matrix->genes.count * (size_t)half->samples.count + 1,
                       error);
}

static bool varies_in(const float *row, int32_t samples, const kc_groups *groups, int group,
                      const kc_params *params)
{
    int32_t present = 0;
    float first = NAN;
    bool varies = false;
    for (int32_t sample = 0; sample < samples; sample++) {
        if (!kc_groups_has(groups, group, sample) ||
            !(row[sample] >= (float)params->minexpr && row[sample] <= (float)params->maxexpr))
            continue;
        first = present++ ? first : row[sample];
        varies |= row[sample] != first;
        if (varies && present >= params->minsamp)
            return true;
    }
    return false;
}

static bool can_be_tested(const kc_matrix *matrix, int32_t gene, const kc_groups *groups,
                          const kc_params *params)
{
    const float *row = kc_matrix_row(matrix, gene);
    return varies_in(row, matrix->samples.count, groups, 0, params) &&
           varies_in(row, matrix->samples.count, groups, 1, params);
}

bool kc_contrast_is_possible(const kc_matrix *matrix, const kc_groups *groups,
                             const kc_params *params)
{
    int32_t found = 0;
    for (int32_t gene = 0; gene < matrix->genes.count && found < 2; gene++)
        found += can_be_tested(matrix, gene, groups, params);
    return found == 2;
}

static kc_status copy_rows(void *context, int64_t task, int thread, kc_error *error)
{
    const splitting *work = context;
    int32_t first = (int32_t)task * GENES_IN_A_TASK, genes = work->halves->genes.count;
    for (int32_t gene = first; gene < genes && gene - first < GENES_IN_A_TASK; gene++) {
        const float *row = kc_matrix_row(work->matrix, work->tested[gene]);
        for (int group = 0; group < 2; group++) {
            float *next = kc_matrix_row(&work->halves[group], gene);
            for (int32_t sample = 0; sample < work->matrix->samples.count; sample++)
                if (kc_groups_has(work->groups, group, sample))
                    *next++ = row[sample];
        }
    }
    (void)thread;
    (void)error;
    return KC_OK;
}

kc_status kc_contrast_split(kc_matrix halves[2], const kc_matrix *matrix, const kc_groups *groups,
                            const kc_params *params, int threads, kc_error *error)
{
    kc_status status;
    int32_t *by_name = NULL, tested = 0;
    for (int group = 0; group < 2; group++)
        KC_TRY(take_samples(&halves[group], matrix, groups, group, params, error));
    KC_TRY(kc_names_sort(&matrix->genes, &by_name, error));
    for (int32_t i = 0; i < matrix->genes.count; i++)
        if (can_be_tested(matrix, by_name[i], groups, params))
            by_name[tested++] = by_name[i];
    for (int group = 0; group < 2; group++)
        for (int32_t i = 0; i < tested; i++)
            KC_TRY(copy_name(&halves[group].genes, &matrix->genes, by_name[i], error));
    KC_TRY(kc_parallel_for(threads, KC_DIVIDE_UP(tested, GENES_IN_A_TASK), copy_rows,
                           &(splitting){halves, matrix, groups, by_name}, error));
    kc_log_info("%s: A is %s, with %d samples; B is %s, with %d", groups->name,
                kc_groups_label(groups, 0), halves[0].samples.count, kc_groups_label(groups, 1),
                halves[1].samples.count);
    if (tested < matrix->genes.count)
        kc_log_info("%d of %d genes cannot be tested: in a group they are constant, or have under "
                    "%d values",
                    matrix->genes.count - tested, matrix->genes.count, params->minsamp);
    if (tested < 2)
        status = kc_fail(error, "under 2 genes can be tested; lower --minsamp, or compare other "
                                "groups");
cleanup:
    free(by_name);
    return status;
}
