/* The task that makes a network or a part, with all that users get beside it. */
#ifndef KC_ENGINE_SIMILARITY_H
#define KC_ENGINE_SIMILARITY_H

#include "engine/engine.h"
#include "io/matrix/read.h"

/* What is to follow the task, for its plan. */
typedef struct {
    double seconds, bytes;
    double edges; /* at the end */
} kc_later_work;

typedef struct {
    kc_task task; /* of every pair; if it has no matrix, that is read from the input */
    const char *input;
    kc_read_options read;
    bool is_dry_run, as_json;   /* only print the plan and its estimates */
    const kc_later_work *later; /* or NULL */
} kc_similarity;

/* Also writes the run report and the last line. */
kc_status kc_similarity_run(kc_engine *engine, const kc_similarity *similarity,
                            kc_error *error) KC_MUST_USE;

#endif
