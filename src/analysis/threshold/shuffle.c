#include "analysis/threshold/shuffle.h"

#include "core/random.h"

enum { MOST_COPIED_GENES = 2048 };

kc_shuffle kc_shuffle_plan(int32_t genes, int64_t wanted, const kc_params *params)
{
    kc_shuffle shuffle = {.genes = genes, .copies = 1};
    int64_t pairs = kc_pair_count(genes);
    /* Without mixtures all pairs together are screened, which a list of pairs is not. */
    if (wanted < pairs / (params->clusmethod == KC_CLUSTER_GMM ? 2 : 16))
        shuffle.partners = (int32_t)KC_DIVIDE_UP(wanted, genes);
    for (int64_t more = 2; more * genes <= MOST_COPIED_GENES && more * more * pairs <= wanted;
         more++)
        shuffle.copies = (int32_t)more;
    return shuffle;
}

int64_t kc_shuffle_scored_pairs(kc_shuffle shuffle)
{
    int64_t genes = (int64_t)shuffle.genes * shuffle.copies;
    return shuffle.partners ? genes * shuffle.partners : kc_pair_count(genes);
}

int64_t kc_shuffle_counted_pairs(kc_shuffle shuffle)
{
    return kc_shuffle_scored_pairs(shuffle) - shuffle.genes * kc_pair_count(shuffle.copies);
}

kc_pair kc_shuffle_ring_pair(kc_shuffle shuffle, int64_t number)
{
    int64_t gene = number / shuffle.partners;
    int64_t partner = (gene + 1 + number % shuffle.partners) % shuffle.genes;
    return (kc_pair){(int32_t)KC_MAX(gene, partner), (int32_t)KC_MIN(gene, partner)};
}

/* `samples` are in order of name; `movable` is scratch space. */
static void shuffle_row(float *row, const int32_t *samples, int32_t count, const kc_params *params,
                        int32_t *movable, kc_random *random)
{
    for (int32_t i = 0, moved = 0; i < count; i++) {
        float value = row[samples[i]];
        if (!(value >= (float)params->minexpr && value <= (float)params->maxexpr))
            continue;
        movable[moved++] = samples[i];
        int32_t other = movable[kc_random_below(random, moved)];
        row[samples[i]] = row[other];
        row[other] = value;
    }
}

kc_status kc_shuffle_matrix(kc_matrix *shuffled, const kc_matrix *matrix, const kc_params *params,
                            kc_shuffle shuffle, uint64_t seed, kc_error *error)
{
    kc_status status;
    kc_random random = {seed};
    int32_t *by_name = NULL, *rows = NULL, *samples = NULL, *movable = NULL;
    int32_t count = shuffle.genes * shuffle.copies;
    KC_TRY(kc_names_sort(&matrix->genes, &by_name, error));
    KC_TRY(kc_names_sort(&matrix->samples, &samples, error));
    KC_TRY(KC_ALLOCATE(rows, count, error));
    KC_TRY(KC_ALLOCATE(movable, matrix->samples.count, error));
    for (int32_t i = 0; i < shuffle.genes; i++) {
        int64_t other = kc_random_below(&random, i + 1);
        rows[i] = rows[other];
        rows[other] = by_name[i];
    }
    for (int32_t i = shuffle.genes; i < count; i++)
        rows[i] = rows[i - shuffle.genes];
    KC_TRY(kc_matrix_select_genes(shuffled, matrix, rows, count, error));
    for (int32_t i = 0; i < count; i++)
        shuffle_row(kc_matrix_row(shuffled, i), samples, matrix->samples.count, params, movable,
                    &random);
cleanup:
    free(by_name);
    free(rows);
    free(samples);
    free(movable);
    return status;
}
