/* One core's kernels and the memory that they work in. */
#ifndef KC_DEVICES_CPU_CORE_H
#define KC_DEVICES_CPU_CORE_H

#include "devices/cpu/kernels.h"

/* A zeroed one can be closed. */
typedef struct {
    const kc_gene_table *table;
    kc_cpu_stages *stages;
    int capacity; /* pairs at a time; longer lists take turns */
    kc_word *state, *scratch;
    void *view;
} kc_core;

size_t kc_core_bytes(const kc_gene_table *table, int capacity);

/* `isa` is not auto, and the processor has it. */
kc_status kc_core_open(kc_core *core, const kc_gene_table *table, kc_isa isa, int capacity,
                       kc_error *error) KC_MUST_USE;

/* Appends the edges of the pairs, of which the last `canaries` keep theirs at any |r|. */
kc_status kc_core_score(kc_core *core, const kc_pair *pairs, int count, int canaries,
                        kc_edges *edges, kc_error *error) KC_MUST_USE;

void kc_core_close(kc_core *core);

#endif
