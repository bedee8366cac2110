/* The inside of a network reader: the open file, and checked access to its columns. */
#ifndef KC_IO_NETWORK_ACCESS_H
#define KC_IO_NETWORK_ACCESS_H

#include "io/network/container.h"
#include "io/network/reader.h"

/* Shared by a reader and its clones, and only read once it is open. */
typedef struct {
    char *path;
    kc_network_info info;
    kc_container container;
    int64_t most_batch_rows; /* or 0 */
    int column_count;
    kc_column *columns;
    int32_t *genes_by_name;
    int64_t *source_offsets, *target_offsets, *label_offsets;
} kc_network_file;

/* The chunk of a column that was read last. */
typedef struct {
    uint8_t *data;
    int64_t begin, end; /* its rows */
} kc_column_cache;

struct kc_network_reader {
    kc_network_file *file;
    bool is_clone;
    kc_chunk_codec codec;
    uint8_t *packed;
    kc_column_cache *caches;
    int64_t counted_row, labels_before; /* the rows of labels that belong to edges above that row */
};

/* Makes the column's cache hold this row. */
kc_status kc_access_load(kc_network_reader *reader, int id, int64_t row,
                         kc_error *error) KC_MUST_USE;

/* Where a loaded row is. */
static inline const void *kc_access_at(const kc_network_reader *reader, int id, int64_t row)
{
    const kc_column_cache *cache = &reader->caches[id];
    return cache->data + (size_t)(row - cache->begin) * reader->file->columns[id].row_bytes;
}

/* Copies rows begin to end - 1, putting them `stride` bytes apart. */
kc_status kc_access_copy(kc_network_reader *reader, int id, int64_t begin, int64_t end, void *out,
                         size_t stride, kc_error *error) KC_MUST_USE;

/* The error for damage: what is wrong with which part, and the remedy. */
void kc_access_set_damaged(const kc_network_reader *reader, const char *part, const char *fault,
                           kc_error *error);
#define kc_access_damaged(reader, part, fault, error)                                              \
    (kc_access_set_damaged(reader, part, fault, error), KC_FAILED)

/* The gene whose range in `offsets` holds this row. */
int32_t kc_access_owner(const int64_t *offsets, int32_t genes, int64_t row);

#endif
