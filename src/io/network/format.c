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

static const kc_option provenance[] = {
    {"spec_version", KC_OPTION_INT, .offset = offsetof(kc_network_info, spec_version)},
    {"origin", KC_OPTION_CHOICE, offsetof(kc_network_info, origin),
     .choices = kc_network_origin_names},
    {0},
};

const kc_option_group kc_format_description[] = {
    {"/", provenance, .offset = 0},
    {"/options", kc_params_options, .offset = offsetof(kc_network_info, params)},
    {"/options", kc_joined_options, .offset = offsetof(kc_network_info, params)},
    {"/options", kc_selection_options, .offset = offsetof(kc_network_info, selection)},
    {0},
};

bool kc_format_has_attribute(const kc_network_info *info, const kc_option_group *group,
                             const kc_option *option)
{
    const void *field = kc_options_field(info, group, option);
    return !option->is_stored_if_set ||
           (option->kind == KC_OPTION_BOOL   ? *(const bool *)field
            : option->kind == KC_OPTION_REAL ? *(const double *)field != 0
                                             : *(const int32_t *)field != 0);
}

kc_attribute kc_format_get_attribute(const kc_network_info *info, const kc_option_group *group,
                                     const kc_option *option)
{
    const void *field = kc_options_field(info, group, option);
    kc_attribute value = {group->title, .kind = KC_ITEM_INTEGER};
    for (size_t i = 0; option->name[i]; i++)
        value.name[i] = (char)(option->name[i] == '-' ? '_' : option->name[i]);
    if (option->kind == KC_OPTION_CHOICE) {
        value.kind = KC_ITEM_TEXT;
        snprintf(value.text, sizeof value.text, "%s", option->choices[*(const int32_t *)field]);
    } else if (option->kind == KC_OPTION_REAL) {
        value.kind = KC_ITEM_REAL;
        value.real = *(const double *)field;
    } else {
        value.integer = option->kind == KC_OPTION_BOOL  ? *(const bool *)field
                        : option->kind == KC_OPTION_INT ? *(const int32_t *)field
                                                        : *(const int64_t *)field;
    }
    return value;
}

bool kc_format_set_attribute(void *field, const kc_option *option, const kc_attribute *value)
{
    switch (option->kind) {
    case KC_OPTION_INT:
        *(int32_t *)field = (int32_t)value->integer;
        return value->integer >= 0 && value->integer <= INT32_MAX;
    case KC_OPTION_LONG:
        *(int64_t *)field = value->integer;
        return value->integer >= 0;
    case KC_OPTION_BOOL:
        *(bool *)field = value->integer != 0;
        return value->integer == 0 || value->integer == 1;
    case KC_OPTION_REAL:
        *(double *)field = value->real;
        return true;
    default:
        for (int32_t choice = 0; option->choices[choice]; choice++)
            if (strcmp(value->text, option->choices[choice]) == 0) {
                *(int32_t *)field = choice;
                return true;
            }
        return false;
    }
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
    KC_FOR_OPTIONS (group, option, kc_format_description) {
        kc_attribute value = kc_format_get_attribute(info, group, option);
        if (!kc_format_has_attribute(info, group, option))
            continue;
        if (option->is_stored_if_set)
            chain_bytes(&chain, value.name, strlen(value.name));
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
