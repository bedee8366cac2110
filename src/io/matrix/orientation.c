/* Whether a file's rows are genes or samples. */
#include "io/matrix/reading.h"

#include "io/text/heading.h"

#include <math.h>

enum { INSPECTED_NAMES = 100, LEAST_ROWS = 4, MANY_SAMPLES = 1000 };

static bool are_gene_ids(const kc_names *names)
{
    int32_t inspected = KC_MIN(names->count, INSPECTED_NAMES), found = 0;
    for (int32_t i = 0; i < inspected; i++)
        found += kc_heading_is_gene_id(kc_names_get(names, i));
    return 2 * found > inspected;
}

/* Transcripts that were assembled from one run share its accession. */
static bool are_accessions(const kc_names *names)
{
    int32_t inspected = KC_MIN(names->count, INSPECTED_NAMES), found = 0;
    for (int64_t i = 0, last = -1; i < inspected; i++) {
        int64_t number = kc_heading_sample_accession(kc_clean_span(names, (int32_t)i));
        found += number >= 0 && number != last;
        last = number;
    }
    return 2 * found > inspected;
}

kc_status kc_reading_orient(kc_reading *reading, const kc_names *rows, const kc_names *columns,
                            kc_error *error)
{
    const kc_read_options *options = reading->options;
    const kc_names *genes = options->transpose ? columns : rows;
    const kc_names *samples = options->transpose ? rows : columns;
    int32_t named_genes = 0, named_samples;
    KC_CHECK(kc_sample_sheet_find(reading->sheet, samples, NULL, &named_samples, error));
    if (named_samples < 2)
        KC_CHECK(kc_sample_sheet_find(reading->sheet, genes, NULL, &named_genes, error));
    const char *evidence = NULL;
    reading->is_oriented = true;
    if (named_genes >= 2 && 2 * named_genes >= KC_MIN(genes->count, reading->sheet->grid.rows))
        evidence = "the annotations name";
    else if (named_samples >= 2 || (options->transpose && options->id_column))
        return KC_OK;
    else if (are_accessions(genes) && !are_accessions(samples))
        evidence = "accessions of samples name";
    else if (!options->id_column && are_gene_ids(samples) && !are_gene_ids(genes))
        evidence = "names of genes stand across";
    if (!evidence) {
        reading->is_oriented = options->transpose || options->id_column || are_gene_ids(genes) ||
                               are_accessions(samples);
        return KC_OK;
    }
    if (options->transpose)
        return kc_fail(error,
                       "its samples are in the columns already, as %s them; leave out --transpose, "
                       "or confirm the layout by naming the column of names with --id-column",
                       evidence);
    kc_reading_note(reading, "its rows are the samples, as %s them", evidence);
    reading->transpose = true;
    return KC_OK;
}

/* The variance of the means of the first rows, or of the first columns, within that corner. */
static double variance_of_means(const kc_matrix *matrix, bool of_rows)
{
    int32_t rows = KC_MIN(matrix->genes.count, INSPECTED_NAMES),
            columns = KC_MIN(matrix->samples.count, INSPECTED_NAMES);
    int32_t count = of_rows ? rows : columns, length = of_rows ? columns : rows;
    double sum = 0, squares = 0;
    for (int32_t i = 0; i < count; i++) {
        double mean = 0;
        for (int32_t k = 0; k < length; k++) {
            float value = kc_matrix_row(matrix, of_rows ? i : k)[of_rows ? k : i];
            mean += isnan(value) ? 0 : asinhf(value) / length;
        }
        sum += mean;
        squares += mean * mean;
    }
    return (squares - sum * sum / count) / count;
}

/* Genes' symbols seldom do; samples' names mostly do. */
static bool are_one_series(const kc_names *names)
{
    int32_t inspected = KC_MIN(names->count, INSPECTED_NAMES), alike = 0;
    for (int32_t i = 1; i < inspected; i++)
        alike += kc_heading_series(kc_clean_span(names, i)) ==
                 kc_heading_series(kc_clean_span(names, i - 1));
    return 2 * alike >= inspected - 1;
}

kc_status kc_reading_doubt_rows(kc_reading *reading, kc_span corner, kc_error *error)
{
    const kc_matrix *matrix = &reading->dataset->matrix;
    if (reading->is_oriented || matrix->samples.count <= matrix->genes.count ||
        matrix->genes.count < LEAST_ROWS)
        return KC_OK;
    kc_span first = kc_clean_span(&matrix->genes, 0);
    first.length = strcspn(first.data, "0123456789");
    bool is_called_so = kc_heading_classify(corner) == KC_HEADING_SAMPLE ||
                        kc_heading_classify(first) == KC_HEADING_SAMPLE;
    /* Genes differ in level far more than samples do. */
    bool differ_as_genes = variance_of_means(matrix, false) > 10 * variance_of_means(matrix, true);
    bool is_wide =
        matrix->samples.count >= MANY_SAMPLES && matrix->samples.count > 2 * matrix->genes.count;
    if (is_called_so || (differ_as_genes && (is_wide || !are_one_series(&matrix->samples)) &&
                         kc_heading_classify(corner) != KC_HEADING_GENE))
        return kc_fail(
            error,
            "its rows, such as '%.*s', seem to be samples and not genes; add --transpose, "
            "or confirm the layout by naming the column of genes with --id-column",
            KC_SHOW(kc_clean_span(&matrix->genes, 0)));
    if (is_wide && kc_heading_classify(corner) != KC_HEADING_GENE)
        kc_reading_warn(reading, "there are far more samples than genes; if the genes are in the "
                                 "columns, add --transpose");
    return KC_OK;
}
