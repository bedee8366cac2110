#include "../suites.h"

#include "io/text/table.h"

#include <math.h>

static void write_rows(kc_table *table)
{
    kc_table_cell wide[40];
    for (size_t i = 0; i < KC_COUNT_OF(wide); i++)
        wide[i] = KC_CELL_PRINTF("%.0f", 1e60); /* cut to the room that a number has */
    KC_TABLE_ROW(table, KC_CELL_TEXT("=1+\"a\""), KC_CELL_REAL(-0.5), KC_CELL_TEXT(" -x\ty"),
                 KC_CELL_TEXT(""));
    KC_TABLE_ROW(table, KC_CELL_COUNT(7), KC_CELL_COUNT(-1), KC_CELL_POWER(-1200),
                 KC_CELL_PRINTF("%.2f", 1), KC_CELL_PRINTF("%.2f", NAN));
    table->leaves_formulas = true;
    KC_TABLE_ROW(table, KC_CELL_TEXT("@a"));
    kc_table_row(table, wide, KC_COUNT_OF(wide));
}

START_TEST(a_stream_and_memory_get_the_same_guarded_text)
{
    static const char start[] =
        "\"'=1+\"\"a\"\"\"\t-0.5\t\"' -x\ty\"\t\n7\tNA\t1e-1200\t1.00\tNA\n@a\n";
    kc_error error;
    kc_bytes text = {0};
    char *printed;
    size_t length;
    kc_table to_stream = {.stream = open_memstream(&printed, &length)};
    kc_table to_memory = {.text = &text, .error = &error};
    write_rows(&to_stream);
    write_rows(&to_memory);
    ASSERT_OK(to_memory.status);
    ck_assert_int_eq(fclose(to_stream.stream), 0);
    ck_assert_mem_eq(printed, start, sizeof start - 1);
    ck_assert_uint_eq(length, sizeof start - 1 + 40UL * 40);
    ck_assert_uint_eq(text.length, length);
    ck_assert_mem_eq(text.data, printed, length);
    kc_bytes_free(&text);
    free(printed);
}
END_TEST

KC_SUITE(table)
{
    tcase_add_test(tests, a_stream_and_memory_get_the_same_guarded_text);
}
