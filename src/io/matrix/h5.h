/* Reading other programs' HDF5 files. Nothing here follows a link or a dataset into another file.
 */
#ifndef KC_IO_MATRIX_H5_H
#define KC_IO_MATRIX_H5_H

#include "io/matrix/reading.h"

#include <hdf5.h>

static inline void kc_h5_release(const hid_t *identifier)
{
    if (*identifier > 0)
        H5Idec_ref(*identifier);
}

/* Declares an identifier that is released at the end of its block. A negative one is a failure,
 * which every later call passes on. */
#define KC_H5_ID __attribute__((cleanup(kc_h5_release))) hid_t

/* A group or dataset; negative if there is none. */
hid_t kc_h5_open(hid_t parent, const char *path);
bool kc_h5_has(hid_t parent, const char *path);
bool kc_h5_is_group(hid_t object);

/* Whether a dataset has this rank. */
bool kc_h5_shape(hid_t dataset, int rank, int64_t *shape);

/* Appends the names in a group, or those of a compound dataset's members. */
kc_status kc_h5_list(hid_t object, kc_names *names, kc_error *error) KC_MUST_USE;

/* The error for an object that cannot be read, with the cause where that can be told. */
kc_status kc_h5_fail(hid_t object, const char *what, kc_error *error) KC_MUST_USE;

/* Reads items `first` on of a one-dimensional dataset. */
bool kc_h5_read_range(hid_t dataset, hid_t type, int64_t first, int64_t count, void *items);

/* Whether a dataset, or this member of it if not NULL, is a list of strings or numbers. */
bool kc_h5_is_list(hid_t dataset, const char *member);

/* Appends such a list as text. A NaN becomes empty. */
kc_status kc_h5_read_texts(hid_t dataset, const char *member, kc_names *texts,
                           kc_error *error) KC_MUST_USE;

/* Appends the strings or numbers of an attribute; none if it is absent. */
kc_status kc_h5_read_attribute(hid_t object, const char *name, kc_names *texts,
                               kc_error *error) KC_MUST_USE;

/* Allocate and fill the values of a matrix that has its names. `by_sample` says that the
 * dataset's rows, or the group's compressed axis, are samples. */
kc_status kc_h5_read_dense(hid_t dataset, bool by_sample, kc_reading *reading,
                           kc_error *error) KC_MUST_USE;
kc_status kc_h5_read_sparse(hid_t group, bool by_sample, kc_reading *reading,
                            kc_error *error) KC_MUST_USE;

typedef struct {
    int64_t count, zeros, whole; /* the last are above 0 */
    double least, most;          /* of them and 0 */
} kc_h5_first_values;

/* Looks at the first million values of a dense dataset or a sparse group; none if it is neither. */
kc_status kc_h5_probe(hid_t values, kc_h5_first_values *found, kc_error *error) KC_MUST_USE;

/* Notes the layers in `layers` (a group, or negative), or fails if `asked` is not among them. */
kc_status kc_h5_check_layer(kc_reading *reading, const char *asked, hid_t layers, bool has_raw,
                            kc_error *error) KC_MUST_USE;

kc_status kc_anndata_read(kc_reading *reading, hid_t file, kc_error *error) KC_MUST_USE;
kc_status kc_loom_read(kc_reading *reading, hid_t file, kc_error *error) KC_MUST_USE;
kc_status kc_tenx_read(kc_reading *reading, hid_t file, kc_error *error) KC_MUST_USE;

#endif
