/* Writes a matrix so that it reads back exactly. Equal matrices give equal bytes. */
#ifndef KC_IO_MATRIX_WRITE_H
#define KC_IO_MATRIX_WRITE_H

#include "core/output.h"
#include "io/matrix/read.h"

/* Tab-separated text whose header starts with "gene". `threads` may be 0 for every core. */
kc_status kc_matrix_write_text(const kc_matrix *matrix, bool gzip, int threads, kc_output *output,
                               kc_error *error) KC_MUST_USE;

/* AnnData in the layout of its version 0.8, with a dense X. The output must be a regular file. */
kc_status kc_dataset_write_anndata(const kc_dataset *dataset, kc_output *output,
                                   kc_error *error) KC_MUST_USE;

/* A tab-separated table whose header starts with "sample". */
kc_status kc_dataset_write_annotations(const kc_dataset *dataset, bool gzip, kc_output *output,
                                       kc_error *error) KC_MUST_USE;

/* A tab-separated table of what was left out: kind, name and reason. */
kc_status kc_dataset_write_omissions(const kc_dataset *dataset, bool gzip, kc_output *output,
                                     kc_error *error) KC_MUST_USE;

#endif
