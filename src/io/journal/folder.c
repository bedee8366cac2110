#include "io/journal/folder.h"

#include "core/output.h"
#include "core/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns an errno. In TMPDIR, a folder that is another user's is as good as taken. */
static int claim(kc_journal_folder *folder, bool is_private)
{
    struct stat facts;
    if (mkdir(folder->path, is_private ? 0700 : 0777) != 0 && errno != EEXIST)
        return errno;
    folder->lock = open(folder->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder->lock < 0)
        return is_private ? EWOULDBLOCK : errno;
    bool is_foreign = is_private && (fstat(folder->lock, &facts) != 0 || facts.st_uid != geteuid());
    if (!is_foreign && kc_journal_lock(folder->lock, folder->path, !is_private))
        return 0;
    close(folder->lock);
    return EWOULDBLOCK;
}

kc_status kc_journal_folder_open(kc_journal_folder *folder, const char *output, uint64_t key,
                                 kc_error *error)
{
    int refusal;
    do {
        if (output)
            snprintf(folder->path, sizeof folder->path, "%s" KC_JOURNAL_SUFFIX "s", output);
        else
            snprintf(folder->path, sizeof folder->path, "%s/kincc-%" PRIx64 KC_JOURNAL_SUFFIX "s",
                     kc_scratch_folder(), key++);
    } while ((refusal = claim(folder, !output)) == EWOULDBLOCK && !output);
    kc_status status = KC_OK;
    if (refusal == EWOULDBLOCK)
        status = kc_fail(
            error, "%s: another run is writing this output; wait for it, or choose another output",
            output);
    else if (refusal)
        status = kc_fail(
            error,
            "%.1500s: cannot make a folder to work in: %s; name an --output in another place",
            folder->path, strerror(refusal));
    if (refusal)
        *folder->path = '\0';
    return status;
}

kc_status kc_journal_folder_take(const kc_journal_folder *folder, kc_journal *journal,
                                 const kc_run_job *job, kc_contents *contents, kc_error *error)
{
    char name[PATH_MAX + 32];
    snprintf(name, sizeof name, "%s/%016" PRIx64, folder->path, job->checksum);
    return kc_journal_open(journal, name, job, contents, error);
}

kc_status kc_journal_folder_close(kc_journal_folder *folder, kc_status status, kc_error *error)
{
    if (!*folder->path)
        return status;
    DIR *listing = status == KC_OK ? opendir(folder->path) : NULL;
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (strstr(entry->d_name, KC_JOURNAL_SUFFIX))
            unlinkat(dirfd(listing), entry->d_name, 0);
    if (listing)
        closedir(listing);
    if (rmdir(folder->path) != 0 && status != KC_OK)
        kc_journal_advise(folder->path, error);
    close(folder->lock);
    *folder->path = '\0';
    return status;
}
