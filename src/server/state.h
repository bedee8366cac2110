/* The state folder, as kincc-serve(1) lays it out. */
#ifndef KC_SERVER_STATE_H
#define KC_SERVER_STATE_H

#include "server/server.h"

/* Makes the folder if need be, enters and locks it, opens the database, reads or makes the token,
 * and removes what a crash left half made. */
kc_status kc_state_open(kc_server *server, const char *folder, kc_error *error) KC_MUST_USE;

/* Makes a folder for a viewer, and removes those of viewers that were killed. */
kc_status kc_state_make_temporary(kc_path *folder, kc_error *error) KC_MUST_USE;

void kc_state_expire_uploads(kc_server *server);

/* The first line of a file. `token` has room for KC_MAX_TOKEN_BYTES and a terminator. */
kc_status kc_state_read_token(const char *path, char *token, kc_error *error) KC_MUST_USE;

#endif
