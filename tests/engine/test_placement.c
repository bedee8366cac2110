#include "../suites.h"

#include "engine/placement.h"

#include <stdio.h>

static kc_offer gpu(int rank, kc_backend_kind backend, int card)
{
    kc_offer offer = {.rank = rank, .info.backend = backend};
    snprintf(offer.info.identity, sizeof offer.info.identity, "card %d", card);
    return offer;
}

START_TEST(each_gpu_goes_to_one_rank_and_the_ranks_get_even_shares)
{
    enum { MOST = 6 };
    int ranks = 1 + _i / MOST, cards = 1 + _i % MOST, count = 0;
    int users[MOST] = {0}, held[MOST] = {0};
    kc_offer offers[MOST * MOST];
    for (int rank = 0; rank < ranks; rank++)
        for (int card = 0; card < cards; card++)
            offers[count++] = gpu(rank, KC_BACKEND_CUDA, card);
    kc_placement_deal_devices(offers, count);
    for (int i = 0; i < count; i++) {
        users[i % cards] += offers[i].is_taken;
        held[i / cards] += offers[i].is_taken;
    }
    for (int card = 0; card < cards; card++)
        ck_assert_int_eq(users[card], 1);
    for (int rank = 0; rank < ranks; rank++)
        ck_assert_int_eq(held[rank], cards / ranks + (rank < cards % ranks));
}
END_TEST

START_TEST(ranks_keep_gpus_that_only_they_see_or_ask_for_by_another_back_end)
{
    kc_offer offers[] = {gpu(0, KC_BACKEND_CUDA, 0), gpu(1, KC_BACKEND_CUDA, 1),
                         gpu(2, KC_BACKEND_OPENCL, 0), gpu(3, KC_BACKEND_CUDA, 1)};
    kc_placement_deal_devices(offers, 4);
    ck_assert(offers[0].is_taken && offers[1].is_taken && offers[2].is_taken);
    ck_assert(!offers[3].is_taken);
}
END_TEST

static kc_claim team_on(int first_cpu, int cpus)
{
    kc_claim claim = {.teams = 1};
    for (int cpu = first_cpu; cpu < first_cpu + cpus; cpu++)
        CPU_SET(cpu, &claim.allowed);
    return claim;
}

static void assert_threads(kc_claim *claims, int count, const int *expected)
{
    kc_placement_deal_cores(claims, count);
    for (int r = 0; r < count; r++)
        ck_assert_int_eq(claims[r].teams ? kc_placement_team_threads(&claims[r], 0) : 0,
                         expected[r]);
}

START_TEST(cores_are_shared_out_within_bindings_and_quotas)
{
    assert_threads((kc_claim[]){team_on(0, 16), team_on(0, 16), team_on(0, 16)}, 3,
                   (int[]){6, 5, 5});
    assert_threads((kc_claim[]){team_on(0, 8), team_on(8, 8), team_on(0, 8)}, 3, (int[]){4, 8, 4});
    assert_threads((kc_claim[]){team_on(0, 2), team_on(0, 2), team_on(0, 2)}, 3, (int[]){1, 1, 1});
    kc_claim limited[] = {team_on(0, 64), team_on(0, 64)};
    limited[0].quota = limited[1].quota = 6;
    assert_threads(limited, 2, (int[]){3, 3});
}
END_TEST

START_TEST(gpus_and_serial_workers_get_their_cores_first)
{
    kc_claim claims[] = {team_on(0, 16), team_on(0, 16), team_on(0, 16)};
    claims[0].gpus = 2;
    assert_threads(claims, 1, (int[]){8});
    claims[0].teams = claims[2].teams = 0;
    claims[2].serials = 1;
    assert_threads(claims, 3, (int[]){0, 7, 0});
}
END_TEST

KC_SUITE(placement)
{
    tcase_add_loop_test(tests, each_gpu_goes_to_one_rank_and_the_ranks_get_even_shares, 0, 36);
    tcase_add_test(tests, ranks_keep_gpus_that_only_they_see_or_ask_for_by_another_back_end);
    tcase_add_test(tests, cores_are_shared_out_within_bindings_and_quotas);
    tcase_add_test(tests, gpus_and_serial_workers_get_their_cores_first);
}
