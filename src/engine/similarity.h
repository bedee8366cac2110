/* The task that makes a network or a part, with all that users get beside it. */
#ifndef KC_ENGINE_SIMILARITY_H
#define KC_ENGINE_SIMILARITY_H

#include "engine/engine.h"
#include "io/matrix/read.h"

typedef struct {
    kc_task task; /* of every pair; if it has no matrix, that is read from the input */
    const char *input;
    kc_read_options read;
    bool is_dry_run, as_json; /* only print the plan and its estimates */
} kc_similarity;

/* Also writes the run report and the last line. */
kc_status kc_similarity_run(kc_engine *engine, const kc_similarity *similarity,
                            kc_error *error) KC_MUST_USE;

#endif
