/* Stopping on a signal, and leaving behind threads that cannot be interrupted. */
#ifndef KC_CORE_STOP_H
#define KC_CORE_STOP_H

#include "core/error.h"

typedef enum {
    KC_STOP_AT_ONCE, /* with a message and the status of a failure */
    KC_STOP_AT_A_CHECK,
} kc_stop_manner;

/* How SIGTERM, SIGINT, SIGUSR1 and SIGUSR2 stop the process from now on. */
void kc_stop_on_signals(kc_stop_manner manner);

/* Fails, naming the signal, if one was noted. */
kc_status kc_stop_check(kc_error *error) KC_MUST_USE;

/* Makes exit() skip the libraries' destructors, which would pull a driver from under a thread that
 * is still inside it. */
void kc_stop_leave_threads(void);

#endif
