/* Takes each request from its headers to its answer, on a thread for each connection. */
#ifndef KC_SERVER_HTTP_H
#define KC_SERVER_HTTP_H

#include "server/listener.h"

#include <microhttpd.h>

/* Takes over the listener's socket. End it with MHD_stop_daemon. */
kc_status kc_http_start(struct MHD_Daemon **daemon, kc_server *server, kc_listener *listener,
                        kc_error *error) KC_MUST_USE;

#endif
