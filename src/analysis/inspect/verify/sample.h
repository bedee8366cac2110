/* A seeded sample of a network's pairs, whose cost does not grow with the file. */
#ifndef KC_ANALYSIS_INSPECT_VERIFY_SAMPLE_H
#define KC_ANALYSIS_INSPECT_VERIFY_SAMPLE_H

#include "io/network/reader.h"

/* A zeroed one is empty. */
typedef struct {
    kc_pair *pairs; /* rising and distinct, numbered as in `matrix` */
    size_t count, capacity;
    int32_t *genes;   /* the file's number for each gene of `matrix`; rising */
    kc_matrix matrix; /* only the genes of these pairs */
} kc_pair_sample;

/* Draws up to `wanted` pairs that have edges, and as many that have none. */
kc_status kc_pair_sample_draw(kc_pair_sample *sample, kc_network_reader *reader, int64_t wanted,
                              uint64_t seed, kc_error *error) KC_MUST_USE;

/* A pair of the sample's matrix, as the file numbers it. */
static inline kc_pair kc_pair_sample_restore(const kc_pair_sample *sample, int source, int target)
{
    return (kc_pair){sample->genes[source], sample->genes[target]};
}

void kc_pair_sample_free(kc_pair_sample *sample);

#endif
