#include "../suites.h"

#include "core/stats/normal.h"
#include "devices/audit.h"

enum { GENES = 150, SAMPLES = 50 };

static kc_error error;
static kc_gene_table *table;
static kc_device_info cpu;
static kc_device *device;
static kc_edges whole;
static const kc_pair_range all = {0, GENES *(GENES - 1) / 2};

/* Loads the cpu back end with genes that share a trend and two modes, and scores every pair. */
static void set_up(int clusmethod)
{
    double noise[SAMPLES];
    kc_matrix matrix = {0};
    kc_random random = {3};
    kc_device_list found;
    kc_device_plan plan;
    ASSERT_OK(kc_matrix_create_numbered(&matrix, GENES, SAMPLES, &error));
    for (int gene = 0; gene < GENES; gene++) {
        kc_normal_fill(&random, noise, SAMPLES);
        for (int s = 0; s < SAMPLES; s++)
            kc_matrix_row(&matrix, gene)[s] =
                (float)(noise[s] + 0.05 * s * (gene % 4) + 9 * (gene % 3 == 0) * (s % 2));
    }
    kc_params params = kc_params_default();
    params.clusmethod = clusmethod;
    params.minsamp = 15;
    params.maxclus = 2;
    ASSERT_OK(kc_gene_table_create(&table, &matrix, &params, KC_GENE_TABLE_SCREENED, 1, &error));
    kc_matrix_free(&matrix);
    ASSERT_OK(kc_device_find(KC_BACKEND_CPU, KC_ISA_AUTO, &found, &error));
    cpu = found.items[0];
    ASSERT_OK(kc_device_open(&device, &cpu, &error));
    ASSERT_OK(kc_device_load(device, table, &(kc_device_options){.threads = 1, .audit = true},
                             &plan, &error));
    ASSERT_OK(kc_device_score(device, 0, all, &whole, &error));
    ck_assert_uint_gt(whole.count, 1000);
}

static void tear_down(void)
{
    kc_device_close(device);
    kc_edges_free(&whole);
    free(table);
}

START_TEST(chunks_of_any_size_and_room_join_into_the_whole)
{
    set_up(_i);
    kc_random random = {4};
    kc_edges part = {0}, joined = kc_edges_empty(SAMPLES);
    int cut_short = 0;
    for (kc_pair_range range = {0, 0}; range.end < all.end;) {
        int64_t length = 1 + kc_random_below(&random, 2 << kc_random_below(&random, 11));
        int64_t asked = KC_MIN(range.end + length, all.end);
        range = (kc_pair_range){range.end, asked};
        ASSERT_OK(kc_device_score_some(
            device, 0, &range, 100 + (size_t)kc_random_below(&random, 2000), &part, &error));
        ck_assert_int_gt(range.end, range.begin);
        cut_short += range.end < asked;
        ASSERT_OK(kc_edges_append(&joined, &part, &error));
    }
    ck_assert_int_gt(cut_short, 0);
    ck_assert(kc_edges_equal(&joined, &whole));
    kc_edges_free(&part);
    kc_edges_free(&joined);
    tear_down();
}
END_TEST

enum { SOUND, WRONG_R, WRONG_LABEL, LOST_EDGES, FOREIGN_GENE, FAULTS };

START_TEST(the_audit_tells_sound_edges_from_each_kind_of_fault)
{
    set_up(KC_CLUSTER_GMM);
    kc_auditor auditor;
    if (_i == WRONG_R)
        for (size_t i = 0; i < whole.count; i += 10)
            whole.items[i].r = nextafterf(whole.items[i].r, 0);
    if (_i == WRONG_LABEL)
        for (size_t i = 0; i < whole.labels.length; i += whole.label_bytes)
            whole.labels.data[i] ^= 1;
    if (_i == LOST_EDGES)
        kc_edges_clear(&whole);
    if (_i == FOREIGN_GENE)
        whole.items[whole.count - 1].source = GENES;
    kc_pair list[GENES * (GENES - 1) / 2];
    for (int64_t number = 0; number < all.end; number++)
        list[number] = kc_pair_at(number);
    for (int is_listed = 0; is_listed < 2; is_listed++) {
        ASSERT_OK(kc_auditor_open(&auditor, &cpu, table, &error));
        auditor.seconds_per_pair = 1e-3; /* with the time below, pays for 300 pairs */
        ck_assert_int_eq(
            kc_auditor_check(&auditor, is_listed ? list : NULL, all, &whole, 30, &error),
            _i == SOUND ? KC_OK : KC_FAILED);
        kc_auditor_close(&auditor);
    }
    tear_down();
}
END_TEST

KC_SUITE(device)
{
    tcase_add_loop_test(tests, chunks_of_any_size_and_room_join_into_the_whole, KC_CLUSTER_NONE,
                        KC_CLUSTER_GMM + 1);
    tcase_add_loop_test(tests, the_audit_tells_sound_edges_from_each_kind_of_fault, SOUND, FAULTS);
}
