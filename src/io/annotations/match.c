#include "io/annotations/match.h"

#include <ctype.h>

enum { NO_ROW = -1, RIVAL_ROWS = -2 };

typedef struct {
    char text[KC_MAX_NAME_BYTES + 2];
} r_name;

/* For the first byte of a character outside ASCII: all but Latin-1's signs, and U+2000 to U+2FFF.
 */
static bool is_letter(const unsigned char *in)
{
    return in[0] == 0xc2 ? in[1] == 0xb5 : in[0] == 0xc3 ? (in[1] & 0xdf) != 0x97 : in[0] != 0xe2;
}

/* R keeps letters outside ASCII in some locales, and makes dots of them in others. Returns whether
 * it kept any. */
static bool respell(kc_span name, bool keeps_letters, r_name *out)
{
    const unsigned char *in = (const unsigned char *)name.data;
    char *at = out->text;
    bool is_kept = false, has_letters = false;
    if (in[0] >= 0x80 ? !keeps_letters || !is_letter(in)
                      : !isalpha(in[0]) && (in[0] != '.' || isdigit(in[1])))
        *at++ = 'X';
    for (size_t i = 0; i < KC_MIN(name.length, KC_MAX_NAME_BYTES); i++) {
        bool continues = (in[i] & 0xc0) == 0x80;
        if (!continues)
            is_kept =
                in[i] < 0x80 ? isalnum(in[i]) || in[i] == '_' : keeps_letters && is_letter(in + i);
        if (is_kept || !continues)
            *at++ = (char)(is_kept ? in[i] : '.');
        has_letters |= is_kept && continues;
    }
    *at = '\0';
    return has_letters;
}

kc_status kc_sample_match_open(kc_sample_match *match, const kc_names *samples, kc_error *error)
{
    r_name name;
    *match = (kc_sample_match){.samples = samples};
    for (int32_t i = 0; i < samples->count; i++) {
        match->has_letters |= respell(kc_clean_span(samples, i), true, &name);
        KC_CHECK(kc_names_add(&match->respelt, name.text, strlen(name.text), error));
    }
    int32_t *first, repeats;
    KC_CHECK(kc_clean_find_repeats(&match->respelt, &first, &repeats, error));
    for (int32_t i = 0; i < samples->count; i++) /* no cell is respelt with a question mark */
        if (first[i] != i)
            match->respelt.text.data[match->respelt.starts[i]] =
                match->respelt.text.data[match->respelt.starts[first[i]]] = '?';
    free(first);
    KC_CHECK(kc_names_sort(samples, &match->sorted, error));
    KC_CHECK(kc_names_sort(&match->respelt, &match->respelt_sorted, error));
    return KC_ALLOCATE(match->first_row, samples->count, error);
}

/* Whether the two spellings are one name, before and after R. PT-1 and PT+1 are not. */
static int32_t find_respelt(const kc_sample_match *match, kc_span cell)
{
    r_name name;
    respell(cell, match->has_letters, &name);
    int32_t sample = kc_names_find(&match->respelt, match->respelt_sorted, name.text);
    if (sample < 0 || cell.length == 0)
        return -1;
    static const char changed[] = " !\"#$%&'()*+,-/:;<=>?@[\\]^`{|}~";
    return strpbrk(cell.data, changed) && strpbrk(kc_names_get(match->samples, sample), changed)
               ? -1
               : sample;
}

void kc_sample_match_column(kc_sample_match *match, const kc_grid *grid, int32_t column,
                            int32_t *sample_of_row)
{
    int32_t *first_row = match->first_row;
    match->found = match->changed = 0;
    for (int32_t i = 0; i < match->samples->count; i++)
        first_row[i] = NO_ROW;
    for (int32_t row = grid->rows - 1; row >= 0; row--) {
        kc_span cell = kc_grid_cell(grid, row, column);
        sample_of_row[row] =
            cell.length ? kc_names_find(match->samples, match->sorted, cell.data) : -1;
        if (sample_of_row[row] >= 0)
            first_row[sample_of_row[row]] = row;
    }
    for (int32_t row = 0; row < grid->rows; row++) {
        kc_span cell = kc_grid_cell(grid, row, column);
        int32_t sample = sample_of_row[row] < 0 ? find_respelt(match, cell) : -1;
        if (sample < 0 || first_row[sample] == RIVAL_ROWS)
            continue;
        kc_span earlier =
            first_row[sample] < 0 ? cell : kc_grid_cell(grid, first_row[sample], column);
        if (kc_span_equals(earlier, kc_names_get(match->samples, sample)))
            continue;
        sample_of_row[row] = sample;
        if (!kc_span_equals(earlier, cell.data))
            first_row[sample] = RIVAL_ROWS;
        else if (first_row[sample] == NO_ROW)
            first_row[sample] = row;
    }
    for (int32_t row = 0; row < grid->rows; row++) {
        int32_t sample = sample_of_row[row];
        if (sample >= 0 && first_row[sample] < 0) {
            first_row[sample] = NO_ROW;
            sample_of_row[row] = -1;
        } else if (sample >= 0 && first_row[sample] == row) {
            match->found++;
            match->changed += !kc_span_equals(kc_grid_cell(grid, row, column),
                                              kc_names_get(match->samples, sample));
        }
    }
}

void kc_sample_match_close(kc_sample_match *match)
{
    kc_names_free(&match->respelt);
    free(match->sorted);
    free(match->respelt_sorted);
    free(match->first_row);
}
