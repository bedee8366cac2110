/* A histogram of edges: by |r|, within strata of like cluster size. */
#ifndef KC_CORE_MODEL_STRATA_H
#define KC_CORE_MODEL_STRATA_H

#include "core/error.h"
#include "kernels/spec.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Sizes go in bands that widen by a quarter. Each band has two strata: whole pairs, and clusters of
 * pairs that were split. A cell is one bin of |r| in one stratum. */
enum {
    KC_STRATA_BANDS = 48,
    KC_STRATA = 2 * KC_STRATA_BANDS,
    KC_STRATA_BINS = 4000,
    KC_STRATA_CELLS = KC_STRATA * KC_STRATA_BINS,
};

typedef struct {
    int32_t band_starts[KC_STRATA_BANDS + 1];
    uint8_t band_of_size[KC_MAX_SAMPLES + 1];
    int64_t pairs; /* that were scored to give these edges */
    atomic_llong counts[KC_STRATA_CELLS];
    int64_t negative[KC_STRATA_CELLS]; /* among those; only the engine counts them */
} kc_strata;

/* Release it with free(). */
kc_status kc_strata_create(kc_strata **strata, int32_t minsamp, kc_error *error) KC_MUST_USE;

int32_t kc_strata_cell(const kc_strata *strata, const kc_edge *edge);

static inline bool kc_strata_is_split(int32_t cell)
{
    return cell / KC_STRATA_BINS % 2;
}

/* Safe on any thread. */
static inline void kc_strata_add(kc_strata *strata, int32_t cell, int64_t count)
{
    atomic_fetch_add_explicit(&strata->counts[cell], count, memory_order_relaxed);
}

/* The edges in `count` cells from `first` on. */
int64_t kc_strata_sum(const kc_strata *strata, int32_t first, int32_t count);

#endif
