/* The steps after any format's reader: orientation, and names that are present, clean and unique.
 */
#include "io/matrix/reading.h"
#include "io/matrix/samples.h"
#include "io/matrix/subset.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>

enum { TILE = 32 };

static kc_status transpose(kc_reading *reading, kc_error *error)
{
    kc_dataset *dataset = reading->dataset;
    kc_matrix old = dataset->matrix;
    size_t rows = (size_t)old.genes.count, columns = (size_t)old.samples.count;
    float *values = NULL;
    if (!dataset->sparse) /* which was turned on the way in */
        KC_CHECK(KC_ALLOCATE(values, rows * columns, error));
    for (size_t first = 0; values && first < rows; first += TILE)
        for (size_t column = 0; column < columns; column++)
            for (size_t row = first; row < KC_MIN(first + TILE, rows); row++)
                values[column * rows + row] = old.values[row * columns + column];
    free(old.values);
    dataset->matrix = (kc_matrix){.genes = old.samples, .samples = old.genes, .values = values};
    kc_annotations_free(&dataset->annotations);
    kc_gene_info_free(&dataset->gene_info);
    dataset->annotations = reading->row_annotations;
    reading->row_annotations = (kc_annotations){0};
    kc_reading_note(reading, "transposed");
    return KC_OK;
}

static kc_status clean_names(kc_names *names, const char *what, kc_error *error)
{
    for (int32_t i = 0; i < names->count; i++)
        if (kc_clean_span(names, i).length > KC_MAX_NAME_BYTES)
            return kc_fail(error, "the %s name '%.*s...' is longer than the limit of %d bytes",
                           what, KC_SHOW(kc_clean_span(names, i)), KC_MAX_NAME_BYTES);
    return kc_clean_text(names, error);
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

static void remark_on_genes(kc_reading *reading)
{
    const kc_matrix *matrix = &reading->dataset->matrix;
    kc_name_list dates = {0}, empty = {0};
    for (int32_t i = 0; i < matrix->genes.count; i++) {
        kc_span name = kc_clean_span(&matrix->genes, i);
        if (matrix->values && !has_values(matrix, i))
            kc_name_list_add(&empty, name);
        if (is_date(name.data))
            kc_name_list_add(&dates, name);
    }
    if (empty.count)
        kc_reading_note(reading, "genes with no values: %s", kc_name_list_text(&empty));
    if (dates.count)
        kc_reading_warn(reading, "a spreadsheet may have turned these gene names into dates: %s",
                        kc_name_list_text(&dates));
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

typedef struct {
    const int32_t *first, *next;
    bool mean;
    kc_matrix column; /* of one sample; zeros between visits */
} chains;

/* A chain's result goes into the first entry that the sample has of it. */
static kc_status combine_in_sample(void *context, int32_t sample, kc_sparse_entry *entries,
                                   int32_t count, kc_error *error)
{
    (void)sample, (void)error;
    chains *self = context;
    float *values = self->column.values;
    for (int32_t i = 0; i < count; i++)
        values[entries[i].gene] = entries[i].value;
    for (int32_t i = 0; i < count; i++) {
        int32_t first = self->first[entries[i].gene];
        combine_chain(&self->column, first, self->next, self->mean);
        entries[i] = (kc_sparse_entry){first, values[first]};
        for (int32_t gene = first; gene >= 0; gene = self->next[gene] ? self->next[gene] : -1)
            values[gene] = 0;
    }
    return KC_OK;
}

static kc_status merge_genes(kc_dataset *dataset, const int32_t *first, int32_t rule,
                             kc_error *error)
{
    kc_status status;
    int32_t genes = dataset->matrix.genes.count, *next = NULL;
    chains sparse = {.first = first, .mean = rule == KC_DUPLICATES_MEAN, .column.samples.count = 1};
    bool *keep = NULL;
    KC_TRY(KC_ALLOCATE(next, genes, error));
    KC_TRY(KC_ALLOCATE(keep, genes, error));
    for (int32_t gene = genes - 1; gene >= 0; gene--) {
        keep[gene] = first[gene] == gene;
        if (!keep[gene]) {
            next[gene] = next[first[gene]];
            next[first[gene]] = gene;
        } else if (next[gene] && rule != KC_DUPLICATES_FIRST && !dataset->sparse) {
            combine_chain(&dataset->matrix, gene, next, sparse.mean);
        }
    }
    if (dataset->sparse && rule != KC_DUPLICATES_FIRST) {
        sparse.next = next;
        KC_TRY(KC_ALLOCATE(sparse.column.values, genes, error));
        KC_TRY(kc_dataset_make_sparse(dataset, combine_in_sample, &sparse, error));
    }
    status =
        kc_dataset_keep_genes(dataset, keep, "an earlier row has its name (--duplicates)", error);
cleanup:
    free(sparse.column.values);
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
    /* Tables and sparse values are turned before they are read. */
    if (reading->dataset->sparse)
        KC_CHECK(kc_sparse_finish(reading->dataset->sparse, error));
    else if (!reading->is_free_form)
        KC_CHECK(kc_reading_orient(reading, &matrix->genes, &matrix->samples, error));
    if (reading->transpose)
        KC_CHECK(transpose(reading, error));
    KC_CHECK(clean_names(&matrix->genes, "gene", error));
    KC_CHECK(clean_names(&matrix->samples, "sample", error));
    if (matrix->samples.count < 2)
        return kc_fail(error,
                       "too few samples: it has %d, and an expression matrix has a column for each "
                       "of many; merge the samples' files into one table",
                       matrix->samples.count);
    for (int32_t i = 0; i < matrix->samples.count; i++)
        if (!*kc_names_get(&matrix->samples, i))
            return kc_fail(error, "sample %d has no name; give it one", i + 1);
    KC_CHECK(kc_reading_drop_other_rows(reading, error));
    remark_on_genes(reading);
    if (matrix->genes.count == 0)
        return kc_fail(error, "it has no genes; check that it was written in full");
    KC_CHECK(make_unique(reading, true, error));
    return make_unique(reading, false, error);
}
