#include "../suites.h"

#include "core/random.h"
#include "kernels/maths.h"

enum { TRIALS = 1000000 };

START_TEST(exp2_is_as_close_as_the_spec_says)
{
    kc_random random = {1};
    double worst = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        float t = (float)(-0.5 - kc_random_unit(&random) * (trial % 2 ? 99.5 : 2));
        worst = fmax(worst, fabs(kc_exp2(t) / exp2((double)t) - 1));
    }
    ck_assert_double_lt(worst, 3e-6);
    ck_assert_float_eq(kc_exp2(-1), 0.5f);
}
END_TEST

START_TEST(log2_is_as_close_as_the_spec_says)
{
    kc_random random = {2};
    double worst = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        float x = ldexpf((float)(1 + kc_random_unit(&random)), trial % 2 ? trial % 250 - 125 : 0);
        double last_rounding = fabs(log2((double)x)) * 0x1p-24;
        worst = fmax(worst, fabs(kc_log2(x) - log2((double)x)) - last_rounding);
    }
    ck_assert_double_lt(worst, 3e-7);
    ck_assert_float_eq(kc_log2(8), 3);
}
END_TEST

KC_SUITE(maths)
{
    tcase_add_test(tests, exp2_is_as_close_as_the_spec_says);
    tcase_add_test(tests, log2_is_as_close_as_the_spec_says);
}
