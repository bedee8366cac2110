/* Whether a file's rows are genes or samples. */
#include "io/matrix/reading.h"

#include "io/text/heading.h"

#include <math.h>

enum { INSPECTED_NAMES = 100, LEAST_ROWS = 4, FEW_COLUMNS = 11, MANY_SAMPLES = 500 };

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
    for (uint64_t i = 0, last = 0; i < (uint64_t)inspected; i++) {
        uint64_t key = kc_heading_sample_accession(kc_clean_span(names, (int32_t)i));
        found += key && key != last;
        last = key;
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
    if (named_genes >= 2 && 2 * named_genes > genes->count)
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

static int compare_floats(const void *left, const void *right)
{
    float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

/* In the table's first corner, on a scale like that of logs: the interquartile range of the means
 * of the rows, or of the columns, and the median deviation within one. */
static double spread_of_means(const kc_matrix *matrix, bool of_rows, double *within)
{
    enum { MOST = 300 };
    int32_t rows = KC_MIN(matrix->genes.count, MOST), columns = KC_MIN(matrix->samples.count, MOST);
    int32_t count = of_rows ? rows : columns, length = of_rows ? columns : rows;
    float means[MOST], deviations[MOST];
    for (int32_t i = 0; i < count; i++) {
        double sum = 0, squares = 0, present = 1e-9;
        for (int32_t k = 0; k < length; k++) {
            double value = asinhf(kc_matrix_row(matrix, of_rows ? i : k)[of_rows ? k : i]);
            if (!isnan(value))
                sum += value, squares += value * value, present++;
        }
        means[i] = (float)(sum / present);
        deviations[i] = (float)sqrt(fmax(squares - sum * sum / present, 0) / present);
    }
    qsort(means, (size_t)count, sizeof *means, compare_floats);
    qsort(deviations, (size_t)count, sizeof *deviations, compare_floats);
    *within = deviations[count / 2];
    return means[3 * count / 4] - means[count / 4];
}

/* Genes' symbols seldom do; samples' names mostly do. */
static bool are_one_series(const kc_names *names)
{
    int32_t inspected = KC_MIN(names->count, INSPECTED_NAMES), alike = 0;
    for (int32_t i = 1; i < inspected; i++)
        alike += kc_heading_series(kc_clean_span(names, i), true) ==
                 kc_heading_series(kc_clean_span(names, i - 1), true);
    return 2 * alike >= inspected - 1;
}

kc_status kc_reading_doubt_rows(kc_reading *reading, kc_span corner, kc_error *error)
{
    const kc_matrix *matrix = &reading->dataset->matrix;
    int32_t rows = matrix->genes.count, columns = matrix->samples.count;
    if (reading->is_oriented || rows < LEAST_ROWS || columns <= KC_MIN(rows, FEW_COLUMNS) ||
        kc_heading_classify(corner) == KC_HEADING_GENE)
        return KC_OK;
    kc_span first = kc_clean_span(&matrix->genes, 0);
    first.length = strcspn(first.data, "0123456789");
    bool is_called_so = columns > rows && (kc_heading_classify(corner) == KC_HEADING_SAMPLE ||
                                           kc_heading_classify(first) == KC_HEADING_SAMPLE);
    /* Genes differ in level far more than samples do, unless they were centred. */
    double in_row, of_rows = spread_of_means(matrix, true, &in_row);
    double in_column, of_columns = spread_of_means(matrix, false, &in_column);
    bool differ_as_genes = columns > FEW_COLUMNS && of_columns > fmax(3 * of_rows, in_column);
    bool is_wide = columns >= MANY_SAMPLES && columns > 2 * rows &&
                   of_rows < fmax(1.5 * of_columns, in_row / 2) &&
                   (are_one_series(&matrix->genes) || !are_one_series(&matrix->samples));
    if (is_called_so || differ_as_genes || is_wide)
        return kc_fail(error,
                       "its rows, such as '%.*s', seem to be samples and not genes; if this is an "
                       "expression matrix, add --transpose, "
                       "or confirm the layout by naming the column of genes with --id-column",
                       KC_SHOW(kc_clean_span(&matrix->genes, 0)));
    return KC_OK;
}
