/* Checks a network file against its checksums, and against its own matrix and options. */
#ifndef KC_ANALYSIS_INSPECT_VERIFY_VERIFY_H
#define KC_ANALYSIS_INSPECT_VERIFY_VERIFY_H

#include "analysis/inspect/verify/findings.h"
#include "devices/device.h"
#include "io/network/reader.h"

#include <stdio.h>

typedef struct {
    bool full;
    int64_t pairs; /* to sample of each kind, stored and absent; 0: what takes a few seconds */
    int64_t seed;
    int32_t backend; /* kc_backend_kind */
    int32_t isa;     /* kc_isa */
    int32_t threads; /* 0: every core */
} kc_verify_options;

typedef struct {
    bool whole_file; /* every checksum was read, and the digest */
    bool damaged;
    kc_error damage;
    bool recomputed, every_pair;
    int64_t stored_pairs, absent_pairs; /* that were recomputed */
    kc_findings findings;
} kc_verify_result;

/* Damage and differences are results. A failure means that the check could not be made. */
kc_status kc_verify_run(kc_network_reader *reader, const char *path,
                        const kc_verify_options *options, kc_verify_result *result,
                        kc_error *error) KC_MUST_USE;

static inline bool kc_verify_passed(const kc_verify_result *result)
{
    return !result->damaged && result->findings.count == 0;
}

void kc_verify_print(const kc_verify_result *result, const kc_network_info *info,
                     const kc_verify_options *options, FILE *stream);

kc_status kc_verify_print_json(const kc_verify_result *result, const kc_network_info *info,
                               const kc_verify_options *options, FILE *stream,
                               kc_error *error) KC_MUST_USE;

#endif
