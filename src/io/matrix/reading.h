/* What the readers of the formats share. Their errors do not name the file. */
#ifndef KC_IO_MATRIX_READING_H
#define KC_IO_MATRIX_READING_H

#include "io/matrix/read.h"
#include "io/text/clean.h"
#include "io/text/record.h"

/* A reader fills the dataset as the file has it: kc_reading_finish transposes and checks names. */
typedef struct {
    kc_dataset *dataset;
    const kc_read_options *options;
    kc_sample_sheet *sheet;
    const char *path;
    bool is_free_form;              /* a table of no fixed layout, to which users add things */
    bool transpose;                 /* the file's rows are samples */
    bool is_oriented;               /* by its names, or by a flag */
    bool may_stream;                /* so that the size of a dense matrix is no limit */
    kc_annotations row_annotations; /* theirs, if so */
    int32_t features;               /* in the file, if some are no genes */
    int32_t *gene_of;               /* each one's row, or -1; NULL if all are genes */
    char kind[64];                  /* the format, for people */
    char notes[2048];               /* what was found and left out */
    char warnings[2048];            /* one a line */
} kc_reading;

/* Adds to the line that reports the reading. */
void kc_reading_note(kc_reading *reading, const char *format, ...) KC_PRINTF(2);

/* Adds a warning, which is printed after that line. */
void kc_reading_warn(kc_reading *reading, const char *format, ...) KC_PRINTF(2);

void kc_reading_set_format(kc_reading *reading, const char *format, const char *kind);

/* Refuses a shape past the limits. Rows and columns are the file's. */
kc_status kc_reading_check_shape(const kc_reading *reading, int64_t rows, int64_t columns,
                                 kc_error *error) KC_MUST_USE;

/* Its two halves: the reader's own limits, and then the caller's memory. */
kc_status kc_reading_check_limits(const kc_reading *reading, int64_t rows, int64_t columns,
                                  kc_error *error) KC_MUST_USE;
bool kc_reading_has_room(const kc_reading *reading, int64_t rows, int64_t columns);

/* Makes room for the values of a matrix that has its names: sparse, if the options allow and it
 * pays, or else dense and zeroed. */
kc_status kc_reading_start_values(kc_reading *reading, bool is_sparse, bool refuses_repeats,
                                  kc_error *error) KC_MUST_USE;

/* For sparse values, at a row and a column as kc_reading_start_values had their names. */
static inline kc_status kc_reading_add(kc_reading *reading, int32_t row, int32_t column,
                                       float value, kc_error *error)
{
    return kc_sparse_add(reading->dataset->sparse, reading->transpose ? column : row,
                         reading->transpose ? row : column, value, error);
}

/* Appends the names 1, 2, 3 and so on until there are `count`. */
kc_status kc_reading_number(kc_names *names, int64_t count, kc_error *error) KC_MUST_USE;

/* Call before the values are read. Leaves out the names of the features whose type is not Gene
 * Expression, such as antibody tags, unless none is. `types` may be empty. */
kc_status kc_reading_keep_genes(kc_reading *reading, const kc_names *types,
                                kc_error *error) KC_MUST_USE;

/* How many features the file has values for, and the row of one; -1 if it is left out. */
static inline int32_t kc_reading_features(const kc_reading *reading)
{
    return reading->gene_of ? reading->features : reading->dataset->matrix.genes.count;
}

static inline int32_t kc_reading_gene_of(const kc_reading *reading, int64_t feature)
{
    return reading->gene_of ? reading->gene_of[feature] : (int32_t)feature;
}

/* Sets `transpose` if the names of the file's rows and columns, or of the first of them, show that
 * the rows are samples. Refuses a --transpose that they contradict. */
kc_status kc_reading_orient(kc_reading *reading, const kc_names *rows, const kc_names *columns,
                            kc_error *error) KC_MUST_USE;

/* Once a table is read: stops if its shape and values say that the rows may be samples. `corner`
 * heads their names. */
kc_status kc_reading_doubt_rows(kc_reading *reading, kc_span corner, kc_error *error) KC_MUST_USE;

/* Leaves out the rows that are no genes, once genes are in rows. */
kc_status kc_reading_drop_other_rows(kc_reading *reading, kc_error *error) KC_MUST_USE;

/* Makes the dataset keep the promises of a kc_matrix. */
kc_status kc_reading_finish(kc_reading *reading, kc_error *error) KC_MUST_USE;

kc_status kc_free_table_read(kc_reading *reading, kc_records *records, kc_error *error) KC_MUST_USE;

bool kc_gct_detect(kc_span start);
kc_status kc_gct_read(kc_reading *reading, kc_records *records, kc_error *error) KC_MUST_USE;

bool kc_geo_detect(kc_span start);
kc_status kc_geo_read(kc_reading *reading, kc_records *records, kc_error *error) KC_MUST_USE;

bool kc_market_detect(kc_span start);
kc_status kc_market_read(kc_reading *reading, kc_stream *stream, kc_error *error) KC_MUST_USE;

/* The matrix file in a 10x folder, as a new string. */
kc_status kc_market_find_in_folder(const char *folder, char **path, kc_error *error) KC_MUST_USE;

/* A usage error if `output` is the matrix or one of its files of names. */
kc_status kc_market_check_output(const char *output, const char *matrix,
                                 kc_error *error) KC_MUST_USE;

bool kc_hdf5_detect(kc_span start);
kc_status kc_hdf5_read(kc_reading *reading, kc_stream *stream, kc_error *error) KC_MUST_USE;

#endif
