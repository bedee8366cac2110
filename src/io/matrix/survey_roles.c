/* Which columns hold names, which values, and which something else. */
#include "io/matrix/survey.h"

#include "io/text/heading.h"

#include <stdio.h>

static kc_heading heading_of(const kc_columns *columns, int32_t column)
{
    return kc_heading_classify(kc_clean_span(&columns->headings, column));
}

/* A few words among numbers are faults, to be reported; a few numbers among words are names. */
static bool holds_text(const kc_survey *survey, int32_t column)
{
    return survey->tallies[column].words > 4 * survey->tallies[column].numbers;
}

static kc_status take_headings(const kc_survey *survey, kc_columns *columns, kc_error *error)
{
    kc_span header =
        survey->header < 0 ? kc_span_of("") : survey->head.rows[survey->header].record.text;
    kc_cells cells = kc_cells_of(header, survey->delimiter);
    for (int32_t i = 0; i < survey->width; i++) {
        kc_cell cell = {{"", 0}, false};
        if (i >= survey->shift)
            kc_cells_next(&cells, &cell);
        KC_CHECK(kc_cell_append(cell, &columns->headings, error));
    }
    return KC_ALLOCATE(columns->roles, survey->width, error);
}

typedef enum { NUMBERS_CONSECUTIVE, NUMBERS_DISTINCT, NUMBERS_REPEATED } count_pattern;

/* For a column of whole numbers. */
static count_pattern pattern_of(const kc_survey *survey, int32_t column)
{
    enum { INSPECTED = 200 };
    int64_t seen[INSPECTED];
    int32_t count = 0, repeats = 0;
    bool consecutive = true;
    for (int32_t row = survey->body; row < survey->head.count && count < INSPECTED; row++) {
        kc_span record = survey->head.rows[row].record.text;
        if (!kc_survey_is_usual(survey, row) ||
            !kc_number_parse_count(kc_cells_pick(record, survey->delimiter, column).text,
                                   &seen[count]))
            continue;
        int32_t earlier = 0;
        while (seen[earlier] != seen[count])
            earlier++;
        repeats += earlier < count;
        consecutive &= seen[0] <= 1 && seen[count] == seen[0] + count;
        count++;
    }
    return consecutive ? NUMBERS_CONSECUTIVE : repeats ? NUMBERS_REPEATED : NUMBERS_DISTINCT;
}

static int32_t next_filled(const kc_survey *survey, int32_t column)
{
    while (column < survey->width && !survey->tallies[column].filled)
        column++;
    return column;
}

/* In a table that starts with the genes' places, as BED does: the first column headed like their
 * names, or else the first of other text; or -1. */
static int32_t find_names_after_place(const kc_survey *survey, const kc_columns *columns)
{
    int32_t text = -1;
    for (int32_t i = next_filled(survey, 0); i < survey->width; i = next_filled(survey, i + 1)) {
        kc_heading heading = heading_of(columns, i);
        if (heading == KC_HEADING_GENE)
            return i;
        if (text < 0 && heading == KC_HEADING_OTHER && holds_text(survey, i))
            text = i;
    }
    return text;
}

/* The first column, unless it numbers the rows or holds chromosomes or values. */
static kc_status choose_names(const kc_survey *survey, kc_columns *columns, kc_error *error)
{
    int32_t first = next_filled(survey, 0), chosen = first;
    if (first == survey->width)
        return kc_fail(error, "this is not an expression matrix: it has no rows of numbers");
    const kc_tally *tally = &survey->tallies[first];
    kc_heading heading = heading_of(columns, first);
    if (heading == KC_HEADING_CHROMOSOME) {
        chosen = find_names_after_place(survey, columns);
        if (chosen < 0)
            return kc_fail(error,
                           "column %d (%.*s) holds chromosomes, not gene names; name the column of "
                           "genes with --id-column, or number the genes with --id-column none",
                           first + 1, KC_SHOW(kc_clean_span(&columns->headings, first)));
        columns->roles[chosen] = KC_ROLE_NAME;
        return KC_OK;
    }
    int32_t second = next_filled(survey, first + 1);
    bool is_whole = tally->counts == tally->filled;
    count_pattern pattern = is_whole ? pattern_of(survey, first) : NUMBERS_REPEATED;
    if (is_whole && second < survey->width && heading != KC_HEADING_GENE &&
        heading != KC_HEADING_PROPERTY) {
        bool names_follow = heading_of(columns, second) == KC_HEADING_GENE;
        if (pattern == NUMBERS_CONSECUTIVE ? names_follow || holds_text(survey, second)
                                           : names_follow && heading == KC_HEADING_EMPTY)
            chosen = second;
    }
    bool is_unknown = heading == KC_HEADING_OTHER || (survey->header < 0 && !is_whole);
    if (chosen != first) {
        columns->roles[first] = KC_ROLE_IGNORED;
    } else if (tally->words == 0 && tally->numbers > 0 && is_unknown &&
               pattern != NUMBERS_CONSECUTIVE) {
        int32_t text = first;
        while (text < survey->width && !holds_text(survey, text))
            text++;
        if (text < survey->width && (text > second || pattern == NUMBERS_REPEATED))
            chosen = text;
        else if (pattern == NUMBERS_REPEATED)
            return kc_fail(
                error,
                "column %d (%.*s) holds values, not gene names; name the column of genes "
                "with --id-column, or number the genes with --id-column none",
                first + 1, KC_SHOW(kc_clean_span(&columns->headings, first)));
    }
    columns->roles[chosen] = KC_ROLE_NAME;
    return KC_OK;
}

static void mark_labels(const kc_survey *survey, kc_columns *columns, bool transpose)
{
    enum { INDEX_COLUMNS = 8 }; /* row numbers stand among the first */
    bool has_chromosome = false, has_names = false, has_values = false;
    for (int32_t i = 0; i < survey->width; i++)
        has_chromosome |= heading_of(columns, i) == KC_HEADING_CHROMOSOME;
    for (int32_t i = 0; i < survey->width; i++) {
        has_names |= columns->roles[i] == KC_ROLE_NAME;
        if (columns->roles[i] != KC_ROLE_VALUE)
            continue;
        kc_heading heading = heading_of(columns, i);
        bool is_unnamed = !*kc_names_get(&columns->headings, i);
        bool describes_gene = kc_heading_describes_gene(heading, has_chromosome);
        bool numbers_rows =
            heading == KC_HEADING_EMPTY && i < INDEX_COLUMNS && !has_values &&
            survey->header >= 0 && survey->tallies[i].counts == survey->tallied &&
            pattern_of(survey, i) <= (has_names ? NUMBERS_CONSECUTIVE : NUMBERS_DISTINCT);
        /* After the values, a lone word is more likely a fault than a column of notes. */
        bool is_text = holds_text(survey, i) && (!has_values || survey->tallies[i].words > 1);
        if (is_text || (describes_gene && !transpose))
            columns->roles[i] = KC_ROLE_LABEL;
        else if (numbers_rows)
            columns->roles[i] = KC_ROLE_IGNORED;
        else if (is_unnamed && (survey->header >= 0 || !survey->tallies[i].filled))
            columns->roles[i] = KC_ROLE_EMPTY;
        else
            has_values = true;
    }
}

/* Text between two columns of numbers means that those before it may be no samples. */
static kc_status check_values(const kc_columns *columns, const kc_read_options *options,
                              kc_error *error)
{
    enum { LONG_TABLE_VALUES = 4 }; /* such as a count, TPM and FPKM */
    int32_t values = 0, kept = 0, measures = 0, statistics = 0, label = -1, first = 0;
    int32_t sample_names = -1;
    for (int32_t i = 0; i < columns->headings.count; i++) {
        kc_heading heading = heading_of(columns, i);
        statistics += heading == KC_HEADING_STATISTIC;
        if (columns->roles[i] == KC_ROLE_LABEL && values && label < 0 &&
            heading != KC_HEADING_STATISTIC)
            label = i;
        if (columns->roles[i] == KC_ROLE_LABEL && heading == KC_HEADING_SAMPLE)
            sample_names = i;
        kept += columns->roles[i] == KC_ROLE_KEPT;
        if (columns->roles[i] != KC_ROLE_VALUE)
            continue;
        first = values++ ? first : i;
        measures += heading == KC_HEADING_MEASURE;
        if (label >= 0 && measures < values)
            return kc_fail(
                error,
                "column %d (%.*s) holds no expression values, yet numbers stand on both "
                "sides of it, from column %d (%.*s) on; if this is an expression matrix, "
                "list the columns that are no samples in --ignore-columns",
                label + 1, KC_SHOW(kc_clean_span(&columns->headings, label)), first + 1,
                KC_SHOW(kc_clean_span(&columns->headings, first)));
    }
    if (kept)
        return KC_OK;
    if (sample_names >= 0 && values && values <= LONG_TABLE_VALUES && !options->transpose)
        return kc_fail(error,
                       "column %d (%.*s) names samples, so this seems to have a row for each gene "
                       "and sample; pivot it to a column for each sample, or list that column in "
                       "--ignore-columns",
                       sample_names + 1, KC_SHOW(kc_clean_span(&columns->headings, sample_names)));
    if (values && measures == values && !options->transpose)
        return kc_fail(
            error,
            "this is not an expression matrix: its columns, such as %.*s, are measures of "
            "one sample; merge the samples' files into one table",
            KC_SHOW(kc_clean_span(&columns->headings, first)));
    if (statistics >= 2 && values <= 2 && !options->transpose)
        return kc_fail(error, "this is not an expression matrix but the result of a differential "
                              "expression test; give the table that was tested");
    if (values == 0)
        return kc_fail(error, "this is not an expression matrix: it has no columns of numbers");
    return KC_OK;
}

static kc_status number_headings(kc_columns *columns, kc_error *error)
{
    int32_t count = columns->headings.count;
    kc_names_free(&columns->headings);
    for (int32_t i = 0, values = 0; i < count; i++) {
        char name[16] = "";
        if (columns->roles[i] == KC_ROLE_VALUE)
            snprintf(name, sizeof name, "%d", ++values);
        KC_CHECK(kc_names_add(&columns->headings, name, strlen(name), error));
    }
    return KC_OK;
}

kc_status kc_survey_assign_roles(const kc_survey *survey, kc_columns *columns,
                                 const kc_read_options *options, kc_error *error)
{
    KC_CHECK(take_headings(survey, columns, error));
    KC_CHECK(kc_columns_apply_options(columns, options, error));
    if (!options->id_column) {
        kc_survey remaining = *survey; /* as if the columns that options list were empty */
        KC_CHECK(KC_ALLOCATE(remaining.tallies, survey->width, error));
        for (int32_t i = 0; i < survey->width; i++)
            if (columns->roles[i] == KC_ROLE_VALUE)
                remaining.tallies[i] = survey->tallies[i];
        kc_status status = choose_names(&remaining, columns, error);
        free(remaining.tallies);
        KC_CHECK(status);
    }
    mark_labels(survey, columns, options->transpose);
    KC_CHECK(check_values(columns, options, error));
    kc_columns_settle(columns);
    return survey->header < 0 ? number_headings(columns, error) : KC_OK;
}
