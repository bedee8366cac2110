/* What is known about the samples of a matrix: named, typed columns with a cell for each sample. */
#ifndef KC_IO_ANNOTATIONS_ANNOTATIONS_H
#define KC_IO_ANNOTATIONS_ANNOTATIONS_H

#include "core/model/names.h"
#include "io/text/span.h"

enum {
    KC_MAX_ANNOTATIONS = 10000,
    KC_MAX_ANNOTATION_CELLS = 200000000,
    KC_ANNOTATION_MISSING = -1
};

/* The column that marks samples as cells, or pools of them, and so as not independent. It says how
 * many cells each has. */
#define KC_POOLED_CELLS "pooled_cells"

/* Every column has levels, so that batches numbered 1, 2, 3 can serve as categories. */
typedef struct {
    kc_names levels; /* the distinct texts, in order of number if numeric, else of bytes */
    int32_t *codes;  /* each sample's level, or KC_ANNOTATION_MISSING */
    double *numbers; /* each level's value; NULL unless all are numbers */
} kc_annotation;

/* A zeroed one is empty. Samples are in the order of their matrix. */
typedef struct {
    kc_names names; /* of the columns; unique */
    kc_annotation *columns;
    size_t capacity;
} kc_annotations;

/* A sample's text, or NULL if it is missing. */
static inline const char *kc_annotation_text(const kc_annotation *column, int32_t sample)
{
    int32_t code = column->codes[sample];
    return code == KC_ANNOTATION_MISSING ? NULL : kc_names_get(&column->levels, code);
}

/* Adds a column from one text for each sample, and frees `cells` in any case. A name that is
 * taken gets an ending. With `categorical`, numbers in it are only labels. */
kc_status kc_annotations_add(kc_annotations *annotations, kc_span name, kc_names *cells,
                             bool categorical, kc_error *error) KC_MUST_USE;

/* Moves the columns of `from` in, replacing those of the same name. */
kc_status kc_annotations_merge(kc_annotations *annotations, kc_annotations *from,
                               kc_error *error) KC_MUST_USE;

/* The column with this name, or a usage error that lists the columns. */
kc_status kc_annotations_find(const kc_annotations *annotations, const char *name,
                              const kc_annotation **column, kc_error *error) KC_MUST_USE;

/* Fails, naming them, if some samples have no value in it. */
kc_status kc_annotation_check_complete(const kc_annotation *column, const char *name,
                                       const kc_names *samples, kc_error *error) KC_MUST_USE;

/* Whether some sample has a value in the column KC_POOLED_CELLS. */
bool kc_annotations_mark_cells(const kc_annotations *annotations, int32_t samples);

/* Keeps the samples whose flag is set. Levels stay, also where no sample has them any more. */
void kc_annotations_keep(kc_annotations *annotations, const bool *keep, int32_t samples);

void kc_annotations_free(kc_annotations *annotations);

#endif
