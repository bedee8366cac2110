#include "io/journal/folder.h"

#include "core/output.h"
#include "core/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns an errno. In TMPDIR, a folder that is another user's is as good as taken. */
static int claim(kc_journal_folder *folder, bool is_private)
{
    char lock[PATH_MAX + 8];
    int refusal;
    snprintf(lock, sizeof lock, "%s/lock", folder->path);
    do { /* a run that ends meanwhile takes the folder with it */
        struct stat facts;
        if ((mkdir(folder->path, is_private ? 0700 : 0777) != 0 && errno != EEXIST) ||
            lstat(folder->path, &facts) != 0)
            return errno;
        if (!S_ISDIR(facts.st_mode) || (is_private && facts.st_uid != geteuid()))
            return is_private ? EWOULDBLOCK : ENOTDIR;
    } while ((refusal = kc_lock_take(&folder->lock, lock, !is_private)) == ENOENT);
    return refusal;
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
    KC_CHECK(kc_lock_check(folder->lock, error));
    snprintf(name, sizeof name, "%s/%016" PRIx64, folder->path, job->checksum);
    return kc_journal_open(journal, name, job, contents, error);
}

kc_status kc_journal_folder_close(kc_journal_folder *folder, kc_status status, kc_error *error)
{
    if (!*folder->path)
        return status;
    kc_error loss;
    bool is_own = kc_lock_check(folder->lock, &loss) == KC_OK;
    DIR *listing = status == KC_OK && is_own ? opendir(folder->path) : NULL;
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (strstr(entry->d_name, KC_JOURNAL_SUFFIX))
            unlinkat(dirfd(listing), entry->d_name, 0);
    if (listing)
        closedir(listing);
    kc_lock_release(folder->lock);
    if (is_own && rmdir(folder->path) != 0 && status != KC_OK)
        kc_journal_advise(folder->path, error);
    *folder->path = '\0';
    return status;
}
