/* The networks that the server offers, of which those last used stay open. */
#ifndef KC_DAEMON_LIBRARY_H
#define KC_DAEMON_LIBRARY_H

#include "browse/browser.h"
#include "daemon/database.h"
#include "daemon/files.h"

/* Beside the network.h5 that kincc network writes. */
#define KC_STUDY_ANNOTATIONS "samples.tsv"
#define KC_STUDY_MODULES "modules/membership.tsv"

typedef struct kc_loan {
    kc_id id;
    kc_browser *browser;
    pthread_mutex_t opening;
    int borrowers;
    bool is_stale;
    struct kc_loan *next;
} kc_loan;

/* Start with the database and PTHREAD_MUTEX_INITIALIZER. */
typedef struct {
    kc_database *database;
    pthread_mutex_t lock;
    kc_loan *loans; /* the last used first */
} kc_library;

/* Checks the files and records the network, in place of any of this id. With `job` set, that job
 * is done in the same step. `files->index` is not read. */
kc_status kc_library_add(kc_library *library, const char *id, const char *name, const char *job,
                         const kc_browser_files *files, kc_error *error) KC_MUST_USE;

/* Opens the network if need be. A usage error if there is none of this id. */
kc_status kc_library_borrow(kc_library *library, const char *id, kc_loan **loan,
                            kc_error *error) KC_MUST_USE;

/* Accepts NULL. */
void kc_library_return(kc_library *library, kc_loan *loan);

/* For a network that changed or went: later borrowers open it anew. NULL means all. */
void kc_library_forget(kc_library *library, const char *id);

#endif
