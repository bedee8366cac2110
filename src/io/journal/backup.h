/* Journals that were set aside, as JOURNAL.old, JOURNAL.old.2 and so on. None is written over, as
 * a mistyped option must not cost days of work. Call these with the journal locked. */
#ifndef KC_IO_JOURNAL_BACKUP_H
#define KC_IO_JOURNAL_BACKUP_H

#include "io/journal/job.h"

/* Moves the journal to a free name, with a warning that gives the reason. */
kc_status kc_journal_backup_put(const char *journal, const char *reason,
                                kc_error *error) KC_MUST_USE;

/* If one of them is this job's, moves it over the journal. */
kc_status kc_journal_backup_take(const char *journal, const kc_run_job *job, bool *was_found,
                                 kc_error *error) KC_MUST_USE;

#endif
