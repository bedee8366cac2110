/* Joins the parts of a chunked run into the network that a single run would have written. */
#ifndef KC_ENGINE_MERGE_H
#define KC_ENGINE_MERGE_H

#include "engine/engine.h"

typedef struct {
    char *const *parts; /* their paths, in any order */
    int32_t part_count;
    const char *output;
    const kc_edge_sink *sink; /* NULL, or the output only names the report */
    int32_t threads;          /* 0: every core */
    size_t max_memory;        /* 0: what the machine allows */
    int32_t progress;         /* a kc_progress_style */
} kc_merge_request;

/* Also writes the run report and the last line. */
kc_status kc_merge_run(const kc_merge_request *request, kc_outcome *outcome,
                       kc_error *error) KC_MUST_USE;

#endif
