#include "../made_edges.h"

#include "core/model/sample_strings.h"
#include "io/text/digits.h"
#include "io/text/escape.h"

static void assert_as_printf(float value)
{
    char ours[KC_DIGITS_ROOM + 1], theirs[KC_DIGITS_ROOM];
    *kc_digits_real(ours, value) = '\0';
    snprintf(theirs, sizeof theirs, "%.8g", value);
    if (strcmp(ours, theirs) != 0)
        ck_abort_msg("%s is printed as %s", theirs, ours);
}

START_TEST(reals_are_printed_as_printf_does)
{
    static const float corners[] = {0,    1e-5f, 1e-4f, 1e-3f, 0.01f,   0.1f,
                                    0.5f, 1,     10,    1e8f,  INFINITY};
    kc_random random = {1};
    for (size_t i = 0; i < KC_COUNT_OF(corners); i++) {
        float up = corners[i], down = corners[i];
        for (int step = 0; step < 50; step++) {
            assert_as_printf(up);
            assert_as_printf(-down);
            up = nextafterf(up, INFINITY);
            down = nextafterf(down, 0);
        }
    }
    for (int i = 0; i < 16384; i++) /* many lie midway between two printed values */
        assert_as_printf((float)i / 16384);
    for (int i = 0; i < 500000; i++)
        assert_as_printf(ldexpf((float)kc_random_unit(&random) - 0.5f, 8 - i % 24));
}
END_TEST

START_TEST(quick_sample_strings_are_the_exact_ones)
{
    static const int32_t sample_counts[] = {2, 31, 64, 203};
    kc_error error;
    made_network made;
    kc_gene_table *table;
    kc_strings *strings;
    kc_random random = {2};
    int32_t samples = sample_counts[_i / 2];
    make_network(&made, (made_shape){60, samples, 1, true, 10});
    for (int32_t i = 0; i < 60 * samples; i++) {
        bool is_gap = kc_random_below(&random, 10) < i / samples % 20 - 9; /* none, up to all */
        made.matrix.values[i] = is_gap ? NAN : floorf(4 / (float)kc_random_unit(&random));
    }
    made.header.params.preout = _i % 2;
    made.header.params.maxexpr = 400;
    REQUIRE(kc_gene_table_create(&table, &made.matrix, &made.header.params, KC_GENE_TABLE_PLAIN, 1,
                                 &error));
    REQUIRE(kc_strings_create(&strings, table, 1, &error));
    size_t offset = 0;
    for (size_t i = 0; i < made.edges.count; i++) {
        const kc_edge *edge = &made.edges.items[i];
        const uint8_t *labels = kc_edges_next_labels(&made.edges, edge, &offset);
        char quick[256 + KC_STRINGS_SLACK] = "", exact[256];
        kc_strings_write(strings, (kc_pair){edge->source, edge->target}, labels, quick);
        kc_exact_codes(table, (kc_pair){edge->source, edge->target}, labels, exact);
        if (memcmp(quick, exact, (size_t)samples) != 0)
            ck_abort_msg("%.*s should be %.*s", samples, quick, samples, exact);
    }
    kc_strings_free(strings);
    free(table);
    free_network(&made);
}
END_TEST

/* The matrix readers turn control characters into spaces, but other programs write HDF5 too. */
START_TEST(control_characters_break_no_format)
{
    static const struct {
        kc_escape_kind kind;
        const char *name, *expected;
    } cases[] = {
        {KC_ESCAPE_BARE, "a\"b", "a\"b"},
        {KC_ESCAPE_BARE, "a\t\"b", "\"a\t\"\"b\""},
        {KC_ESCAPE_CSV, "\t=1\n", "\"'\t=1\n\""},
        {KC_ESCAPE_XML, "=\x01\n\xef\xbf\xbf<", "=&#x2401;&#10;&#xfffd;&lt;"},
    };
    for (size_t i = 0; i < KC_COUNT_OF(cases); i++) {
        kc_error error;
        kc_bytes text = {0};
        REQUIRE(kc_escape_append(&text, cases[i].name, cases[i].kind, true, &error));
        REQUIRE(kc_bytes_append(&text, "", 1, &error));
        ck_assert_str_eq((const char *)text.data, cases[i].expected);
        kc_bytes_free(&text);
    }
}
END_TEST

KC_SUITE(export)
{
    tcase_add_test(tests, reals_are_printed_as_printf_does);
    tcase_add_loop_test(tests, quick_sample_strings_are_the_exact_ones, 0, 8);
    tcase_add_test(tests, control_characters_break_no_format);
}
