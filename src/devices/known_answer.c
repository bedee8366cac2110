#include "devices/known_answer.h"

#include "core/random.h"

#include <stdio.h>
#include <xxhash.h>

enum { GENES = 7, SAMPLES = 38 };

typedef struct {
    const char *name;
    int32_t clusmethod, model, corrmethod;
    bool preout, gaps;
    uint64_t digest; /* changes only with KC_SPEC_VERSION */
} known_case;

static const known_case cases[] = {
    {"split mixtures with Spearman", KC_CLUSTER_GMM, KC_MODEL_SPLIT, KC_MEASURE_spearman, true,
     true, 0x97ebe8269910bc0cu},
    {"kinc mixtures with Pearson", KC_CLUSTER_GMM, KC_MODEL_KINC, KC_MEASURE_pearson, true, true,
     0xee03381476be50b3u},
    {"Spearman with gaps", KC_CLUSTER_NONE, KC_MODEL_SPLIT, KC_MEASURE_spearman, false, true,
     0xb5973f849fc33a88u},
    {"Pearson", KC_CLUSTER_NONE, KC_MODEL_SPLIT, KC_MEASURE_pearson, false, false,
     0x31707844712f4211u},
    {"bicor with gaps", KC_CLUSTER_NONE, KC_MODEL_SPLIT, KC_MEASURE_bicor, true, true,
     0x61604c9727401cb8u},
};

/* Whole numbers times powers of two, so the same on any machine. The genes have two or three
 * modes, ties, an outlier, a large offset, and subnormal values, which some devices flush. */
static float value_of(int gene, int sample, kc_random *random)
{
    static const float scales[GENES] = {0x1p-7f, 0x1p-7f, -0x1p-7f, 1, 0x1p-142f, 0x1p-7f, 0x1p-7f};
    int noise = (int)(kc_random_below(random, 96) + kc_random_below(random, 96));
    int trend = sample * 37 % SAMPLES * (gene % 3 == 2 ? -7 : 5), mode = sample % (2 + gene % 2);
    int level = noise + trend + (gene < 5 ? 600 * mode : 0) + (gene == 1 && sample == 9 ? 9000 : 0);
    return scales[gene] * (float)(gene == 3 ? level / 128 : gene == 5 ? level + (1 << 20) : level);
}

static kc_status make_matrix(kc_matrix *matrix, bool gaps, kc_error *error)
{
    char name[16];
    kc_random random = {1};
    for (int i = 0; i < GENES + SAMPLES; i++) {
        int length = snprintf(name, sizeof name, "%d", i * 29 % 47);
        KC_CHECK(kc_names_add(i < GENES ? &matrix->genes : &matrix->samples, name, (size_t)length,
                              error));
    }
    KC_CHECK(KC_ALLOCATE(matrix->values, GENES * SAMPLES, error));
    for (int i = 0; i < GENES * SAMPLES; i++) {
        float value = value_of(i / SAMPLES, i % SAMPLES, &random);
        matrix->values[i] = gaps && i % 23 == 5 ? NAN : value;
    }
    return KC_OK;
}

static kc_status run_case(kc_device *device, const known_case *test, kc_gene_table **table,
                          kc_error *error)
{
    kc_status status;
    kc_matrix matrix = {0};
    kc_gene_table *previous = *table;
    kc_edges edges = kc_edges_empty(SAMPLES);
    kc_device_plan plan;
    kc_params params = kc_params_default();
    params.clusmethod = test->clusmethod;
    params.gmm_model = test->model;
    params.corrmethod = test->corrmethod;
    params.preout = test->preout;
    params.minsamp = 8;
    params.mincorr = 0.25;
    *table = NULL;
    KC_TRY(make_matrix(&matrix, test->gaps, error));
    KC_TRY(kc_gene_table_create(table, &matrix, &params, KC_GENE_TABLE_SCREENED, 1, error));
    KC_TRY(kc_device_load(device, *table, &(kc_device_options){.threads = 1}, &plan, error));
    KC_TRY(kc_device_score(device, 0, (kc_pair_range){0, kc_pair_count(GENES)}, &edges, error));
    uint64_t digest = XXH64(edges.items, edges.count * sizeof *edges.items,
                            XXH64(edges.labels.data, edges.labels.length, 0));
    if (digest != test->digest)
        status = kc_fail(error, "%s gave digest %016llx, not %016llx", test->name,
                         (unsigned long long)digest, (unsigned long long)test->digest);
cleanup:
    free(previous);
    kc_matrix_free(&matrix);
    kc_edges_free(&edges);
    return status;
}

kc_status kc_known_answer_test(kc_device *device, kc_gene_table **table, kc_error *error)
{
    for (size_t i = 0; i < KC_COUNT_OF(cases); i++)
        KC_CHECK(run_case(device, &cases[i], table, error));
    return KC_OK;
}
