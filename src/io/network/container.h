/* The network file's calls to HDF5, one thread at a time. Each returns false on failure, with errno
 * set if the system refused something and 0 otherwise. */
#ifndef KC_IO_NETWORK_CONTAINER_H
#define KC_IO_NETWORK_CONTAINER_H

#include "io/network/format.h"

/* HDF5's identifier of an open file; 0 for none. */
typedef int64_t kc_container;

bool kc_container_create(kc_container *file, const char *path, bool mixtures) KC_MUST_USE;
bool kc_container_open(kc_container *file, const char *path) KC_MUST_USE;

/* Closes the columns too. Harmless if nothing is open. */
bool kc_container_close(kc_container *file, kc_column *columns, int count);

/* Whether the file has HDF5's signature. */
bool kc_container_is_hdf5(const char *path);

bool kc_container_has_attribute(kc_container file, const char *group, const char *name);
bool kc_container_write_attribute(kc_container file, const kc_attribute *value) KC_MUST_USE;

/* The group, name and kind say what to read. */
bool kc_container_read_attribute(kc_container file, kc_attribute *value) KC_MUST_USE;

bool kc_container_create_column(kc_container file, kc_column *column) KC_MUST_USE;

/* Fails unless the dataset's type, chunks and filters are the format's. */
bool kc_container_open_column(kc_container file, int id, bool mixtures, int32_t samples,
                              kc_column *column) KC_MUST_USE;

/* Lengthens the column by a chunk that holds `rows` rows. */
bool kc_container_append_chunk(kc_column *column, int64_t rows, const uint8_t *packed,
                               size_t packed_bytes) KC_MUST_USE;

/* `packed` has room for KC_CHUNK_PACKED_BYTES. */
bool kc_container_read_chunk(const kc_column *column, int64_t chunk, uint8_t *packed,
                             size_t *packed_bytes) KC_MUST_USE;

#endif
