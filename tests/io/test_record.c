#include "../suites.h"

#include "core/random.h"
#include "io/journal/record.h"

#include <string.h>

enum { SAMPLES = 21, EDGES = 200 };

static const kc_run_job job = {.genes = INT32_MAX, .samples = SAMPLES, .checksum = 7};
static kc_error error;

/* Steps of every length, from a start that may lie far past 2^32. */
static kc_journal_record make_edges(kc_random *random, kc_edges *edges)
{
    int64_t number = kc_random_below(random, 1LL << kc_random_below(random, 60));
    kc_journal_record record = {.range.begin = number};
    while (edges->count < EDGES) {
        kc_pair pair = kc_pair_at(number);
        int clusters = 1 + (int)kc_random_below(random, 3);
        for (int cluster = 1; cluster <= clusters; cluster++) {
            uint64_t labels = kc_random_next(random);
            kc_edge edge = {.source = pair.source,
                            .target = pair.target,
                            .r = (float)(2 * kc_random_unit(random) - 1),
                            .margin = labels % 2 ? INFINITY : (float)kc_random_unit(random),
                            .size = (unsigned short)(1 + kc_random_below(random, SAMPLES)),
                            .cluster = (unsigned char)cluster,
                            .clusters = (unsigned char)clusters};
            ASSERT_OK(kc_edges_add(edges, &edge, (const uint8_t *)&labels, &error));
        }
        number += 1 + kc_random_below(random, 1LL << kc_random_below(random, 45));
    }
    record.range.end = number;
    return record;
}

START_TEST(edges_come_back_bit_for_bit_and_damage_never_gives_impossible_ones)
{
    kc_random random = {(uint64_t)_i};
    kc_edges edges = kc_edges_empty(SAMPLES), decoded = edges;
    kc_bytes bytes = {0};
    kc_journal_record record = make_edges(&random, &edges);
    ck_assert(kc_journal_record_can_hold(&job, record.range, &edges));
    ASSERT_OK(kc_journal_record_encode(record, &job, &edges, &bytes, &error));
    memcpy(&record, bytes.data, sizeof record);
    uint8_t *payload = bytes.data + sizeof record;
    ck_assert(kc_journal_record_is_sound(&record, &job));
    ck_assert(
        !kc_journal_record_is_sound(&record, &(kc_run_job){.genes = INT32_MAX, .checksum = 8}));
    ASSERT_OK(kc_journal_record_decode(&record, &job, payload, &decoded, &error));
    ck_assert(kc_edges_equal(&edges, &decoded));

    int refused = 0;
    for (int trial = 0; trial < 200; trial++) {
        int64_t at = kc_random_below(&random, (int64_t)record.payload_bytes);
        uint8_t flip = (uint8_t)(1 + kc_random_below(&random, 255));
        payload[at] ^= flip;
        if (kc_journal_record_decode(&record, &job, payload, &decoded, &error) == KC_OK)
            ck_assert(decoded.count == edges.count &&
                      kc_journal_record_can_hold(&job, record.range, &decoded));
        else
            refused++;
        payload[at] ^= flip;
    }
    ck_assert_int_gt(refused, 0);
    kc_edges_free(&edges);
    kc_edges_free(&decoded);
    kc_bytes_free(&bytes);
}
END_TEST

KC_SUITE(record)
{
    tcase_add_loop_test(tests, edges_come_back_bit_for_bit_and_damage_never_gives_impossible_ones,
                        0, 20);
}
