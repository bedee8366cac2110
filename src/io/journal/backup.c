#include "io/journal/backup.h"

#include "core/log.h"
#include "core/output.h"
#include "io/journal/scan.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PLACES = 20 };

static char *name_of(const char *journal, int place, kc_error *error)
{
    return place == 1 ? kc_memory_printf(error, "%s.old", journal)
                      : kc_memory_printf(error, "%s.old.%d", journal, place);
}

static kc_status move(const char *from, const char *to, kc_error *error)
{
    return rename(from, to) == 0 ? KC_OK : kc_output_fail(to, errno, error);
}

kc_status kc_journal_backup_put(const char *journal, const char *reason, kc_error *error)
{
    for (int place = 1; place <= PLACES; place++) {
        struct stat facts;
        char *name = name_of(journal, place, error);
        if (!name)
            return KC_FAILED;
        if (lstat(name, &facts) == 0) {
            free(name);
            continue;
        }
        kc_status status = move(journal, name, error);
        if (status == KC_OK)
            kc_log_warning("%s is not this run's (%s), so it is kept as %s, where its own command "
                           "will find it",
                           journal, reason, name);
        free(name);
        return status;
    }
    return kc_fail(error,
                   "%s is not this run's (%s), and %d others are set aside already; remove those "
                   "of %s.old* that you no longer need",
                   journal, reason, PLACES, journal);
}

static bool is_of_job(const char *path, const kc_run_job *job)
{
    kc_run_job found;
    kc_error ignored;
    int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return false;
    bool is_same = kc_scan_job(file, &found, &ignored) == KC_OK && found.checksum == job->checksum;
    close(file);
    return is_same;
}

kc_status kc_journal_backup_take(const char *journal, const kc_run_job *job, bool *was_found,
                                 kc_error *error)
{
    kc_status status = KC_OK;
    *was_found = false;
    for (int place = 1; place <= PLACES && !*was_found; place++) {
        char *name = name_of(journal, place, error);
        if (!name)
            return KC_FAILED;
        *was_found = is_of_job(name, job);
        if (*was_found)
            status = move(name, journal, error);
        free(name);
    }
    return status;
}
