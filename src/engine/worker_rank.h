/* The ranks other than the master: they pass chunks to their pool, and results back. */
#ifndef KC_ENGINE_WORKER_RANK_H
#define KC_ENGINE_WORKER_RANK_H

#include "engine/state.h"

/* Works until the master lets it go. The master reports every failure. */
void kc_worker_rank_serve(kc_engine *engine);

#endif
