/* The socket on which the server listens, and its TLS files. */
#ifndef KC_SERVER_LISTENER_H
#define KC_SERVER_LISTENER_H

#include "server/server.h"

typedef struct {
    int socket;
    bool is_loopback;
    char url[128];
    kc_bytes certificate, key; /* terminated; empty without TLS */
} kc_listener;

/* Refuses plain HTTP beyond loopback unless that was asked for. Close it also after a failure. */
kc_status kc_listener_open(kc_listener *listener, const kc_server_options *options,
                           kc_error *error) KC_MUST_USE;
void kc_listener_close(kc_listener *listener);

#endif
