/* The journal beside an output: locked by one run, appended to, and synced in the background.
 * Append from one thread at a time; any thread may read `file` meanwhile. */
#ifndef KC_IO_JOURNAL_JOURNAL_H
#define KC_IO_JOURNAL_JOURNAL_H

#include "core/lock.h"
#include "io/journal/scan.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#define KC_JOURNAL_SUFFIX ".journal"

/* A zeroed one may be closed. It must not move while it is open. */
typedef struct {
    kc_run_job job;
    char *path;
    char *target; /* the output, with links followed */
    kc_lock *lock;
    int file;
    int64_t length;
    bool is_open, is_gone, is_syncing;
    pthread_t syncer;
    sem_t closing;
    atomic_int sync_failure; /* an errno */
} kc_journal;

/* Locks or creates the journal, and gives the work that it holds. One of another job is set
 * aside, with a warning, and one of this job that was set aside is taken back. With no
 * output it lies in memory, for work that is too brief to resume. */
kc_status kc_journal_open(kc_journal *journal, const char *output, const kc_run_job *job,
                          kc_contents *contents, kc_error *error) KC_MUST_USE;

/* Appends an encoded record, which then lies at the former `length`. */
kc_status kc_journal_append(kc_journal *journal, const void *record, size_t length,
                            kc_error *error) KC_MUST_USE;

/* Voids an author's records, and gives the work that is left. */
kc_status kc_journal_revoke(kc_journal *journal, uint64_t author, kc_contents *contents,
                            kc_error *error) KC_MUST_USE;

/* Turns a journal that holds all of a chunk's work into the part at the output. */
kc_status kc_journal_publish(kc_journal *journal, const kc_matrix *matrix,
                             kc_error *error) KC_MUST_USE;

/* For when the network is in place. */
void kc_journal_remove(kc_journal *journal);

bool kc_journal_holds_work(const kc_journal *journal);

/* Adds to an error where the work is, and how to resume it. */
void kc_journal_advise(const char *path, kc_error *error);

/* A journal with no work in it is removed. */
void kc_journal_close(kc_journal *journal);

#endif
