#include "../suites.h"

#include "core/model/pairs.h"
#include "core/random.h"

START_TEST(numbers_and_pairs_are_inverses_up_to_the_largest_matrix)
{
    kc_random random = {1};
    for (int trial = 0; trial < 100000; trial++) {
        int32_t source = 1 + (int32_t)kc_random_below(&random, INT32_MAX >> (trial % 30));
        int32_t targets[] = {0, source - 1, (int32_t)kc_random_below(&random, source)};
        kc_pair pair = kc_pair_at(kc_pair_number(source, targets[trial % 3]));
        if (pair.source != source || pair.target != targets[trial % 3])
            ck_abort_msg("(%d, %d) came back wrong", source, targets[trial % 3]);
    }
    ck_assert_int_eq(kc_pair_count(100000), 4999950000);
}
END_TEST

KC_SUITE(pairs)
{
    tcase_add_test(tests, numbers_and_pairs_are_inverses_up_to_the_largest_matrix);
}
