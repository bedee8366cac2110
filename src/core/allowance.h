/* What is left of the process's memory limit, for the work outside the engine. Until a limit is set
 * there is none. */
#ifndef KC_CORE_ALLOWANCE_H
#define KC_CORE_ALLOWANCE_H

#include "core/error.h"
#include "core/machine.h"

/* Call it before any thread asks. */
void kc_allowance_set(kc_memory_limit limit);

/* For a buffer that can give way: `wanted`, or less where that is much of what is left. */
size_t kc_allowance_share(size_t wanted);

/* Fails, with the limit that would do, unless so many more bytes fit. */
kc_status kc_allowance_require(size_t bytes, kc_error *error) KC_MUST_USE;

/* The same for one thread's bytes; and it lowers `*threads` to as many as fit. */
kc_status kc_allowance_fit_threads(int *threads, size_t bytes, kc_error *error) KC_MUST_USE;

#endif
