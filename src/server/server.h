/* The server behind kincc serve and kincc view. */
#ifndef KC_SERVER_SERVER_H
#define KC_SERVER_SERVER_H

#include "core/lock.h"
#include "server/network_cache.h"

#include <stdatomic.h>

enum { KC_MAX_BODY_BYTES = 1 << 20, KC_MAX_TOKEN_BYTES = 256 };

typedef struct {
    const char *state; /* NULL: a viewer, which has no queue and keeps nothing */
    const char *address, *hosts, *certificate, *key;
    int32_t port;
    bool is_port_a_wish; /* if it is taken, any free one will do */
    bool allow_plain_http;
    const char *devices, *launcher;
    size_t max_upload;
    int32_t max_connections, max_queue;
    bool open_browser;
    char **networks; /* files, or folders from kincc network, to offer where they lie */
    int network_count;
    const char *annotations, *modules; /* of those */
} kc_server_options;

typedef struct {
    kc_server_options options;
    char token[KC_MAX_TOKEN_BYTES + 1];
    kc_path program, assets; /* absolute; `assets` is empty if they were not found */
    bool is_loopback;
    kc_lock *lock; /* of the state */
    kc_database *database;
    kc_network_cache cache;
    struct kc_queue *queue; /* NULL in a viewer */
    atomic_bool is_stopping;
    atomic_int trials; /* children that requests are waiting for */
} kc_server;

/* Prints its address to stdout, and serves until a signal ends it. It changes the working
 * directory, and must be called before any thread is started. */
kc_status kc_server_run(const kc_server_options *options, kc_error *error) KC_MUST_USE;

#endif
