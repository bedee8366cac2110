#include "analysis/threshold/shuffle.h"

#include "core/random.h"

enum { MOST_COPIED_GENES = 2048, FEWEST_GENES = 2048 };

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
                            int32_t genes, int32_t copies, uint64_t seed, kc_error *error)
{
    kc_status status;
    kc_random random = {seed};
    int32_t *by_name = NULL, *rows = NULL, *samples = NULL, *movable = NULL;
    int32_t count = genes * copies;
    KC_TRY(kc_names_sort(&matrix->genes, &by_name, error));
    KC_TRY(kc_names_sort(&matrix->samples, &samples, error));
    KC_TRY(KC_ALLOCATE(rows, KC_MAX(count, matrix->genes.count), error));
    KC_TRY(KC_ALLOCATE(movable, matrix->samples.count, error));
    for (int32_t i = 0; i < matrix->genes.count; i++) {
        int64_t other = kc_random_below(&random, i + 1);
        rows[i] = rows[other];
        rows[other] = by_name[i];
    }
    for (int32_t i = genes; i < count; i++)
        rows[i] = rows[i - genes];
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

/* About `wanted` pairs, or as many as one matrix gives. Every gene is in equally many of them. */
static kc_pair_set choose_pairs(int32_t genes, int64_t wanted, const kc_params *params,
                                int32_t *copies)
{
    int64_t pairs = kc_pair_count(genes);
    /* Without mixtures all pairs together are screened, which a ring is not. */
    if (wanted < pairs / (params->clusmethod == KC_CLUSTER_GMM ? 2 : 16))
        return (kc_pair_set){KC_PAIRS_RING, .count = KC_ROUND_UP(wanted, genes)};
    /* Copies let a small matrix give many pairs. */
    for (int64_t more = 2; more * genes <= MOST_COPIED_GENES && more * more * pairs <= wanted;
         more++)
        *copies = (int32_t)more;
    return (kc_pair_set){KC_PAIRS_ALL, .period = *copies > 1 ? genes : 0};
}

kc_status kc_shuffle_count(kc_engine *engine, kc_task task, uint64_t seed, int64_t pairs,
                           kc_error *error)
{
    const kc_matrix *matrix = task.matrix;
    kc_status status = KC_OK;
    for (kc_strata *tally = task.histogram; tally->pairs < pairs && status == KC_OK;) {
        kc_matrix shuffled = {0};
        kc_random mixer = {kc_random_next(&(kc_random){seed}) + (uint64_t)tally->pairs};
        int32_t copies = 1, genes = matrix->genes.count;
        int64_t wanted = pairs - tally->pairs;
        if (task.least_r > 0) {
            genes = (int32_t)KC_MIN(genes, KC_MAX(kc_pair_at(wanted).source + 1, FEWEST_GENES));
            wanted = KC_MAX(wanted, kc_pair_count(genes));
        }
        task.matrix = &shuffled;
        task.pairs = choose_pairs(genes, wanted, &task.params, &copies);
        status = kc_shuffle_matrix(&shuffled, matrix, &task.params, genes, copies,
                                   kc_random_next(&mixer), error);
        if (status == KC_OK)
            status = kc_engine_run(engine, &task, NULL, error);
        tally->pairs +=
            kc_pair_set_size(task.pairs, genes * copies) - genes * kc_pair_count(copies);
        kc_matrix_free(&shuffled);
    }
    return status;
}
