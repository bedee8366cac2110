/* What a run or a merge did. */
#ifndef KC_ENGINE_OUTCOME_H
#define KC_ENGINE_OUTCOME_H

#include "engine/message.h"
#include "io/network/writer.h"

typedef struct {
    int64_t pairs, chunks; /* that this run used */
    double busy_seconds;   /* summed over slots, from dealing to result */
    double useful_seconds; /* of those, scoring the pairs that were used */
    char *fault;           /* why it was dropped, or NULL */
    kc_farewell farewell;  /* zero if its rank did not answer */
} kc_device_outcome;

typedef struct {
    int64_t pairs, resumed_pairs; /* the second are among the first */
    kc_borderline_counts borderline;
    kc_network_summary file; /* a part has no digest */
    int64_t redealt_chunks;
    double busy_seconds;      /* in which some chunk was out */
    double finishing_seconds; /* from the last result until the output was in place */
    double total_seconds;
    size_t peak_memory; /* of the largest process */
} kc_outcome;

#endif
