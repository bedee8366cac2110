/* Stopping on a signal, and leaving behind threads that cannot be interrupted. */
#ifndef KC_CORE_STOP_H
#define KC_CORE_STOP_H

#include "core/error.h"

#include <stdbool.h>

/* While this is on, SIGTERM, SIGINT, SIGUSR1 and SIGUSR2 are only noted, for kc_stop_check. */
void kc_stop_catch_signals(bool on);

/* Fails, naming the signal, if one was noted. */
kc_status kc_stop_check(kc_error *error) KC_MUST_USE;

/* Makes exit() skip the libraries' destructors, which would pull a driver from under a thread that
 * is still inside it. */
void kc_stop_leave_threads(void);

#endif
