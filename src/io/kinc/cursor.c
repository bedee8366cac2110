#include "io/kinc/cursor.h"

#include "io/kinc/bytes.h"

#include <inttypes.h>

enum { BUFFER_BYTES = 256 << 10 };

static kc_kinc_key key_of(const uint8_t *record)
{
    return (kc_kinc_key){(int32_t)kc_kinc_get32(record), (int32_t)kc_kinc_get32(record + 4),
                         record[8]};
}

kc_status kc_kinc_cursor_fail(const kc_kinc_cursor *cursor, const char *fault, kc_error *error)
{
    return kc_fail(error,
                   "%s: damaged: record %" PRId64 " (genes %d and %d, cluster %d) %s; copy the "
                   "file again, or make it anew",
                   cursor->file->path, cursor->row + 1, cursor->key.x, cursor->key.y,
                   cursor->key.k + 1, fault);
}

static kc_status load(kc_kinc_cursor *cursor, kc_error *error)
{
    const kc_kinc_file *file = cursor->file;
    kc_kinc_key before = cursor->key;
    size_t record_bytes = kc_kinc_record_bytes(file->shape);
    cursor->payload = NULL;
    cursor->key = KC_KINC_KEY_END;
    if (cursor->row >= cursor->end)
        return KC_OK;
    if (cursor->used == cursor->buffer.length) {
        size_t count = KC_MIN(1 + BUFFER_BYTES / record_bytes, (size_t)(cursor->end - cursor->row));
        cursor->used = cursor->buffer.length = 0;
        KC_CHECK(kc_bytes_reserve(&cursor->buffer, count * record_bytes, error));
        KC_CHECK(kc_kinc_file_read(file, cursor->row, count, cursor->buffer.data, error));
        cursor->buffer.length = count * record_bytes;
    }
    const uint8_t *record = cursor->buffer.data + cursor->used;
    kc_kinc_key key = cursor->key = key_of(record);
    cursor->payload = record + KC_KINC_KEY_BYTES;
    cursor->used += record_bytes;
    if (key.y < 0 || key.y >= key.x || key.x >= file->shape.genes ||
        key.k >= file->shape.max_clusters)
        return kc_kinc_cursor_fail(cursor, "is out of range", error);
    bool same_pair = key.x == before.x && key.y == before.y;
    if (kc_kinc_key_compare(key, before) <= 0 || key.k != (same_pair ? before.k + 1 : 0))
        return kc_kinc_cursor_fail(cursor, "is out of order", error);
    return KC_OK;
}

kc_status kc_kinc_cursor_key_at(const kc_kinc_file *file, int64_t row, kc_kinc_key *key,
                                kc_error *error)
{
    *key = KC_KINC_KEY_END;
    if (row >= file->records)
        return KC_OK;
    uint8_t *record;
    KC_CHECK(KC_ALLOCATE(record, kc_kinc_record_bytes(file->shape), error));
    kc_status status = kc_kinc_file_read(file, row, 1, record, error);
    *key = key_of(record);
    free(record);
    return status;
}

/* The first row of this pair, or of the next one that is stored. */
static kc_status locate(const kc_kinc_file *file, kc_kinc_key pair, int64_t *row, kc_error *error)
{
    int64_t end = pair.x == INT32_MIN ? 0 : file->records;
    pair.k = 0;
    for (*row = pair.x == INT32_MAX ? end : 0; *row < end;) {
        int64_t middle = *row + (end - *row) / 2;
        kc_kinc_key key;
        KC_CHECK(kc_kinc_cursor_key_at(file, middle, &key, error));
        if (kc_kinc_key_compare(key, pair) < 0)
            *row = middle + 1;
        else
            end = middle;
    }
    return KC_OK;
}

kc_status kc_kinc_cursor_seek(kc_kinc_cursor *cursor, kc_kinc_key first, kc_kinc_key last,
                              kc_error *error)
{
    KC_CHECK(locate(cursor->file, first, &cursor->row, error));
    KC_CHECK(locate(cursor->file, last, &cursor->end, error));
    cursor->key = KC_KINC_KEY_START;
    cursor->used = cursor->buffer.length = 0;
    return load(cursor, error);
}

kc_status kc_kinc_cursor_advance(kc_kinc_cursor *cursor, kc_error *error)
{
    cursor->row++;
    return load(cursor, error);
}
