/* An analytic that works out one result for each edge of a set: whole, as one share of chunkrun,
 * or from the shares in merge. */
#ifndef KC_CLI_KINC_STEP_H
#define KC_CLI_KINC_STEP_H

#include "cli/kinc/analytic.h"
#include "io/kinc/set.h"

typedef struct {
    kc_kinc_set *set;
    size_t result_bytes;
    uint64_t fingerprint; /* of all that decides the results, besides the set's files */
    void *context;
    /* For an edge of the set's batch, on any thread. */
    void (*compute)(void *context, size_t edge, uint8_t *result);
    /* The results of the whole batch. Not called under chunkrun. */
    kc_status (*take)(void *context, const uint8_t *results, kc_error *error);
} kc_kinc_step;

kc_status kc_kinc_step_run(const kc_kinc_step *step, const kc_kinc_call *call,
                           kc_error *error) KC_MUST_USE;

#endif
