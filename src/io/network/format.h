/* The datasets of a network file, kincc-network(5), and the digest of their content. */
#ifndef KC_IO_NETWORK_FORMAT_H
#define KC_IO_NETWORK_FORMAT_H

#include "io/network/chunk.h"
#include "io/network/info.h"

enum { KC_BLOCK_ROWS = 16384 }; /* in a chunk of numbers */

/* In the digest's order. */
typedef enum {
    KC_COLUMN_GENES,
    KC_COLUMN_SAMPLES,
    KC_COLUMN_HISTORY,
    KC_COLUMN_EXTRA_NAMES,
    KC_COLUMN_MATRIX,
    KC_COLUMN_SOURCE,
    KC_COLUMN_TARGET,
    KC_COLUMN_CLUSTER,
    KC_COLUMN_SIZE,
    KC_COLUMN_R,
    KC_COLUMN_CLUSTERS,
    KC_COLUMN_MARGIN,
    KC_COLUMN_MEMBERS,
    KC_COLUMN_OUTLIERS,
    KC_COLUMN_SOURCE_OFFSETS,
    KC_COLUMN_TARGET_OFFSETS,
    KC_COLUMN_LABEL_OFFSETS,
    KC_COLUMN_SOURCE_STEPS,
    KC_COLUMN_EXTRA, /* the first of any number */
} kc_column_id;

enum { KC_TEXT_COLUMNS = KC_COLUMN_MATRIX }; /* the first ones */

typedef enum { KC_ITEM_TEXT, KC_ITEM_INTEGER, KC_ITEM_REAL, KC_ITEM_BITS } kc_item_kind;

typedef struct {
    uint8_t bytes[16];
} kc_hash;

/* One dataset. Its rows are stored in chunks of a fixed number. */
typedef struct {
    char path[32];
    bool present, in_digest;
    kc_item_kind kind;
    size_t item_bytes;
    size_t width; /* items in a row; 0 for one dimension */
    size_t row_bytes;
    int64_t chunk_rows, rows;
    kc_chunk_shape chunk;
    int64_t dataset; /* HDF5's identifier; 0 until it is opened */
    kc_hash hash;    /* of the chunks so far */
} kc_column;

/* `text_bytes` is the length of a text column's items, at most KC_CHUNK_BYTES. */
kc_column kc_format_column(int id, bool mixtures, int32_t samples, size_t text_bytes);

static inline int64_t kc_format_chunks(const kc_column *column)
{
    return KC_DIVIDE_UP(column->rows, column->chunk_rows);
}

kc_hash kc_format_hash(const void *data, size_t length);

/* Adds the hash of the column's next chunk, taken without the padding. */
void kc_format_chain(kc_hash *chain, kc_hash next);

/* Of the description in `info`, and of columns whose hashes are complete. */
void kc_format_digest(const kc_network_info *info, const kc_column *columns, int count,
                      char digest[33]);

/* An attribute, with its value in the field that fits its kind. */
typedef struct {
    const char *group;
    char name[24];
    kc_item_kind kind;
    char text[40];
    int64_t integer;
    double real;
} kc_attribute;

/* The attributes that fill a kc_network_info: the spec's version, the origin, the options and the
 * selection. A group's title is its path. */
extern const kc_option_group kc_format_description[];

/* False for one that the first format lacks, while it has its default. */
bool kc_format_has_attribute(const kc_network_info *info, const kc_option_group *group,
                             const kc_option *option);

kc_attribute kc_format_get_attribute(const kc_network_info *info, const kc_option_group *group,
                                     const kc_option *option);

/* False if the value is not one that the field can have. */
bool kc_format_set_attribute(void *field, const kc_option *option, const kc_attribute *value);

#endif
