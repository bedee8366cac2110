#include "io/kinc/meta.h"

#include "io/kinc/bytes.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

enum { TAG_NULL, TAG_BOOLEAN, TAG_NUMBER, TAG_TEXT, TAG_BYTES, TAG_LIST, TAG_MAP };
enum { MARK_TEXT = 0x55, MARK_BYTES = 0xAA };
enum { MAX_DEPTH = 200 }; /* each ancestor of a file takes three levels */

static kc_status fail_short(const kc_kinc_source *source, kc_error *error)
{
    return kc_fail(error, "it ends early, at byte %" PRId64, source->size);
}

static kc_status fail_at(const kc_kinc_source *source, const char *what, kc_error *error)
{
    return kc_fail(error, "its metadata has %s near byte %" PRId64, what, source->offset);
}

kc_status kc_kinc_source_seek(kc_kinc_source *source, int64_t offset, kc_error *error)
{
    if (offset > source->size || fseeko(source->stream, offset, SEEK_SET) != 0)
        return fail_short(source, error);
    source->offset = offset;
    return KC_OK;
}

kc_status kc_kinc_source_read(kc_kinc_source *source, void *data, size_t length, kc_error *error)
{
    if (fread_unlocked(data, 1, length, source->stream) != length)
        return ferror(source->stream) ? kc_fail(error, "%s", strerror(errno))
                                      : fail_short(source, error);
    source->offset += (int64_t)length;
    return KC_OK;
}

/* Every item takes a byte at least, so a count beyond the file's end allocates nothing. */
static kc_status read_count(kc_kinc_source *source, size_t *count, kc_error *error)
{
    uint8_t bytes[4];
    KC_CHECK(kc_kinc_source_read(source, bytes, sizeof bytes, error));
    *count = kc_kinc_get32(bytes);
    return (int64_t)*count > source->size - source->offset ? fail_short(source, error) : KC_OK;
}

static kc_status read_mark(kc_kinc_source *source, uint8_t expected, kc_error *error)
{
    uint8_t mark;
    KC_CHECK(kc_kinc_source_read(source, &mark, 1, error));
    return mark == expected ? KC_OK : fail_at(source, "a broken string", error);
}

static kc_status read_bytes(kc_kinc_source *source, kc_error *error)
{
    size_t length;
    source->text.length = 0;
    KC_CHECK(read_mark(source, MARK_BYTES, error));
    KC_CHECK(read_count(source, &length, error));
    KC_CHECK(kc_bytes_reserve(&source->text, length + 1, error));
    source->text.data[length] = 0;
    source->text.length = length;
    return kc_kinc_source_read(source, source->text.data, length, error);
}

kc_status kc_kinc_meta_read_text(kc_kinc_source *source, kc_error *error)
{
    KC_CHECK(read_mark(source, MARK_TEXT, error));
    KC_CHECK(read_bytes(source, error));
    return memchr(source->text.data, 0, source->text.length)
               ? fail_at(source, "a zero byte in a string", error)
               : KC_OK;
}

static json_t *number_of(double value)
{
    return value == floor(value) && fabs(value) < 0x1p53 ? json_integer((json_int_t)value)
                                                         : kc_json_real(value);
}

static json_t *hexadecimal_of(const kc_bytes *bytes)
{
    char *digits = calloc(bytes->length + 1, 2);
    for (size_t i = 0; digits && i < bytes->length; i++)
        snprintf(digits + 2 * i, 3, "%02x", bytes->data[i]);
    json_t *text = json_string(digits);
    free(digits);
    return text;
}

static kc_status read_value(kc_kinc_source *source, int depth, json_t **value, kc_error *error);

/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_DEPTH */
static kc_status read_item(kc_kinc_source *source, int depth, json_t *parent, kc_error *error)
{
    kc_status status;
    json_t *key = NULL, *item = NULL;
    if (json_is_object(parent)) {
        KC_CHECK(kc_kinc_meta_read_text(source, error));
        if (!(key = json_string((const char *)source->text.data)))
            return fail_at(source, "a key that is not UTF-8", error);
    }
    KC_TRY(read_value(source, depth, &item, error));
    if (key ? json_object_set(parent, json_string_value(key), item)
            : json_array_append(parent, item))
        status = kc_fail(error, "out of memory");
cleanup:
    json_decref(key);
    json_decref(item);
    return status;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by MAX_DEPTH */
static kc_status read_value(kc_kinc_source *source, int depth, json_t **value, kc_error *error)
{
    uint8_t tag, bytes[8];
    size_t count = 0;
    *value = NULL;
    if (depth > MAX_DEPTH)
        return fail_at(source, "too many levels", error);
    KC_CHECK(kc_kinc_source_read(source, &tag, 1, error));
    switch (tag) {
    case TAG_NULL:
        *value = json_null();
        break;
    case TAG_BOOLEAN:
        KC_CHECK(kc_kinc_source_read(source, bytes, 1, error));
        *value = json_boolean(bytes[0]);
        break;
    case TAG_NUMBER:
        KC_CHECK(kc_kinc_source_read(source, bytes, sizeof bytes, error));
        *value = number_of(kc_kinc_get_double(bytes, source->little_floats));
        break;
    case TAG_TEXT:
        KC_CHECK(kc_kinc_meta_read_text(source, error));
        if (!(*value = json_string((const char *)source->text.data)))
            return fail_at(source, "text that is not UTF-8", error);
        break;
    case TAG_BYTES:
        KC_CHECK(read_bytes(source, error));
        *value = hexadecimal_of(&source->text);
        break;
    case TAG_LIST:
    case TAG_MAP:
        KC_CHECK(read_count(source, &count, error));
        *value = tag == TAG_LIST ? json_array() : json_object();
        break;
    default:
        return fail_at(source, "a value of no known kind", error);
    }
    if (!*value)
        return kc_fail(error, "out of memory");
    for (size_t i = 0; i < count; i++)
        KC_CHECK(read_item(source, depth + 1, *value, error));
    return KC_OK;
}

kc_status kc_kinc_meta_read(kc_kinc_source *source, json_t **value, kc_error *error)
{
    return read_value(source, 0, value, error);
}

static kc_status append_count(kc_bytes *out, uint8_t tag, size_t count, kc_error *error)
{
    uint8_t bytes[5] = {tag};
    kc_kinc_put32(bytes + 1, (uint32_t)count);
    return kc_bytes_append(out, bytes, sizeof bytes, error);
}

kc_status kc_kinc_meta_append_text(kc_bytes *out, const char *text, kc_error *error)
{
    KC_CHECK(kc_bytes_append(out, &(uint8_t){MARK_TEXT}, 1, error));
    KC_CHECK(append_count(out, MARK_BYTES, strlen(text), error));
    return kc_bytes_append(out, text, strlen(text), error);
}

static int compare_keys(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as what was read */
static kc_status append_map(kc_bytes *out, json_t *map, kc_error *error)
{
    kc_status status;
    const char **keys;
    size_t count = 0;
    KC_CHECK(KC_ALLOCATE(keys, json_object_size(map), error));
    for (void *at = json_object_iter(map); at; at = json_object_iter_next(map, at))
        keys[count++] = json_object_iter_key(at);
    qsort(keys, count, sizeof *keys, compare_keys);
    KC_TRY(append_count(out, TAG_MAP, count, error));
    for (size_t i = 0; i < count; i++) {
        KC_TRY(kc_kinc_meta_append_text(out, keys[i], error));
        KC_TRY(kc_kinc_meta_append(out, json_object_get(map, keys[i]), error));
    }
cleanup:
    free(keys);
    return status;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as what was read */
kc_status kc_kinc_meta_append(kc_bytes *out, json_t *value, kc_error *error)
{
    uint8_t bytes[9] = {TAG_NUMBER};
    if (!value)
        return kc_fail(error, "out of memory");
    switch (json_typeof(value)) {
    case JSON_OBJECT:
        return append_map(out, value, error);
    case JSON_ARRAY:
        KC_CHECK(append_count(out, TAG_LIST, json_array_size(value), error));
        for (size_t i = 0; i < json_array_size(value); i++)
            KC_CHECK(kc_kinc_meta_append(out, json_array_get(value, i), error));
        return KC_OK;
    case JSON_STRING:
        KC_CHECK(kc_bytes_append(out, &(uint8_t){TAG_TEXT}, 1, error));
        return kc_kinc_meta_append_text(out, json_string_value(value), error);
    case JSON_INTEGER:
    case JSON_REAL:
        kc_kinc_put_double(bytes + 1, json_number_value(value));
        return kc_bytes_append(out, bytes, sizeof bytes, error);
    case JSON_NULL:
        return kc_bytes_append(out, &(uint8_t){TAG_NULL}, 1, error);
    default:
        return kc_bytes_append(out, (uint8_t[]){TAG_BOOLEAN, json_is_true(value)}, 2, error);
    }
}

kc_status kc_kinc_meta_number_names(kc_names *names, int32_t count, kc_error *error)
{
    kc_names_free(names);
    for (int32_t i = 0; i < count; i++)
        KC_CHECK(kc_names_printf(names, error, "%d", i));
    return KC_OK;
}

bool kc_kinc_meta_names_are_numbers(const kc_names *names)
{
    for (int32_t i = 0; i < names->count; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        if (strcmp(name, kc_names_get(names, i)) != 0)
            return false;
    }
    return true;
}
