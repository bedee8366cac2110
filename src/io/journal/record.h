/* The checksummed records that follow a job, kincc-journal(5). Workers encode them, and they pass
 * through messages and onto the disk unchanged. */
#ifndef KC_IO_JOURNAL_RECORD_H
#define KC_IO_JOURNAL_RECORD_H

#include "core/model/exact.h"
#include "core/model/pairs.h"
#include "io/journal/job.h"

enum {
    KC_RECORD_EDGES = 1, /* the final edges of a range of pairs */
    KC_RECORD_REVOKE,    /* the author's earlier records are void */
    KC_RECORD_MATRIX,    /* in part 0 */
    KC_RECORD_END,       /* the part is whole */
    KC_RECORD_DATA,      /* what a range gave, other than edges */
};

enum { KC_RECORD_MOST_LABEL_BYTES = 4 << 20 }; /* before compression */

/* Stored as it is, before the payload. */
typedef struct {
    uint64_t kind;
    uint64_t author; /* stands for a device, also across runs */
    kc_pair_range range;
    int64_t edges;
    kc_borderline_counts borderline;
    uint64_t payload_bytes, payload_checksum;
    uint64_t checksum; /* of all the above */
} kc_journal_record;

/* Fills in the payload's length and both checksums. */
kc_status kc_journal_record_seal(kc_journal_record *record, const kc_run_job *job,
                                 const kc_piece *payload, int pieces, kc_error *error) KC_MUST_USE;

/* Whether the head is undamaged and belongs to this job. */
bool kc_journal_record_is_sound(const kc_journal_record *record, const kc_run_job *job);

/* Whether the edges are in order, inside the range, and within the limits of every field. */
bool kc_journal_record_can_hold(const kc_run_job *job, kc_pair_range range, const kc_edges *edges);

/* Adds to `bytes` a whole record of edges, which kc_journal_record_can_hold has accepted and whose
 * labels are within the limit. The caller gives the author, the range and the borderline counts. */
kc_status kc_journal_record_encode(kc_journal_record record, const kc_run_job *job,
                                   const kc_edges *edges, kc_bytes *bytes,
                                   kc_error *error) KC_MUST_USE;

/* Adds a whole record of data. The caller gives the author, the range and the edges it sums up. */
kc_status kc_journal_record_wrap(kc_journal_record record, const kc_run_job *job, kc_piece data,
                                 kc_bytes *bytes, kc_error *error) KC_MUST_USE;

/* Replaces `edges` with those of a payload. Safe on any bytes. */
kc_status kc_journal_record_decode(const kc_journal_record *record, const kc_run_job *job,
                                   const uint8_t *payload, kc_edges *edges,
                                   kc_error *error) KC_MUST_USE;

#endif
