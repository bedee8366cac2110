#include "io/journal/scan.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { BLOCK_BYTES = 256 << 10 };

static kc_status unreadable(kc_error *error)
{
    return kc_fail(error, "it cannot be read: %s", strerror(errno));
}

/* `*got` falls short only at the end of the file. */
static kc_status read_at(int file, int64_t offset, void *data, size_t length, size_t *got,
                         kc_error *error)
{
    for (*got = 0; *got < length;) {
        ssize_t more = pread(file, (char *)data + *got, length - *got, offset + (int64_t)*got);
        if (more == 0)
            break;
        if (more < 0 && errno != EINTR)
            return unreadable(error);
        *got += (size_t)KC_MAX(more, 0);
    }
    return KC_OK;
}

kc_status kc_scan_job(int file, kc_run_job *job, kc_error *error)
{
    char start[sizeof *job];
    size_t got;
    KC_CHECK(read_at(file, 0, start, sizeof start, &got, error));
    return kc_run_job_parse(job, start, got, error);
}

/* A head is good if it is sound and its payload lies within the file. */
static kc_status read_head(int file, const kc_run_job *job, int64_t offset, int64_t file_bytes,
                           kc_journal_record *record, bool *good, kc_error *error)
{
    size_t got;
    KC_CHECK(read_at(file, offset, record, sizeof *record, &got, error));
    int64_t room = file_bytes - offset - (int64_t)sizeof *record;
    *good = got == sizeof *record && room >= 0 && kc_journal_record_is_sound(record, job) &&
            record->payload_bytes <= (uint64_t)room;
    return KC_OK;
}

typedef struct {
    int file;
    XXH3_state_t *state;
    uint8_t *block;
} payload_checker;

static kc_status check_payload(const payload_checker *checker, int64_t offset,
                               const kc_journal_record *record, bool *good, kc_error *error)
{
    XXH3_64bits_reset(checker->state);
    for (uint64_t done = 0; done < record->payload_bytes; done += BLOCK_BYTES) {
        size_t got, wanted = KC_MIN(record->payload_bytes - done, BLOCK_BYTES);
        KC_CHECK(
            read_at(checker->file, offset + (int64_t)done, checker->block, wanted, &got, error));
        XXH3_64bits_update(checker->state, checker->block, got);
    }
    *good = XXH3_64bits_digest(checker->state) == record->payload_checksum;
    return KC_OK;
}

static void revoke_author(kc_contents *contents, uint64_t author)
{
    size_t kept = 0;
    for (size_t i = 0; i < contents->count; i++)
        if (contents->entries[i].author != author)
            contents->entries[kept++] = contents->entries[i];
    contents->count = kept;
}

static kc_status note_record(kc_contents *contents, const kc_journal_record *record, int64_t offset,
                             int64_t file_bytes, kc_error *error)
{
    int64_t bytes = (int64_t)(sizeof *record + record->payload_bytes);
    if (record->kind == KC_RECORD_MATRIX) {
        contents->matrix_offset = offset;
    } else if (record->kind == KC_RECORD_END) {
        contents->is_whole = offset + bytes == file_bytes;
    } else if (record->kind == KC_RECORD_REVOKE) {
        revoke_author(contents, record->author);
        contents->work_end = offset + bytes;
    } else {
        KC_CHECK(kc_memory_reserve(&contents->entries, &contents->capacity, contents->count + 1,
                                   sizeof *contents->entries, error));
        contents->entries[contents->count++] = kc_scan_entry(record, offset);
        contents->work_end = offset + bytes;
    }
    return KC_OK;
}

static int compare_entries(const void *left, const void *right)
{
    const kc_entry *a = left, *b = right;
    if (a->range.begin != b->range.begin)
        return a->range.begin < b->range.begin ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* One run writes no overlaps, but two can, on a file system without locks. */
static void order_entries(kc_contents *contents)
{
    if (contents->count == 0)
        return;
    qsort(contents->entries, contents->count, sizeof *contents->entries, compare_entries);
    size_t kept = 1;
    for (size_t i = 1; i < contents->count; i++)
        if (contents->entries[i].range.begin >= contents->entries[kept - 1].range.end)
            contents->entries[kept++] = contents->entries[i];
    contents->count = kept;
}

kc_status kc_scan_records(int file, const kc_run_job *job, kc_contents *contents, kc_error *error)
{
    kc_status status;
    struct stat facts;
    payload_checker checker = {file, XXH3_createState(), malloc(BLOCK_BYTES)};
    *contents = (kc_contents){
        .entries = contents->entries, .capacity = contents->capacity, .work_end = sizeof *job};
    KC_TRY(checker.state && checker.block ? KC_OK : kc_fail(error, "out of memory"));
    KC_TRY(fstat(file, &facts) == 0 ? KC_OK : unreadable(error));
    for (int64_t offset = sizeof *job;;) {
        kc_journal_record record;
        bool good;
        KC_TRY(read_head(file, job, offset, facts.st_size, &record, &good, error));
        if (good)
            KC_TRY(check_payload(&checker, offset + (int64_t)sizeof record, &record, &good, error));
        if (!good)
            break;
        KC_TRY(note_record(contents, &record, offset, facts.st_size, error));
        offset += (int64_t)(sizeof record + record.payload_bytes);
    }
    order_entries(contents);
cleanup:
    XXH3_freeState(checker.state);
    free(checker.block);
    return status;
}

static kc_status read_record(int file, const kc_run_job *job, int64_t offset, uint64_t kind,
                             kc_journal_record *record, kc_bytes *payload, kc_error *error)
{
    struct stat facts;
    bool good;
    if (fstat(file, &facts) != 0)
        return unreadable(error);
    KC_CHECK(read_head(file, job, offset, facts.st_size, record, &good, error));
    payload->length = 0;
    if (good && record->kind == kind) {
        KC_CHECK(kc_bytes_reserve(payload, record->payload_bytes, error));
        KC_CHECK(read_at(file, offset + (int64_t)sizeof *record, payload->data,
                         record->payload_bytes, &payload->length, error));
        if (payload->length == record->payload_bytes &&
            XXH3_64bits(payload->data, payload->length) == record->payload_checksum)
            return KC_OK;
    }
    return kc_fail(error, "the record at byte %" PRId64 " is damaged", offset);
}

kc_status kc_scan_edges(int file, const kc_run_job *job, int64_t offset, kc_bytes *scratch,
                        kc_edges *edges, kc_error *error)
{
    kc_journal_record record;
    KC_CHECK(read_record(file, job, offset, KC_RECORD_EDGES, &record, scratch, error));
    return kc_journal_record_decode(&record, job, scratch->data, edges, error);
}

kc_status kc_scan_data(int file, const kc_run_job *job, int64_t offset, kc_bytes *data,
                       kc_error *error)
{
    return read_record(file, job, offset, KC_RECORD_DATA, &(kc_journal_record){0}, data, error);
}

kc_status kc_scan_matrix(int file, const kc_run_job *job, int64_t offset, kc_matrix *matrix,
                         kc_error *error)
{
    kc_journal_record record;
    kc_bytes payload = {0};
    kc_status status = read_record(file, job, offset, KC_RECORD_MATRIX, &record, &payload, error);
    if (status == KC_OK)
        status = kc_run_job_parse_matrix(job, &payload, matrix, error);
    kc_bytes_free(&payload);
    return status;
}
