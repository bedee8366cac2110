#include "io/journal/journal.h"

#include "core/log.h"
#include "core/output.h"
#include "io/journal/backup.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* With chunks of up to 3 seconds, a machine that goes down loses under 10 seconds of work. */
enum { SYNC_SECONDS = 5 };

static bool is_still_at_path(const kc_journal *journal)
{
    struct stat held, named;
    return fstat(journal->file, &held) == 0 && stat(journal->path, &named) == 0 &&
           held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

void kc_journal_advise(const char *path, kc_error *error)
{
    kc_error_set(error, "%s; the work so far is in %s: run the same command again to resume",
                 error->message, path);
}

static kc_status lock(kc_journal *journal, kc_error *error)
{
    char *path = kc_memory_printf(error, "%s.lock", journal->path);
    if (!path)
        return KC_FAILED;
    int refusal = kc_lock_take(&journal->lock, path, true);
    free(path);
    if (refusal == EWOULDBLOCK)
        return kc_fail(error,
                       "%s: another run is writing this output; wait for it, or choose another "
                       "output",
                       journal->target);
    if (refusal)
        return kc_output_fail(journal->path, refusal, error);
    kc_output_remove_abandoned(journal->target);
    return KC_OK;
}

/* A journal that another run has taken over is no longer this one's to change or remove. */
static kc_status check_lock(kc_journal *journal, kc_error *error)
{
    kc_status status = kc_lock_check(journal->lock, error);
    journal->is_gone |= status != KC_OK;
    return status;
}

/* Leaves the journal open, and either empty or starting with this job. */
static kc_status claim(kc_journal *journal, kc_error *error)
{
    for (;;) {
        kc_run_job found;
        kc_error problem;
        journal->file = open(journal->path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        journal->is_open = journal->file >= 0;
        if (!journal->is_open)
            return kc_output_fail(journal->path, errno, error);
        journal->length = lseek(journal->file, 0, SEEK_END);
        if (journal->length == 0) {
            bool was_found;
            KC_CHECK(kc_journal_backup_take(journal->path, &journal->job, &was_found, error));
            if (!was_found)
                return KC_OK;
        } else {
            const char *reason = problem.message;
            if (kc_scan_job(journal->file, &found, &problem) == KC_OK) {
                if (found.checksum == journal->job.checksum)
                    return KC_OK;
                reason = kc_run_job_difference(&found, &journal->job);
            }
            /* Should it fail to move, it is not this run's to resume or remove. */
            journal->is_gone = true;
            KC_CHECK(kc_journal_backup_put(journal->path,
                                           reason ? reason : "made for another chunk", error));
            journal->is_gone = false;
        }
        close(journal->file);
        journal->is_open = false;
    }
}

static kc_status cut(kc_journal *journal, int64_t length, kc_error *error)
{
    KC_CHECK(check_lock(journal, error));
    journal->length = length;
    if (ftruncate(journal->file, length) != 0)
        return kc_output_fail(journal->path, errno, error);
    return KC_OK;
}

static kc_status scan(const kc_journal *journal, kc_contents *contents, kc_error *error)
{
    kc_status status = kc_scan_records(journal->file, &journal->job, contents, error);
    if (status != KC_OK)
        kc_error_prefix(error, "%s", journal->path);
    return status;
}

static void *sync_regularly(void *argument)
{
    kc_journal *journal = argument;
    for (;;) {
        struct timespec next;
        clock_gettime(CLOCK_REALTIME, &next);
        next.tv_sec += SYNC_SECONDS;
        if (sem_timedwait(&journal->closing, &next) == 0)
            return NULL;
        if (fdatasync(journal->file) != 0 && errno != EINVAL)
            atomic_store(&journal->sync_failure, errno);
    }
}

static kc_status open_in_memory(kc_journal *journal, const kc_run_job *job, kc_error *error)
{
    *journal = (kc_journal){.job = *job, .path = kc_memory_printf(error, "a journal in memory")};
    if (!journal->path)
        return KC_FAILED;
    journal->file = memfd_create("journal", MFD_CLOEXEC);
    journal->is_open = journal->is_gone = journal->file >= 0;
    return journal->is_open ? kc_journal_append(journal, job, sizeof *job, error)
                            : kc_output_fail(journal->path, errno, error);
}

kc_status kc_journal_open(kc_journal *journal, const char *output, const kc_run_job *job,
                          kc_contents *contents, kc_error *error)
{
    struct stat facts;
    if (!output)
        return open_in_memory(journal, job, error);
    bool is_link = lstat(output, &facts) == 0 && S_ISLNK(facts.st_mode);
    *journal = (kc_journal){.job = *job, .target = is_link ? realpath(output, NULL) : NULL};
    if (!journal->target)
        journal->target = kc_memory_printf(error, "%s", output);
    if (journal->target)
        journal->path = kc_memory_printf(error, "%s" KC_JOURNAL_SUFFIX, journal->target);
    if (!journal->path)
        return KC_FAILED;
    KC_CHECK(lock(journal, error));
    KC_CHECK(claim(journal, error));
    if (journal->length == 0)
        KC_CHECK(kc_journal_append(journal, job, sizeof *job, error));
    KC_CHECK(scan(journal, contents, error));
    if (contents->work_end < journal->length) {
        kc_log_info("%s: dropping a torn or damaged end of %lld bytes", journal->path,
                    (long long)(journal->length - contents->work_end));
        KC_CHECK(cut(journal, contents->work_end, error));
    }
    sem_init(&journal->closing, 0, 0);
    int refusal = pthread_create(&journal->syncer, NULL, sync_regularly, journal);
    journal->is_syncing = refusal == 0;
    return refusal ? kc_fail(error, "cannot start a thread: %s", strerror(refusal)) : KC_OK;
}

kc_status kc_journal_append(kc_journal *journal, const void *record, size_t length, kc_error *error)
{
    KC_CHECK(check_lock(journal, error));
    int failure = atomic_load(&journal->sync_failure);
    for (size_t done = 0; done < length && !failure;) {
        ssize_t more = pwrite(journal->file, (const char *)record + done, length - done,
                              journal->length + (int64_t)done);
        if (more < 0 && errno != EINTR)
            failure = errno;
        done += (size_t)KC_MAX(more, 0);
    }
    if (failure)
        return kc_output_fail(journal->path, failure, error);
    journal->length += (int64_t)length;
    return KC_OK;
}

static kc_status append_sealed(kc_journal *journal, kc_journal_record record,
                               const kc_piece *payload, int pieces, kc_error *error)
{
    KC_CHECK(kc_journal_record_seal(&record, &journal->job, payload, pieces, error));
    KC_CHECK(kc_journal_append(journal, &record, sizeof record, error));
    for (int i = 0; i < pieces; i++)
        KC_CHECK(kc_journal_append(journal, payload[i].data, payload[i].length, error));
    return KC_OK;
}

kc_status kc_journal_revoke(kc_journal *journal, uint64_t author, kc_contents *contents,
                            kc_error *error)
{
    kc_journal_record record = {.kind = KC_RECORD_REVOKE, .author = author};
    if (append_sealed(journal, record, NULL, 0, error) != KC_OK) {
        /* No later run may resume from records that are known to be suspect. */
        kc_journal_remove(journal);
        return KC_FAILED;
    }
    KC_CHECK(scan(journal, contents, error));
    if (contents->work_end != journal->length)
        return kc_fail(error, "%s: it was damaged during the run; check the disk", journal->path);
    return contents->count > 0 ? KC_OK : cut(journal, sizeof journal->job, error);
}

static void sync_folder_of(const char *path)
{
    char *copy = strdup(path);
    int folder = copy ? open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (folder >= 0) {
        fsync(folder); /* not every file system can; the file itself is whole either way */
        close(folder);
    }
    free(copy);
}

kc_status kc_journal_publish(kc_journal *journal, const kc_matrix *matrix, kc_error *error)
{
    if (journal->job.part == 0) {
        kc_piece pieces[KC_MATRIX_PIECES];
        kc_run_job_matrix_pieces(matrix, pieces);
        KC_CHECK(append_sealed(journal, (kc_journal_record){.kind = KC_RECORD_MATRIX}, pieces,
                               KC_MATRIX_PIECES, error));
    }
    KC_CHECK(append_sealed(journal, (kc_journal_record){.kind = KC_RECORD_END}, NULL, 0, error));
    if (fsync(journal->file) != 0)
        return kc_output_fail(journal->target, errno, error);
    KC_CHECK(check_lock(journal, error));
    if (rename(journal->path, journal->target) != 0)
        return kc_output_fail(journal->target, errno, error);
    journal->is_gone = true;
    sync_folder_of(journal->target);
    return KC_OK;
}

void kc_journal_remove(kc_journal *journal)
{
    kc_error loss;
    if (journal->is_open && !journal->is_gone && check_lock(journal, &loss) == KC_OK &&
        is_still_at_path(journal))
        unlink(journal->path);
    journal->is_gone = true;
}

bool kc_journal_holds_work(const kc_journal *journal)
{
    return journal->is_open && !journal->is_gone && journal->length > (int64_t)sizeof journal->job;
}

void kc_journal_close(kc_journal *journal)
{
    if (journal->is_syncing) {
        sem_post(&journal->closing);
        pthread_join(journal->syncer, NULL);
        sem_destroy(&journal->closing);
    }
    if (!kc_journal_holds_work(journal))
        kc_journal_remove(journal);
    else /* only a hint: the disk is to have the last records soon */
        sync_file_range(journal->file, 0, 0, SYNC_FILE_RANGE_WRITE);
    if (journal->is_open)
        close(journal->file);
    kc_lock_release(journal->lock);
    free(journal->path);
    free(journal->target);
    *journal = (kc_journal){0};
}
