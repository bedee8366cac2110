/* Keeps a second run out, on any machine that shares the disk.
 *
 * The lock is a file that exists while it is held. It has a lock of fcntl's, which cluster file
 * systems honour more widely than flock's; but as some keep even those to one node, it also names
 * its holder, who rewrites it every second. A holder on this machine is looked up. One elsewhere is
 * taken for dead after ten silent seconds, and finds that out if it was only stopped. */
#ifndef KC_CORE_LOCK_H
#define KC_CORE_LOCK_H

#include "core/error.h"

#include <stdbool.h>

typedef struct kc_lock kc_lock;

/* Returns 0, EWOULDBLOCK if a live run holds it, or another errno; `lock` is then NULL. If patient,
 * it gives the holder a moment to end, and names one that does not. */
int kc_lock_take(kc_lock **lock, const char *path, bool is_patient) KC_MUST_USE;

/* Fails once another run has taken it. It is cheap: call it before each change to what the lock
 * guards. Accepts NULL. */
kc_status kc_lock_check(kc_lock *lock, kc_error *error) KC_MUST_USE;

/* Removes the file. Accepts NULL. */
void kc_lock_release(kc_lock *lock);

/* Without waiting, so in doubt it is false. */
bool kc_lock_is_abandoned(const char *path);

/* Only fcntl's lock, on a file that is open for writing, until it is closed. False if another holds
 * it, so true where there are no locks. */
bool kc_lock_file(int file);

#endif
