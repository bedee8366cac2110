/* Decimal text and float32, against the C library. */
#include "../suites.h"

#include "core/random.h"
#include "io/text/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 60000 };

static float random_float(kc_random *random)
{
    float value;
    do {
        uint32_t bits = (uint32_t)kc_random_next(random);
        memcpy(&value, &bits, sizeof value);
    } while (!(fabsf(value) < 3e38f));
    return value;
}

/* Check's assertions are slow, so they are reached only on a fault. */
static void check_parse(const char *text)
{
    float expected = strtof(text, NULL), slow, fast;
    const char *at = text;
    kc_number_parse(kc_span_of(text), (kc_number_style){0}, &slow);
    if (kc_number_parse_run(&at, text + strlen(text), '\t', '.', &fast, 1) == 0)
        fast = slow;
    if (slow != expected || fast != expected)
        ck_abort_msg("%s gives %a and %a, not %a", text, slow, fast, expected);
}

/* Just beside the midpoint of two floats, rounding through float64 would go wrong. */
START_TEST(parsing_is_correctly_rounded)
{
    kc_random random = {1};
    char text[256] = "";
    for (int i = 0; i < ROUNDS; i++) {
        float value = i % 2 ? random_float(&random) : (float)(kc_random_unit(&random) * 1000);
        double midpoint = ((double)value + nextafterf(value, INFINITY)) / 2;
        snprintf(text, 200, "%.*g", 1 + (int)kc_random_below(&random, 24), midpoint);
        if (isfinite(strtof(text, NULL)))
            check_parse(text);
        snprintf(text, 200, "%.*f", (int)kc_random_below(&random, 30), midpoint);
        check_parse(text);
    }
}
END_TEST

START_TEST(printing_reads_back_exactly)
{
    kc_random random = {2};
    for (int i = 0; i < ROUNDS; i++) {
        char text[KC_NUMBER_TEXT_BYTES + 1] = "";
        float value = random_float(&random);
        kc_number_format(value, text);
        if (strtof(text, NULL) != value || (float)strtod(text, NULL) != value)
            ck_abort_msg("%a is printed as %s", value, text);
    }
}
END_TEST

START_TEST(printing_is_short)
{
    static const char *const texts[] = {"0",      "-0",    "0.1",        "1200",       "-21.984",
                                        "1e-07",  "1e+20", "0.000064",   "1.5e-30",    "16777216",
                                        "100.25", "1e-40", "0.33333334", "5000000000", "NA"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        char text[KC_NUMBER_TEXT_BYTES + 1] = "";
        float value;
        kc_number_parse(kc_span_of(texts[i]), (kc_number_style){0}, &value);
        kc_number_format(value, text);
        ck_assert_str_eq(text, texts[i]);
    }
}
END_TEST

KC_SUITE(number)
{
    tcase_add_test(tests, parsing_is_correctly_rounded);
    tcase_add_test(tests, printing_reads_back_exactly);
    tcase_add_test(tests, printing_is_short);
}
