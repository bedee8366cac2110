/* The rows of a table that are no genes: counters, totals, and numbers about the samples. */
#include "io/matrix/reading.h"
#include "io/matrix/subset.h"
#include "io/text/heading.h"
#include "io/text/number.h"

#include <math.h>

enum { MOST_SUMMARIES = 6, LEAST_GENES = 20 };

/* As HTSeq, before and since version 0.6, and STAR name them. */
static bool is_counter(kc_span name)
{
    static const char *const counters[] = {
        "no_feature", "ambiguous",      "too_low_aQual", "not_aligned", "alignment_not_unique",
        "N_unmapped", "N_multimapping", "N_noFeature",   "N_ambiguous", NULL};
    return kc_span_among(kc_span_after(name, kc_span_starts(name, "__") ? 2 : 0), counters);
}

enum { SUM = 1, MEAN = 2, MEDIAN = 4 };

/* Which of those the value is, of the sample's first `genes` that are kept. */
static int match_summaries(const kc_matrix *matrix, const bool *keep, int32_t genes, int32_t sample,
                           float value)
{
    double sum = 0, squares = 0, count = 0, below = 0, above = 0;
    for (int32_t gene = 0; gene < genes; gene++) {
        double other = kc_matrix_row(matrix, gene)[sample];
        if (isnan(other) || (keep && !keep[gene]))
            continue;
        count++;
        sum += other;
        squares += other * other;
        below += other < value;
        above += other > value;
    }
    if (count < 2)
        return SUM | MEAN | MEDIAN;
    double rounding = 0.01 * sqrt(fmax(0, squares / count - sum * sum / (count * count)));
    if (below + above == 0)
        return value == 0 ? SUM | MEAN | MEDIAN : 0;
    return (fabs(value - sum) <= rounding + 1e-3 * fabs(sum)) * SUM |
           (fabs(value - sum / count) <= rounding) * MEAN |
           (count >= LEAST_GENES && 2 * below <= count && 2 * above <= count &&
            below + above >= count - count / 10) *
               MEDIAN;
}

/* Whether a row sums up the first `genes` in every sample. One that goes on their series is a gene.
 */
static bool is_summary(const kc_matrix *matrix, const bool *keep, int32_t genes, int32_t row)
{
    int kinds = SUM | MEAN | MEDIAN, telling = 0;
    if (kc_heading_series(kc_clean_span(&matrix->genes, row)) ==
        kc_heading_series(kc_clean_span(&matrix->genes, genes - 1)))
        return false;
    for (int32_t i = 0; kinds && i < matrix->samples.count; i++) {
        float value = kc_matrix_row(matrix, row)[i];
        telling += !isnan(value) && value != 0;
        kinds &= isnan(value) ? kinds : match_summaries(matrix, keep, genes, i, value);
    }
    return kinds && telling >= 2;
}

/* The last rows may each sum up the genes, with or without the counters. */
static int32_t find_summaries(const kc_matrix *matrix, const bool *keep)
{
    int32_t rows = matrix->genes.count;
    for (int32_t genes = KC_MAX(2, rows - MOST_SUMMARIES); genes < rows; genes++) {
        int32_t row = genes;
        while (row < rows &&
               (is_summary(matrix, keep, genes, row) || is_summary(matrix, NULL, genes, row)))
            row++;
        if (row == rows)
            return genes;
    }
    return rows;
}

static bool is_whole(const kc_matrix *matrix, int32_t gene)
{
    const float *row = kc_matrix_row(matrix, gene);
    for (int32_t i = 0; i < matrix->samples.count; i++)
        if (row[i] != floorf(row[i]) && !isnan(row[i]))
            return false;
    return true;
}

/* Whole numbers that differ, such as ages or batches, under a word, above genes that have
 * fractions.
 */
static int32_t count_traits(const kc_matrix *matrix)
{
    int32_t traits = 0;
    for (; traits + LEAST_GENES < matrix->genes.count && is_whole(matrix, traits); traits++) {
        const float *row = kc_matrix_row(matrix, traits);
        const char *name = kc_names_get(&matrix->genes, traits);
        int32_t changes = 0;
        for (int32_t i = 1; i < matrix->samples.count; i++)
            changes += row[i] != row[0] && !isnan(row[i]);
        if (!changes || strpbrk(name, "0123456789") || !strpbrk(name, "abcdefghijklmnopqrstuvwxyz"))
            break;
    }
    for (int32_t gene = traits; gene < traits + LEAST_GENES && traits; gene++)
        if (is_whole(matrix, gene))
            return 0;
    return traits;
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
    bool *keep;
    KC_CHECK(KC_ALLOCATE(keep, genes->count, error));
    for (int32_t i = 0; i < genes->count; i++)
        keep[i] = !is_counter(kc_clean_span(genes, i));
    int32_t traits = reading->is_free_form ? count_traits(&dataset->matrix) : 0;
    int32_t summaries =
        reading->is_free_form ? find_summaries(&dataset->matrix, keep) : genes->count;
    for (int32_t i = 0; i < genes->count; i++) {
        kc_span name = kc_clean_span(genes, i);
        const char *reason = !keep[i]           ? "it counts the reads that no gene has"
                             : i >= summaries   ? "it sums up the genes above it"
                             : i < traits       ? "it describes the samples, so it is an annotation"
                             : name.length == 0 ? "it has no name"
                                                : NULL;
        keep[i] = !reason;
        unnamed += name.length == 0 && i < summaries;
        if (reason && name.length)
            kc_name_list_add(&dropped, name);
        if (reason)
            KC_TRY(kc_dataset_omit(dataset, "row", name, reason, error));
        if (i < traits)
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
    return status;
}
