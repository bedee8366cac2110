/* The journals of a result that takes several runs of the engine. All stay until it is whole, so
 * that the same command resumes it. */
#ifndef KC_IO_JOURNAL_FOLDER_H
#define KC_IO_JOURNAL_FOLDER_H

#include "io/journal/journal.h"

#include <limits.h>

/* A zeroed one may be closed. */
typedef struct {
    char path[PATH_MAX];
    kc_lock *lock;
} kc_journal_folder;

/* Beside `output`. If that is NULL it is in TMPDIR, where `key` tells it from other work. */
kc_status kc_journal_folder_open(kc_journal_folder *folder, const char *output, uint64_t key,
                                 kc_error *error) KC_MUST_USE;

/* As kc_journal_open. */
kc_status kc_journal_folder_take(const kc_journal_folder *folder, kc_journal *journal,
                                 const kc_run_job *job, kc_contents *contents,
                                 kc_error *error) KC_MUST_USE;

/* Returns `status`. After a success the folder goes; after a failure the error says where it is. */
kc_status kc_journal_folder_close(kc_journal_folder *folder, kc_status status,
                                  kc_error *error) KC_MUST_USE;

#endif
