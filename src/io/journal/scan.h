/* Reads journals and parts. Safe on any file; errors do not name it. */
#ifndef KC_IO_JOURNAL_SCAN_H
#define KC_IO_JOURNAL_SCAN_H

#include "io/journal/record.h"

/* Where a record of edges or data lies. */
typedef struct {
    kc_pair_range range;
    int64_t offset;
    uint64_t author;
    int64_t edges;
    kc_borderline_counts borderline;
} kc_entry;

static inline kc_entry kc_scan_entry(const kc_journal_record *record, int64_t offset)
{
    return (kc_entry){record->range, offset, record->author, record->edges, record->borderline};
}

/* A zeroed one is empty. Release `entries` with free(). */
typedef struct {
    kc_entry *entries; /* those not revoked, in order of pairs; no two overlap */
    size_t count, capacity;
    int64_t work_end;      /* where the last good record of edges or revocation ends */
    int64_t matrix_offset; /* 0: none */
    bool is_whole;         /* the file ends with a good end record */
} kc_contents;

kc_status kc_scan_job(int file, kc_run_job *job, kc_error *error) KC_MUST_USE;

/* Replaces `contents` with the records that come before the first bad one. */
kc_status kc_scan_records(int file, const kc_run_job *job, kc_contents *contents,
                          kc_error *error) KC_MUST_USE;

/* Replaces `edges` with those of the record at `offset`. `scratch` is kept between calls. */
kc_status kc_scan_edges(int file, const kc_run_job *job, int64_t offset, kc_bytes *scratch,
                        kc_edges *edges, kc_error *error) KC_MUST_USE;

/* Replaces `data` with that of the record at `offset`. */
kc_status kc_scan_data(int file, const kc_run_job *job, int64_t offset, kc_bytes *data,
                       kc_error *error) KC_MUST_USE;

kc_status kc_scan_matrix(int file, const kc_run_job *job, int64_t offset, kc_matrix *matrix,
                         kc_error *error) KC_MUST_USE;

#endif
