/* The rows of a table that are no genes: counters, totals, and numbers about the samples. */
#include "io/matrix/reading.h"
#include "io/matrix/subset.h"
#include "io/text/heading.h"
#include "io/text/number.h"

#include <math.h>

enum { MOST_SUMMARIES = 6, MOST_TRAITS = 30, LEAST_GENES = 20, MANY_GENES = 200 };

typedef enum { GENE, COUNTER, SUMMARY, TRAIT } row_kind;

/* As HTSeq, before and since version 0.6, and STAR name them. */
static bool is_counter(kc_span name)
{
    static const char *const counters[] = {
        "no_feature", "ambiguous",      "too_low_aQual", "not_aligned", "alignment_not_unique",
        "N_unmapped", "N_multimapping", "N_noFeature",   "N_ambiguous", NULL};
    return kc_span_among(kc_span_after(name, kc_span_starts(name, "__") ? 2 : 0), counters);
}

enum { SUM = 1, MEAN = 2, MEDIAN = 4 };

/* Which of those the value is, of the sample's rows up to the kind `most`. */
static int match_summaries(const kc_matrix *matrix, const uint8_t *kinds, row_kind most,
                           int32_t sample, float value)
{
    double sum = 0, squares = 0, count = 0, below = 0, above = 0;
    for (int32_t gene = 0; gene < matrix->genes.count; gene++) {
        double other = kc_matrix_row(matrix, gene)[sample];
        if (!isnan(other) && kinds[gene] <= most)
            count++, sum += other, squares += other * other,
                below += other<value, above += other> value;
    }
    if (count < 2 || below + above == 0)
        return count < 2 || value == 0 ? SUM | MEAN | MEDIAN : 0;
    double rounding = 0.01 * sqrt(fmax(0, squares / count - sum * sum / (count * count)));
    if (count >= LEAST_GENES) /* some gene would lie that near */
        rounding = fmin(rounding, 0.003 * fabs(sum / count) + 0.005);
    return (fabs(value - sum) <= rounding + 1e-3 * fabs(sum)) * SUM |
           (fabs(value - sum / count) <= rounding) * MEAN |
           (count >= LEAST_GENES && 2 * below <= count && 2 * above <= count &&
            below + above >= count - count / 100 - 1) *
               MEDIAN;
}

/* Whether a row sums up the genes in every sample, with or without the counters. */
static bool is_summary(const kc_matrix *matrix, const uint8_t *kinds, int32_t row)
{
    int without = SUM | MEAN | MEDIAN, with = without, telling = 0;
    for (int32_t i = 0; (with || without) && i < matrix->samples.count; i++) {
        float value = kc_matrix_row(matrix, row)[i];
        telling += fabsf(value) > 0;
        without &= isnan(value) ? without : match_summaries(matrix, kinds, GENE, i, value);
        with &= isnan(value) ? with : match_summaries(matrix, kinds, COUNTER, i, value);
    }
    return (with || without) && telling >= 2;
}

/* Marks these rows if each is one. A row that goes on the genes' series of names is a gene. */
static bool mark_summaries(const kc_matrix *matrix, uint8_t *kinds, int32_t first, int32_t end)
{
    uint64_t series =
        kc_heading_series(kc_clean_span(&matrix->genes, first ? first - 1 : end), false);
    for (int32_t row = first; row < end; row++)
        if (kinds[row] != GENE ||
            kc_heading_series(kc_clean_span(&matrix->genes, row), false) == series)
            return false;
    memset(kinds + first, SUMMARY, (size_t)(end - first));
    for (int32_t row = first; row < end; row++)
        if (!is_summary(matrix, kinds, row)) {
            memset(kinds + first, GENE, (size_t)(end - first));
            return false;
        }
    return true;
}

/* At either end, or a total that sorting has put among the genes. */
static void find_summaries(const kc_matrix *matrix, uint8_t *kinds)
{
    int32_t rows = matrix->genes.count, largest = 0;
    for (int32_t count = KC_MIN(MOST_SUMMARIES, rows - 2); count > 0; count--)
        if (mark_summaries(matrix, kinds, rows - count, rows) ||
            (rows > LEAST_GENES && mark_summaries(matrix, kinds, 0, count)))
            return;
    for (int32_t row = 0; row < rows; row++)
        largest = *kc_matrix_row(matrix, row) <= *kc_matrix_row(matrix, largest) ||
                          isnan(*kc_matrix_row(matrix, row))
                      ? largest
                      : row;
    if (rows > LEAST_GENES)
        mark_summaries(matrix, kinds, largest, largest + 1);
}

/* How a row's values under 100 are written: 1 for whole numbers, 2 for tenths up to 10, 3 if finer;
 * 0 if they are too few to tell. `firsts` tallies the same of its first value. */
static int precision_of(const kc_matrix *matrix, int32_t gene, int32_t *firsts)
{
    const float *row = kc_matrix_row(matrix, gene);
    int precision = 1, telling = 0, changes = 0;
    for (int32_t i = 0; i < matrix->samples.count && precision < 3; i++) {
        double size = fabsf(row[i]);
        if (!(size > 0 && size < 100))
            continue;
        int own = size == rint(size)                                             ? 1
                  : size < 10 && fabs(10 * size - rint(10 * size)) < 1e-5 * size ? 2
                                                                                 : 3;
        precision = KC_MAX(precision, own);
        firsts[own] += !telling++, changes += row[i] != row[0];
    }
    return precision == 3 || (telling >= 6 && changes) ? precision : 0;
}

/* Whether it exceeds the sum of the inner rows, by much the same factor in every sample. */
static bool is_library_size(const kc_matrix *matrix, int32_t row)
{
    double least = INFINITY, most = 0;
    for (int32_t i = 0; i < matrix->samples.count && least >= 1; i++) {
        double sum = 0;
        for (int32_t gene = MOST_SUMMARIES; gene < matrix->genes.count - MOST_SUMMARIES; gene++)
            sum += fmaxf(kc_matrix_row(matrix, gene)[i], 0);
        least = fmin(least, kc_matrix_row(matrix, row)[i] / sum);
        most = fmax(most, kc_matrix_row(matrix, row)[i] / sum);
    }
    return matrix->genes.count >= MANY_GENES && least >= 1 && most > 0 && most < 1.25 * least;
}

/* Rows at either end that are written as no gene is: ages among logs, or a RIN among counts. One
 * that goes on the genes' series of names is a gene all the same. */
static void find_traits(const kc_matrix *matrix, uint8_t *kinds)
{
    int32_t rows = matrix->genes.count, edge = KC_MIN(MOST_TRAITS, rows / 4), inner[4] = {0},
            firsts[4] = {0};
    for (int32_t row = edge; row < rows - edge; row++)
        inner[precision_of(matrix, row, firsts)]++;
    int32_t told = inner[1] + inner[2] + inner[3];
    for (int at_end = 0; at_end < 2 && told >= LEAST_GENES; at_end++)
        for (int32_t i = 0, last = -1; i < edge && i < last + 3; i++) {
            int32_t row = at_end ? rows - 1 - i : i,
                    precision = precision_of(matrix, row, (int32_t[4]){0});
            bool is_odd =
                precision && precision < 3 && !inner[precision] && 5 * firsts[precision] < told;
            int32_t inside = at_end ? rows - 1 - edge : edge;
            bool is_in_series = kc_heading_series(kc_clean_span(&matrix->genes, row), true) ==
                                kc_heading_series(kc_clean_span(&matrix->genes, inside), true);
            if (kinds[row] == GENE && !is_in_series && (is_odd || is_library_size(matrix, row)))
                kinds[row] = TRAIT;
            last = kinds[row] == GENE ? last : i;
        }
}

static kc_status annotate(kc_dataset *dataset, int32_t row, kc_error *error)
{
    kc_names cells = {0};
    for (int32_t i = 0; i < dataset->matrix.samples.count; i++) {
        char text[KC_NUMBER_TEXT_BYTES];
        if (kc_names_add(&cells, text,
                         kc_number_format(kc_matrix_row(&dataset->matrix, row)[i], text), error)) {
            kc_names_free(&cells);
            return KC_FAILED;
        }
    }
    return kc_annotations_add(&dataset->annotations, kc_clean_span(&dataset->matrix.genes, row),
                              &cells, false, error);
}

kc_status kc_reading_drop_other_rows(kc_reading *reading, kc_error *error)
{
    kc_status status = KC_OK;
    kc_dataset *dataset = reading->dataset;
    const kc_names *genes = &dataset->matrix.genes;
    kc_name_list dropped = {0};
    int32_t unnamed = 0;
    bool *keep = NULL;
    uint8_t *kinds = NULL;
    KC_TRY(KC_ALLOCATE(keep, genes->count, error));
    KC_TRY(KC_ALLOCATE(kinds, genes->count, error));
    for (int32_t i = 0; i < genes->count; i++)
        kinds[i] = is_counter(kc_clean_span(genes, i)) ? COUNTER : GENE;
    if (reading->is_free_form) {
        find_summaries(&dataset->matrix, kinds);
        find_traits(&dataset->matrix, kinds);
    }
    for (int32_t i = 0; i < genes->count; i++) {
        static const char *const reasons[] = {NULL, "it counts the reads that no gene has",
                                              "it sums up the genes",
                                              "it describes the samples, so it is an annotation"};
        kc_span name = kc_clean_span(genes, i);
        const char *reason = kinds[i] || name.length ? reasons[kinds[i]] : "it has no name";
        keep[i] = !reason;
        unnamed += reason && !kinds[i];
        if (reason && name.length)
            kc_name_list_add(&dropped, name);
        if (reason)
            KC_TRY(kc_dataset_omit(dataset, "row", name, reason, error));
        if (kinds[i] == TRAIT && name.length)
            KC_TRY(annotate(dataset, i, error));
    }
    if (dropped.count)
        kc_reading_note(reading, "left out rows that are no genes: %s",
                        kc_name_list_text(&dropped));
    if (unnamed)
        kc_reading_warn(reading,
                        "left out genes with no name: %d; --id-column takes names from elsewhere",
                        unnamed);
    status = kc_dataset_keep_genes(dataset, keep, NULL, error);
cleanup:
    free(keep);
    free(kinds);
    return status;
}
