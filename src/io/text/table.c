#include "io/text/table.h"

#include "io/text/digits.h"
#include "io/text/escape.h"
#include "io/text/print_number.h"

enum { NUMBERS_AT_ONCE = 16 };

static void put(kc_table *table, const char *text, size_t length)
{
    if (table->stream)
        fwrite(text, 1, length, table->stream);
    else if (table->status == KC_OK)
        table->status = kc_bytes_append(table->text, text, length, table->error);
}

void kc_table_put(kc_table *table, const char *text)
{
    put(table, text, strlen(text));
}

static void put_text(kc_table *table, const char *text)
{
    bool guard = !table->leaves_formulas;
    if (table->stream)
        kc_escape_print_field(table->stream, text, guard);
    else if (table->status == KC_OK)
        table->status = kc_escape_append(table->text, text, KC_ESCAPE_TSV, guard, table->error);
}

static char *put_number(char *out, const kc_table_cell *cell)
{
    if (cell->kind == KC_TABLE_COUNT)
        return cell->count < 0 ? stpcpy(out, "NA") : kc_digits_count(out, (uint64_t)cell->count);
    if (cell->kind == KC_TABLE_POWER)
        return kc_numbers_power(out, cell->real);
    if (!cell->text || isnan(cell->real))
        return kc_numbers_real(out, cell->real);
    snprintf(out, KC_NUMBERS_ROOM, cell->text, cell->real);
    return out + strlen(out);
}

void kc_table_row(kc_table *table, const kc_table_cell *cells, size_t count)
{
    char numbers[NUMBERS_AT_ONCE * (KC_NUMBERS_ROOM + 1)], *end = numbers;
    for (size_t i = 0; i < count; i++) {
        if (cells[i].kind == KC_TABLE_TEXT && !cells[i].text)
            continue;
        if (cells[i].kind == KC_TABLE_TEXT ||
            end + KC_NUMBERS_ROOM + 1 >= numbers + sizeof numbers) {
            put(table, numbers, (size_t)(end - numbers));
            end = numbers;
        }
        if (cells[i].kind == KC_TABLE_TEXT)
            put_text(table, cells[i].text);
        else
            end = put_number(end, &cells[i]);
        *end++ = '\t';
    }
    if (end > numbers)
        end[-1] = '\n';
    put(table, numbers, (size_t)(end - numbers));
}
