/* The files of one network of KINC's, read together and joined on their keys. */
#ifndef KC_IO_KINC_SET_H
#define KC_IO_KINC_SET_H

#include "io/kinc/cursor.h"
#include "io/kinc/tests.h"
#include "kernels/spec.h"

/* Any may be NULL, but not both the .ccm and the .cmx. */
typedef struct {
    const char *emx, *ccm, *cmx, *csm;
} kc_kinc_paths;

/* Whole pairs. An edge's `cluster` and `clusters` count only the clusters that are stored. */
typedef struct {
    size_t count;
    kc_edge *edges;
    char *codes;     /* with a .ccm: a sample string for each edge */
    double *results; /* with a .csm: a p-value and an r-squared for each edge and test */
} kc_kinc_batch;

/* A zeroed one may be closed. It must not move while it is open. */
typedef struct {
    kc_kinc_file emx, ccm, cmx, csm; /* one that was not given has no stream */
    kc_matrix matrix;                /* with an .emx */
    const kc_names *genes;           /* the .emx's, if the others have only numbers */
    int32_t samples;                 /* with a .ccm */
    kc_kinc_tests tests;
    kc_kinc_batch batch;
    size_t batch_edges;
    kc_kinc_cursor in_ccm, in_cmx, in_csm;
    int64_t untested; /* edges so far that the .csm lacks, and whose results are NaN */
} kc_kinc_set;

/* Refuses files that do not belong together. Close the set also after a failure. */
kc_status kc_kinc_set_open(kc_kinc_set *set, kc_kinc_paths paths, kc_error *error) KC_MUST_USE;

/* Starts again, at share `part` of `parts` nearly equal runs of pairs. */
kc_status kc_kinc_set_rewind(kc_kinc_set *set, int32_t part, int32_t parts,
                             kc_error *error) KC_MUST_USE;

/* Replaces `set->batch` with the next one, which is empty at the end. */
kc_status kc_kinc_set_next(kc_kinc_set *set, kc_error *error) KC_MUST_USE;

void kc_kinc_set_warn_of_untested(const kc_kinc_set *set);

/* Records every open file as an input. */
kc_status kc_kinc_set_add_inputs(const kc_kinc_set *set, json_t *origin,
                                 kc_error *error) KC_MUST_USE;

static inline char *kc_kinc_set_codes(const kc_kinc_set *set, size_t edge)
{
    return set->batch.codes + edge * (size_t)set->samples;
}

static inline double *kc_kinc_set_results(const kc_kinc_set *set, size_t edge)
{
    return set->batch.results + edge * 2 * (size_t)set->csm.shape.tests;
}

void kc_kinc_set_close(kc_kinc_set *set);

#endif
