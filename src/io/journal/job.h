/* The start of a journal or a part, kincc-journal(5): which work its records belong to. */
#ifndef KC_IO_JOURNAL_JOB_H
#define KC_IO_JOURNAL_JOB_H

#include "core/model/matrix.h"
#include "core/model/pair_set.h"
#include "core/model/params.h"
#include "core/select/selection.h"

/* A file states the lowest version that describes it. */
enum { KC_JOURNAL_VERSION = 2, KC_MAX_PARTS = 1000000 };

/* Stored as it is. */
typedef struct {
    char magic[8];
    uint32_t format_version, spec_version;
    uint64_t matrix_digest[2];
    int32_t genes, samples;
    int32_t clusmethod, corrmethod, gmm_model, crit, minsamp, minclus, maxclus;
    uint8_t preout;
    uint8_t pair_set; /* a kc_pair_set_kind, whose numbers the records' ranges are */
    uint8_t rank_by, sign;
    uint16_t postout, gmm_search;
    int32_t top_k;
    int64_t top_n;
    double minexpr, maxexpr, mincorr, maxcorr;
    int32_t part, parts; /* both 0 for a whole run */
    uint64_t checksum;   /* of all the above; it seeds the records' checksums */
} kc_run_job;

kc_run_job kc_run_job_describe(const kc_matrix *matrix, const kc_params *params,
                               kc_selection selection, int32_t part, int32_t parts);

/* Makes it the job of other work than a network, which also depends on these bytes. */
void kc_run_job_vary(kc_run_job *job, const void *data, size_t length);

/* Takes a job from the first bytes of a file. */
kc_status kc_run_job_parse(kc_run_job *job, const void *data, size_t length,
                           kc_error *error) KC_MUST_USE;

kc_params kc_run_job_params(const kc_run_job *job);
kc_selection kc_run_job_selection(const kc_run_job *job);

/* NULL if both are parts of one run; otherwise what differs, as in "made from another matrix". */
const char *kc_run_job_difference(const kc_run_job *job, const kc_run_job *other);

/* The payload of a matrix record: these runs of bytes, one after another. */
enum { KC_MATRIX_PIECES = 3 };
typedef struct {
    const void *data;
    size_t length;
} kc_piece;
void kc_run_job_matrix_pieces(const kc_matrix *matrix, kc_piece pieces[KC_MATRIX_PIECES]);

/* Takes over `payload`, also on failure. Fails unless it is the job's matrix. */
kc_status kc_run_job_parse_matrix(const kc_run_job *job, kc_bytes *payload, kc_matrix *matrix,
                                  kc_error *error) KC_MUST_USE;

#endif
