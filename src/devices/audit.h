/* Checks a device against this machine's processor: known answers go with every list, and
 * a seeded sample of each chunk is computed again. */
#ifndef KC_DEVICES_AUDIT_H
#define KC_DEVICES_AUDIT_H

#include "devices/cpu/core.h"

/* Pairs that give edges whatever their |r|, and those edges. A zeroed one has none. */
typedef struct {
    int count;
    kc_pair pairs[KC_CANARY_PAIRS];
    kc_edges edges;
} kc_canary_pairs;

/* One slot's auditor. A zeroed one can be closed. */
typedef struct {
    kc_core core;
    int least_sample;
    int64_t *sample; /* pair numbers */
    kc_pair *pairs;
    kc_edges expected, found;
    double credit, seconds_per_pair;
    int64_t audited_pairs;
    double seconds;
} kc_auditor;

size_t kc_auditor_bytes(const kc_gene_table *table);

/* A GPU is checked by the fastest kernels, and a processor's by the plain ones. */
kc_status kc_auditor_open(kc_auditor *auditor, const kc_device_info *device,
                          const kc_gene_table *table, kc_error *error) KC_MUST_USE;

kc_status kc_auditor_choose_canaries(kc_auditor *auditor, kc_canary_pairs *canaries,
                                     kc_error *error) KC_MUST_USE;

/* Checks the canaries' edges, which end `edges`, and takes them off. */
kc_status kc_canary_pairs_check(const kc_canary_pairs *canaries, kc_edges *edges,
                                kc_error *error) KC_MUST_USE;

/* Checks as many pairs as a small share of the chunk's `seconds` pays for. The range is of
 * `list`, or if that is NULL, of every pair. */
kc_status kc_auditor_check(kc_auditor *auditor, const kc_pair *list, kc_pair_range range,
                           const kc_edges *edges, double seconds, kc_error *error) KC_MUST_USE;

/* The same for genes' best partners: some of those, and some others, which must not be better. */
kc_status kc_auditor_check_best(kc_auditor *auditor, kc_best_request request,
                                const kc_partner *best, double seconds,
                                kc_error *error) KC_MUST_USE;

void kc_auditor_close(kc_auditor *auditor);

#endif
