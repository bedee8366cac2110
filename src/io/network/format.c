#include "io/network/format.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

enum { WIDE_CHUNK_BYTES = 64 << 10 }; /* what a chunk of text, matrix rows or bitmaps aims for */

const char *const kc_network_origin_names[] = {"computed", "imported", NULL};

static const struct {
    const char *path;
    kc_item_kind kind;
    size_t item_bytes;
    bool needs_mixtures, is_index;
} layouts[] = {
    [KC_COLUMN_GENES] = {"/genes", KC_ITEM_TEXT, 0, false, false},
    [KC_COLUMN_SAMPLES] = {"/samples", KC_ITEM_TEXT, 0, false, false},
    [KC_COLUMN_HISTORY] = {"/history", KC_ITEM_TEXT, 0, false, false},
    [KC_COLUMN_EXTRA_NAMES] = {"/extra/names", KC_ITEM_TEXT, 0, false, false},
    [KC_COLUMN_MATRIX] = {"/matrix", KC_ITEM_REAL, 4, false, false},
    [KC_COLUMN_SOURCE] = {"/edges/source", KC_ITEM_INTEGER, 4, false, false},
    [KC_COLUMN_TARGET] = {"/edges/target", KC_ITEM_INTEGER, 4, false, false},
    [KC_COLUMN_CLUSTER] = {"/edges/cluster", KC_ITEM_INTEGER, 1, false, false},
    [KC_COLUMN_SIZE] = {"/edges/size", KC_ITEM_INTEGER, 2, false, false},
    [KC_COLUMN_R] = {"/edges/r", KC_ITEM_REAL, 4, false, false},
    [KC_COLUMN_CLUSTERS] = {"/edges/clusters", KC_ITEM_INTEGER, 1, true, false},
    [KC_COLUMN_MARGIN] = {"/edges/margin", KC_ITEM_REAL, 4, true, false},
    [KC_COLUMN_MEMBERS] = {"/labels/members", KC_ITEM_BITS, 1, true, false},
    [KC_COLUMN_OUTLIERS] = {"/labels/outliers", KC_ITEM_BITS, 1, true, false},
    [KC_COLUMN_SOURCE_OFFSETS] = {"/index/source_offsets", KC_ITEM_INTEGER, 8, false, true},
    [KC_COLUMN_TARGET_OFFSETS] = {"/index/target_offsets", KC_ITEM_INTEGER, 8, false, true},
    [KC_COLUMN_LABEL_OFFSETS] = {"/index/label_offsets", KC_ITEM_INTEGER, 8, true, true},
    [KC_COLUMN_SOURCE_STEPS] = {"/index/source_steps", KC_ITEM_INTEGER, 4, false, true},
    [KC_COLUMN_EXTRA] = {"/extra/", KC_ITEM_REAL, 8, false, false},
};

kc_column kc_format_column(int id, bool mixtures, int32_t samples, size_t text_bytes)
{
    int layout = KC_MIN(id, KC_COLUMN_EXTRA);
    kc_column column = {.present = mixtures || !layouts[layout].needs_mixtures,
                        .kind = layouts[layout].kind};
    bool is_text = column.kind == KC_ITEM_TEXT;
    column.in_digest = column.present && !layouts[layout].is_index;
    column.item_bytes = is_text ? text_bytes : layouts[layout].item_bytes;
    if (id < KC_COLUMN_EXTRA)
        snprintf(column.path, sizeof column.path, "%s", layouts[id].path);
    else
        snprintf(column.path, sizeof column.path, "%s%d", layouts[layout].path, id - layout);
    if (id == KC_COLUMN_MATRIX)
        column.width = (size_t)samples;
    else if (column.kind == KC_ITEM_BITS)
        column.width = KC_DIVIDE_UP((size_t)samples, 8);
    column.row_bytes = KC_MAX(column.item_bytes * KC_MAX(column.width, 1), 1);
    column.chunk_rows = is_text || column.width
                            ? (int64_t)KC_MAX(WIDE_CHUNK_BYTES / column.row_bytes, 1)
                            : KC_BLOCK_ROWS;
    column.chunk = (kc_chunk_shape){.bytes = (size_t)column.chunk_rows * column.row_bytes,
                                    .shuffle = is_text ? 1 : column.item_bytes,
                                    .is_real = column.kind == KC_ITEM_REAL};
    return column;
}

typedef enum { FIELD_INT32, FIELD_INT64, FIELD_BOOL, FIELD_REAL, FIELD_CHOICE } field_type;

#define AT(field) offsetof(kc_network_info, field)

static const struct {
    const char *group, *name;
    field_type type;
    size_t offset;
    const char *const *choices;
} fields[KC_DESCRIPTION_ATTRIBUTES] = {
    {"/", "spec_version", FIELD_INT32, AT(spec_version), NULL},
    {"/", "origin", FIELD_CHOICE, AT(origin), kc_network_origin_names},
    {"/options", "clusmethod", FIELD_CHOICE, AT(params.clusmethod), kc_clusmethod_names},
    {"/options", "corrmethod", FIELD_CHOICE, AT(params.corrmethod), kc_corrmethod_names},
    {"/options", "gmm_model", FIELD_CHOICE, AT(params.gmm_model), kc_gmm_model_names},
    {"/options", "crit", FIELD_CHOICE, AT(params.crit), kc_crit_names},
    {"/options", "minsamp", FIELD_INT32, AT(params.minsamp), NULL},
    {"/options", "minclus", FIELD_INT32, AT(params.minclus), NULL},
    {"/options", "maxclus", FIELD_INT32, AT(params.maxclus), NULL},
    {"/options", "preout", FIELD_BOOL, AT(params.preout), NULL},
    {"/options", "postout", FIELD_BOOL, AT(params.postout), NULL},
    {"/options", "minexpr", FIELD_REAL, AT(params.minexpr), NULL},
    {"/options", "maxexpr", FIELD_REAL, AT(params.maxexpr), NULL},
    {"/options", "mincorr", FIELD_REAL, AT(params.mincorr), NULL},
    {"/options", "maxcorr", FIELD_REAL, AT(params.maxcorr), NULL},
    {"/options", "top_n", FIELD_INT64, AT(selection.top_n), NULL},
    {"/options", "top_k", FIELD_INT32, AT(selection.top_k), NULL},
};

kc_attribute kc_format_get_attribute(const kc_network_info *info, int number)
{
    const void *field = (const char *)info + fields[number].offset;
    kc_attribute value = {
        .group = fields[number].group, .name = fields[number].name, .kind = KC_ITEM_INTEGER};
    switch (fields[number].type) {
    case FIELD_INT32:
        value.integer = *(const int32_t *)field;
        break;
    case FIELD_INT64:
        value.integer = *(const int64_t *)field;
        break;
    case FIELD_BOOL:
        value.integer = *(const bool *)field;
        break;
    case FIELD_REAL:
        value.kind = KC_ITEM_REAL;
        value.real = *(const double *)field;
        break;
    case FIELD_CHOICE:
        value.kind = KC_ITEM_TEXT;
        snprintf(value.text, sizeof value.text, "%s",
                 fields[number].choices[*(const int32_t *)field]);
        break;
    }
    return value;
}

bool kc_format_set_attribute(kc_network_info *info, int number, const kc_attribute *value)
{
    void *field = (char *)info + fields[number].offset;
    switch (fields[number].type) {
    case FIELD_INT32:
        *(int32_t *)field = (int32_t)value->integer;
        return value->integer >= 0 && value->integer <= INT32_MAX;
    case FIELD_INT64:
        *(int64_t *)field = value->integer;
        return value->integer >= 0;
    case FIELD_BOOL:
        *(bool *)field = value->integer != 0;
        return value->integer == 0 || value->integer == 1;
    case FIELD_REAL:
        *(double *)field = value->real;
        return true;
    case FIELD_CHOICE:
        for (int32_t choice = 0; fields[number].choices[choice]; choice++)
            if (strcmp(value->text, fields[number].choices[choice]) == 0) {
                *(int32_t *)field = choice;
                return true;
            }
    }
    return false;
}

kc_hash kc_format_hash(const void *data, size_t length)
{
    XXH128_canonical_t canonical;
    kc_hash hash;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits(data, length));
    memcpy(hash.bytes, canonical.digest, sizeof hash.bytes);
    return hash;
}

void kc_format_chain(kc_hash *chain, kc_hash next)
{
    kc_hash both[] = {*chain, next};
    *chain = kc_format_hash(both, sizeof both);
}

static void chain_bytes(kc_hash *chain, const void *data, size_t length)
{
    kc_format_chain(chain, kc_format_hash(data, length));
}

void kc_format_digest(const kc_network_info *info, const kc_column *columns, int count,
                      char digest[33])
{
    kc_hash chain = {{0}};
    for (int number = 0; number < KC_DESCRIPTION_ATTRIBUTES; number++) {
        kc_attribute value = kc_format_get_attribute(info, number);
        if (value.kind == KC_ITEM_TEXT)
            chain_bytes(&chain, value.text, strlen(value.text));
        else if (value.kind == KC_ITEM_REAL)
            chain_bytes(&chain, &value.real, sizeof value.real);
        else
            chain_bytes(&chain, &value.integer, sizeof value.integer);
    }
    for (int id = 0; id < count; id++)
        if (columns[id].in_digest) {
            chain_bytes(&chain, &columns[id].rows, sizeof columns[id].rows);
            kc_format_chain(&chain, columns[id].hash);
        }
    for (size_t i = 0; i < sizeof chain.bytes; i++)
        snprintf(digest + 2 * i, 3, "%02x", chain.bytes[i]);
}
