/* Stopping on a signal, and leaving behind threads that cannot be interrupted. */
#ifndef KC_CORE_STOP_H
#define KC_CORE_STOP_H

#include "core/error.h"

#include <stdatomic.h>

/* From now on, SIGTERM, SIGINT, SIGUSR1 and SIGUSR2 put their number into the flag returned. */
const atomic_int *kc_stop_on_signals(void);

/* Fails, naming the signal, if the flag is set. Accepts NULL. */
kc_status kc_stop_check(const atomic_int *flag, kc_error *error) KC_MUST_USE;

/* Makes exit() skip the libraries' destructors, which would pull a driver from under a thread that
 * is still inside it. */
void kc_stop_leave_threads(void);

#endif
