/* Reads an expression matrix from a user's file, in any format of kincc-formats(7). */
#ifndef KC_IO_MATRIX_READ_H
#define KC_IO_MATRIX_READ_H

#include "core/model/matrix.h"
#include "io/annotations/gene_info.h"
#include "io/annotations/join.h"
#include "io/matrix/sparse.h"

/* Limits of the reader. A network has its own on samples, KC_MAX_SAMPLES. */
enum { KC_READ_MAX_GENES = 2000000, KC_READ_MAX_SAMPLES = 2000000 };
#define KC_READ_MAX_CELLS ((int64_t)4000000000) /* of a dense matrix */

enum { KC_DUPLICATES_RENAME, KC_DUPLICATES_MEAN, KC_DUPLICATES_MAX, KC_DUPLICATES_FIRST };
enum { KC_DECIMAL_AUTO, KC_DECIMAL_POINT, KC_DECIMAL_COMMA };
enum { KC_HEADER_AUTO, KC_HEADER_YES, KC_HEADER_NO };

/* A zeroed one means: detect everything. */
typedef struct {
    int threads;       /* 0: every core */
    size_t max_memory; /* for the values, in bytes; 0: no limit */
    int64_t *outgrown; /* NULL, or gets the genes and the samples if that limit is why it fails */
    bool streams;      /* a large matrix that is stored sparse, or is mostly zeros, stays sparse */
    bool seeks_counts; /* without `layer`: the least processed values of AnnData */
    bool transpose;
    int32_t duplicates, decimal, header;
    const char *delimiter; /* a word such as "tab", or the character itself */
    const char *missing;   /* one more spelling of a missing cell, compared as text */
    const char *encoding;
    const char *id_column, *columns, *ignore_columns, *keep_columns, *sheet, *layer;
} kc_read_options;

typedef struct {
    const char *what; /* "gene", "sample", "row" or "column" */
    int32_t reason;
} kc_omission;

/* What the file had and the matrix no longer has, in the order in which it went. */
typedef struct {
    kc_names names, reasons;
    kc_omission *items; /* for each name */
    size_t capacity;
} kc_omissions;

/* A matrix and what its file said besides. A zeroed one is empty. */
typedef struct kc_dataset {
    kc_matrix matrix;
    kc_sparse *sparse; /* unless NULL, it has the values, and the matrix has none */
    kc_annotations annotations;
    kc_gene_info gene_info;
    kc_omissions omissions;
    struct kc_dataset *cells; /* if the samples are pools; their one annotation is their pool */
    const char *format;       /* "text", "gct", "h5ad" and so on */
    char choice[256];         /* which values `seeks_counts` took, if there were several */
    size_t max_memory;        /* as it was read with */
    int32_t repeated_genes, repeated_samples; /* in the file: those with an earlier one's name */
} kc_dataset;

/* The path "-" means stdin. `join` may be NULL; its table helps to tell which columns or rows are
 * samples, and adds to the annotations. Logs what it found. On failure `dataset` is left empty. */
kc_status kc_dataset_read(kc_dataset *dataset, const char *path, const kc_read_options *options,
                          const kc_join_options *join, kc_error *error) KC_MUST_USE;
void kc_dataset_free(kc_dataset *dataset);

/* Frees the values, dense or sparse, and takes over these dense ones. */
void kc_dataset_replace_values(kc_dataset *dataset, float *values);

/* The same, for the matrix alone. */
kc_status kc_matrix_read(kc_matrix *matrix, const char *path, const kc_read_options *options,
                         kc_error *error) KC_MUST_USE;

/* A usage error if `output` is a file that reading `path` would open. */
kc_status kc_matrix_check_output(const char *output, const char *path, kc_error *error) KC_MUST_USE;

#endif
