/* The steps after any format's reader: orientation, and names that are present, clean and unique.
 */
#include "io/matrix/reading.h"
#include "io/matrix/subset.h"
#include "io/text/heading.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>

enum { TILE = 32, INSPECTED_NAMES = 100 };

static kc_status transpose(kc_reading *reading, kc_error *error)
{
    kc_dataset *dataset = reading->dataset;
    kc_matrix old = dataset->matrix;
    size_t rows = (size_t)old.genes.count, columns = (size_t)old.samples.count;
    float *values;
    KC_CHECK(KC_ALLOCATE(values, rows * columns, error));
    for (size_t first = 0; first < rows; first += TILE)
        for (size_t column = 0; column < columns; column++)
            for (size_t row = first; row < KC_MIN(first + TILE, rows); row++)
                values[column * rows + row] = old.values[row * columns + column];
    free(old.values);
    dataset->matrix = (kc_matrix){.genes = old.samples, .samples = old.genes, .values = values};
    kc_annotations_free(&dataset->annotations);
    dataset->annotations = reading->row_annotations;
    reading->row_annotations = (kc_annotations){0};
    kc_reading_note(reading, "transposed");
    return KC_OK;
}

static bool are_gene_ids(const kc_names *names)
{
    int32_t inspected = KC_MIN(names->count, INSPECTED_NAMES), found = 0;
    for (int32_t i = 0; i < inspected; i++)
        found += kc_heading_is_gene_id(kc_names_get(names, i));
    return 2 * found > inspected;
}

static kc_status check_orientation(kc_reading *reading, kc_error *error)
{
    const kc_matrix *matrix = &reading->dataset->matrix;
    const kc_read_options *options = reading->options;
    if (!are_gene_ids(&matrix->samples) || are_gene_ids(&matrix->genes) || options->id_column)
        return KC_OK;
    return kc_fail(error,
                   "the samples have the names of genes, such as '%.*s'; %s --transpose, or "
                   "confirm the layout by naming the column of genes with --id-column",
                   KC_SHOW(kc_clean_span(&matrix->samples, 0)),
                   options->transpose ? "leave out" : "add");
}

static kc_status clean_names(kc_names *names, const char *what, bool *recoded, kc_error *error)
{
    for (int32_t i = 0; i < names->count; i++)
        if (kc_clean_span(names, i).length > KC_MAX_NAME_BYTES)
            return kc_fail(error, "the %s name '%.*s...' is longer than the limit of %d bytes",
                           what, KC_SHOW(kc_clean_span(names, i)), KC_MAX_NAME_BYTES);
    return kc_clean_text(names, recoded, error);
}

static bool is_counter(kc_span name)
{
    /* clang-format off */
    static const char *const counters[] = {
        "__no_feature", "__ambiguous", "__too_low_aQual", "__not_aligned", "__alignment_not_unique",
        "no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique",
        "N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous", NULL};
    /* clang-format on */
    return kc_span_among(name, counters);
}

bool kc_reading_is_total(kc_span name)
{
    static const char *const totals[] = {"total", "totals",  "total:", "grand total", "sum",
                                         "mean",  "average", "median", NULL};
    return kc_span_among(name, totals);
}

/* The first of the rows that a spreadsheet's user has added below the genes. */
static int32_t find_footer(const kc_names *genes)
{
    int32_t row = genes->count;
    while (row > 0 && kc_reading_is_total(kc_clean_span(genes, row - 1)))
        row--;
    return row;
}

/* Numbers about the samples look like any gene's, so only the row's name can raise a doubt. */
static bool is_trait(kc_span name)
{
    static const char *const traits[] = {
        "age",       "time",  "timepoint", "day",   "days",      "hours",     "dose", "batch",
        "replicate", "group", "class",     "label", "condition", "treatment", "sex",  NULL};
    return kc_span_among(name, traits);
}

static bool is_date(const char *name)
{
    static const char *const patterns[] = {"[0-9]-[MSDOFAN][aecpo][rpctbv]",
                                           "[0-3][0-9]-[MSDOFAN][aecpo][rpctbv]",
                                           "[12][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]"};
    for (size_t i = 0; *name <= '9' && i < KC_COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}

static bool has_values(const kc_matrix *matrix, int32_t gene)
{
    for (int32_t i = 0; i < matrix->samples.count; i++)
        if (!isnan(kc_matrix_row(matrix, gene)[i]))
            return true;
    return false;
}

static kc_status drop_other_rows(kc_reading *reading, kc_error *error)
{
    const kc_names *genes = &reading->dataset->matrix.genes;
    kc_name_list summaries = {0}, dates = {0}, traits = {0}, empty = {0};
    int32_t unnamed = 0, footer = find_footer(genes);
    bool *keep;
    KC_CHECK(KC_ALLOCATE(keep, genes->count, error));
    for (int32_t i = 0; i < genes->count; i++) {
        kc_span name = kc_clean_span(genes, i);
        if (name.length == 0)
            unnamed++;
        else if (i >= footer || is_counter(name))
            kc_name_list_add(&summaries, name);
        else
            keep[i] = true;
        if (keep[i] && !has_values(&reading->dataset->matrix, i))
            kc_name_list_add(&empty, name);
        if (is_trait(name))
            kc_name_list_add(&traits, name);
        if (is_date(name.data))
            kc_name_list_add(&dates, name);
    }
    if (summaries.count)
        kc_reading_note(reading, "left out the summary rows %s", kc_name_list_text(&summaries));
    if (empty.count)
        kc_reading_note(reading, "genes with no values: %s", kc_name_list_text(&empty));
    if (unnamed)
        kc_reading_warn(reading,
                        "left out genes with no name: %d; --id-column takes names from elsewhere",
                        unnamed);
    if (traits.count)
        kc_reading_warn(reading,
                        "these are taken for genes: %s; if they describe the samples, move them to "
                        "an annotation table",
                        kc_name_list_text(&traits));
    if (dates.count)
        kc_reading_warn(reading, "a spreadsheet may have turned these gene names into dates: %s",
                        kc_name_list_text(&dates));
    kc_dataset_keep_genes(reading->dataset, keep);
    free(keep);
    return KC_OK;
}

/* Puts the mean or the maximum of a chain of rows, in each sample, into the first. */
static void combine_chain(kc_matrix *matrix, int32_t first, const int32_t *next, bool mean)
{
    for (int32_t sample = 0; sample < matrix->samples.count; sample++) {
        double sum = 0;
        float largest = NAN;
        int32_t count = 0;
        for (int32_t gene = first; gene >= 0; gene = next[gene] ? next[gene] : -1) {
            float value = kc_matrix_row(matrix, gene)[sample];
            if (isnan(value))
                continue;
            largest = count++ == 0 || value > largest ? value : largest;
            sum += value;
        }
        kc_matrix_row(matrix, first)[sample] = mean && count ? (float)(sum / count) : largest;
    }
}

static kc_status merge_genes(kc_dataset *dataset, const int32_t *first, int32_t rule,
                             kc_error *error)
{
    kc_status status;
    int32_t genes = dataset->matrix.genes.count, *next = NULL;
    bool *keep = NULL;
    KC_TRY(KC_ALLOCATE(next, genes, error));
    KC_TRY(KC_ALLOCATE(keep, genes, error));
    for (int32_t gene = genes - 1; gene >= 0; gene--) {
        keep[gene] = first[gene] == gene;
        if (!keep[gene]) {
            next[gene] = next[first[gene]];
            next[first[gene]] = gene;
        } else if (next[gene] && rule != KC_DUPLICATES_FIRST) {
            combine_chain(&dataset->matrix, gene, next, rule == KC_DUPLICATES_MEAN);
        }
    }
    kc_dataset_keep_genes(dataset, keep);
cleanup:
    free(next);
    free(keep);
    return status;
}

static kc_status make_unique(kc_reading *reading, bool of_genes, kc_error *error)
{
    static const char *const outcomes[] = {NULL, "their mean", "their maximum", "the first"};
    kc_dataset *dataset = reading->dataset;
    kc_names *names = of_genes ? &dataset->matrix.genes : &dataset->matrix.samples;
    int32_t *repeats = of_genes ? &dataset->repeated_genes : &dataset->repeated_samples;
    int32_t rule = of_genes ? reading->options->duplicates : KC_DUPLICATES_RENAME, *first;
    KC_CHECK(kc_clean_find_repeats(names, &first, repeats, error));
    kc_status status = KC_OK;
    if (*repeats && rule == KC_DUPLICATES_RENAME) {
        int32_t example = 0;
        while (first[example] == example)
            example++;
        status = kc_clean_rename_repeats(names, error);
        if (status == KC_OK)
            kc_reading_warn(reading, "%s that repeat a name: %d, renamed like '%.*s'%s",
                            of_genes ? "genes" : "samples", *repeats,
                            KC_SHOW(kc_clean_span(names, example)),
                            of_genes ? "; --duplicates mean, max or first merges them" : "");
    } else if (*repeats) {
        kc_reading_note(reading, "merged %d rows that repeat a name, keeping %s", *repeats,
                        outcomes[rule]);
        status = merge_genes(dataset, first, rule, error);
    }
    free(first);
    return status;
}

kc_status kc_reading_finish(kc_reading *reading, kc_error *error)
{
    kc_matrix *matrix = &reading->dataset->matrix;
    bool recoded = false;
    if (reading->options->transpose)
        KC_CHECK(transpose(reading, error));
    KC_CHECK(clean_names(&matrix->genes, "gene", &recoded, error));
    KC_CHECK(clean_names(&matrix->samples, "sample", &recoded, error));
    if (recoded)
        kc_reading_note(reading, "names read as Windows-1252");
    KC_CHECK(check_orientation(reading, error));
    if (matrix->samples.count < 2)
        return kc_fail(error,
                       "too few samples: it has %d, and an expression matrix has a column for each "
                       "of many; merge the samples' files into one table",
                       matrix->samples.count);
    for (int32_t i = 0; i < matrix->samples.count; i++)
        if (!*kc_names_get(&matrix->samples, i))
            return kc_fail(error, "sample %d has no name; give it one", i + 1);
    KC_CHECK(drop_other_rows(reading, error));
    if (matrix->genes.count == 0)
        return kc_fail(error, "it has no genes; check that it was written in full");
    KC_CHECK(make_unique(reading, true, error));
    return make_unique(reading, false, error);
}
