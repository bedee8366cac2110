/* From each gene's best partners to a network. */
#ifndef KC_ENGINE_PARTNERS_H
#define KC_ENGINE_PARTNERS_H

#include "engine/engine.h"

/* `task` is the one by gene, whose `nearest` is filled. By r, the partners are the edges. By score,
 * the engine now finds their r. It sets the outcome's file, and adds to its memory. */
kc_status kc_partners_write(kc_engine *engine, const kc_task *task, kc_outcome *outcome,
                            kc_error *error) KC_MUST_USE;

#endif
