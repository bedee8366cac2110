/* Lists of strings or numbers in an HDF5 file, as text. */
#include "io/matrix/h5.h"

#include "io/text/number.h"

#include <inttypes.h>
#include <math.h>

enum { BLOCK_BYTES = 4 << 20, MAX_STRING_BYTES = 64 << 10, MAX_LIST_BYTES = 1 << 30 };

typedef enum {
    ITEM_NONE,
    ITEM_POINTER,
    ITEM_FIXED,
    ITEM_INTEGER,
    ITEM_FLAG,
    ITEM_FLOAT,
    ITEM_DOUBLE
} item_kind;

static item_kind kind_of(hid_t stored)
{
    switch (H5Tget_class(stored)) {
    case H5T_STRING:
        if (H5Tis_variable_str(stored) > 0)
            return ITEM_POINTER;
        return H5Tget_size(stored) <= MAX_STRING_BYTES ? ITEM_FIXED : ITEM_NONE;
    case H5T_INTEGER:
        return H5Tget_size(stored) <= 8 ? ITEM_INTEGER : ITEM_NONE;
    case H5T_ENUM: /* h5py's booleans */
        return H5Tget_nmembers(stored) == 2 && H5Tget_size(stored) == 1 ? ITEM_FLAG : ITEM_NONE;
    case H5T_FLOAT:
        return H5Tget_size(stored) <= 4 ? ITEM_FLOAT : ITEM_DOUBLE;
    default:
        return ITEM_NONE;
    }
}

static hid_t memory_type(hid_t stored, item_kind kind)
{
    if (kind == ITEM_POINTER)
        return H5Tget_native_type(stored, H5T_DIR_DEFAULT);
    return H5Tcopy(kind == ITEM_INTEGER  ? H5T_NATIVE_INT64
                   : kind == ITEM_FLOAT  ? H5T_NATIVE_FLOAT
                   : kind == ITEM_DOUBLE ? H5T_NATIVE_DOUBLE
                                         : stored);
}

static kc_status append_item(item_kind kind, const void *item, size_t size, kc_names *texts,
                             kc_error *error)
{
    char number[KC_NUMBER_TEXT_BYTES];
    kc_span text = {number, 0};
    if (kind == ITEM_POINTER && *(char *const *)item)
        text = kc_span_of(*(char *const *)item);
    else if (kind == ITEM_FIXED)
        text = (kc_span){item, strnlen(item, size)};
    else if (kind == ITEM_FLAG)
        text = kc_span_of(*(const char *)item ? "True" : "False");
    else if (kind == ITEM_INTEGER)
        text.length = (size_t)sprintf(number, "%" PRId64, *(const int64_t *)item);
    else if (kind == ITEM_FLOAT && isfinite(*(const float *)item))
        text.length = kc_number_format(*(const float *)item, number);
    else if (kind == ITEM_DOUBLE && isfinite(*(const double *)item))
        text.length = kc_number_format_double(*(const double *)item, number);
    if (texts->text.length > MAX_LIST_BYTES)
        return kc_fail(error, "a list of names passes the limit of %d MiB", MAX_LIST_BYTES >> 20);
    return kc_names_add(texts, text.data, text.length, error);
}

/* Also frees the strings that HDF5 allocated. */
static kc_status append_items(item_kind kind, char *items, size_t size, int64_t count,
                              kc_names *texts, kc_error *error)
{
    kc_status status = KC_OK;
    for (char *item = items; item < items + size * (size_t)count; item += size) {
        if (status == KC_OK)
            status = append_item(kind, item, size, texts, error);
        if (kind == ITEM_POINTER)
            H5free_memory(*(char **)(void *)item);
    }
    return status;
}

static hid_t item_type(hid_t dataset, const char *member)
{
    if (!member)
        return H5Dget_type(dataset);
    KC_H5_ID whole = H5Dget_type(dataset);
    int index = H5Tget_class(whole) == H5T_COMPOUND ? H5Tget_member_index(whole, member) : -1;
    return index < 0 ? H5I_INVALID_HID : H5Tget_member_type(whole, (unsigned)index);
}

bool kc_h5_is_list(hid_t dataset, const char *member)
{
    int64_t count;
    KC_H5_ID stored = item_type(dataset, member);
    return kind_of(stored) != ITEM_NONE && kc_h5_shape(dataset, 1, &count);
}

kc_status kc_h5_read_texts(hid_t dataset, const char *member, kc_names *texts, kc_error *error)
{
    int64_t count;
    KC_H5_ID stored = item_type(dataset, member);
    item_kind kind = kind_of(stored);
    KC_H5_ID item = memory_type(stored, kind);
    size_t size = H5Tget_size(item);
    KC_H5_ID row = member ? H5Tcreate(H5T_COMPOUND, size) : H5I_INVALID_HID;
    if (kind == ITEM_NONE || size == 0 || !kc_h5_shape(dataset, 1, &count) ||
        (member && H5Tinsert(row, member, 0, item) < 0))
        return kc_h5_fail(dataset, "a list of names", error);
    if (count > KC_READ_MAX_GENES)
        return kc_fail(error, "a list of names passes the limit of %d genes or %d samples or cells",
                       KC_READ_MAX_GENES, KC_READ_MAX_SAMPLES);
    kc_status status = KC_OK;
    int64_t block = (int64_t)(BLOCK_BYTES / size);
    for (int64_t first = 0; status == KC_OK && first < count; first += block) {
        int64_t length = KC_MIN(block, count - first);
        char *items = kc_memory_zeroed((size_t)length, size, error);
        if (!items)
            return KC_FAILED;
        status = kc_h5_read_range(dataset, member ? row : item, first, length, items)
                     ? append_items(kind, items, size, length, texts, error)
                     : kc_h5_fail(dataset, "a list of names", error);
        free(items);
    }
    return status;
}

kc_status kc_h5_read_attribute(hid_t object, const char *name, kc_names *texts, kc_error *error)
{
    if (H5Aexists(object, name) <= 0)
        return KC_OK;
    KC_H5_ID attribute = H5Aopen(object, name, H5P_DEFAULT);
    KC_H5_ID stored = H5Aget_type(attribute);
    KC_H5_ID space = H5Aget_space(attribute);
    item_kind kind = kind_of(stored);
    KC_H5_ID item = memory_type(stored, kind);
    int64_t count = H5Sget_simple_extent_npoints(space);
    size_t size = H5Tget_size(item);
    if (count == 0)
        return KC_OK;
    if (kind == ITEM_NONE || size == 0 || count < 0 || count > (int64_t)(BLOCK_BYTES / size))
        return kc_h5_fail(object, name, error);
    char *items = kc_memory_zeroed((size_t)count, size, error);
    if (!items)
        return KC_FAILED;
    kc_status status = H5Aread(attribute, item, items) >= 0
                           ? append_items(kind, items, size, count, texts, error)
                           : kc_h5_fail(object, name, error);
    free(items);
    return status;
}
