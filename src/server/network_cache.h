/* The networks that the server offers, of which those last used stay open. */
#ifndef KC_SERVER_NETWORK_CACHE_H
#define KC_SERVER_NETWORK_CACHE_H

#include "server/browse/browser.h"
#include "server/database.h"
#include "server/files.h"

/* Beside the network.h5 that kincc network writes. */
#define KC_WORKFLOW_ANNOTATIONS "samples.tsv"
#define KC_WORKFLOW_MODULES "modules/membership.tsv"

typedef struct kc_cached_network {
    kc_id id;
    kc_browser *browser;
    pthread_mutex_t opening;
    int users;
    bool is_stale;
    struct kc_cached_network *next;
} kc_cached_network;

/* Start with the database and PTHREAD_MUTEX_INITIALIZER. */
typedef struct {
    kc_database *database;
    pthread_mutex_t lock;
    kc_cached_network *cacheds; /* the last used first */
} kc_network_cache;

/* Checks the files and records the network, in place of any of this id. With `job` set, that job
 * is done in the same step. `files->index` is not read. */
kc_status kc_network_cache_add(kc_network_cache *cache, const char *id, const char *name,
                               const char *job, const kc_browser_files *files,
                               kc_error *error) KC_MUST_USE;

/* Opens the network if need be. A usage error if there is none of this id. */
kc_status kc_network_cache_acquire(kc_network_cache *cache, const char *id,
                                   kc_cached_network **cached, kc_error *error) KC_MUST_USE;

/* Accepts NULL. */
void kc_network_cache_release(kc_network_cache *cache, kc_cached_network *cached);

/* For a network that changed or went: later users open it anew. NULL means all. */
void kc_network_cache_forget(kc_network_cache *cache, const char *id);

#endif
