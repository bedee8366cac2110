#include "core/output.h"

#include "core/lock.h"
#include "core/memory.h"
#include "core/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEMPORARY_MARK ".kincc-tmp-"
enum { NAME_PART = 200 }; /* of the target's name, so that the temporary's stays within NAME_MAX */
enum { WRITEBACK_BYTES = 8 << 20 };

kc_status kc_output_fail(const char *path, int error_number, kc_error *error)
{
    const char *remedy = "check the path and its permissions";
    if (error_number == ENOSPC || error_number == EDQUOT || error_number == EFBIG)
        remedy = "free some disk space or write to another disk";
    else if (error_number == ENOENT)
        remedy = "create its folder first";
    else if (error_number == EISDIR)
        remedy = "name a file";
    return kc_fail(error, "%s: cannot write: %s; %s", path, strerror(error_number), remedy);
}

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static DIR *open_folder_of(const char *path)
{
    size_t length = (size_t)(file_name(path) - path);
    char *name = length ? strndup(path, length) : strdup(".");
    DIR *folder = name ? opendir(name) : NULL;
    free(name);
    return folder;
}

/* The name goes on with eight hexadecimal digits each for the writer's namespace, its id, and a
 * random number. */
static int print_stem(char *stem, size_t size, const char *target)
{
    return snprintf(stem, size, ".%.*s" TEMPORARY_MARK, NAME_PART, file_name(target));
}

static unsigned own_namespace(void)
{
    return (unsigned)kc_process_namespace();
}

/* A live writer locks its file, but another machine may not see that. So the files of other
 * machines go only with `from_anywhere`. Returns whether any were left for that reason. */
static bool remove_abandoned(const char *target, bool from_anywhere)
{
    char stem[NAME_MAX + 1];
    size_t length = (size_t)print_stem(stem, sizeof stem, target);
    bool has_others = false;
    DIR *folder = open_folder_of(target);
    if (!folder)
        return false;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strncmp(entry->d_name, stem, length) != 0)
            continue;
        char digits[17];
        snprintf(digits, sizeof digits, "%.16s", entry->d_name + length);
        uint64_t writer = strtoull(digits, NULL, 16);
        bool is_local = writer >> 32 == own_namespace();
        has_others |= !is_local;
        if (is_local ? kc_process_birth((pid_t)(uint32_t)writer) != 0 : !from_anywhere)
            continue;
        int file = openat(dirfd(folder), entry->d_name, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
        if (file < 0)
            continue;
        if (kc_lock_file(file))
            unlinkat(dirfd(folder), entry->d_name, 0);
        close(file);
    }
    closedir(folder);
    return has_others;
}

void kc_output_remove_abandoned(const char *target)
{
    remove_abandoned(target, true);
}

/* Returns a locked descriptor, or -1 with errno set. */
static int create_locked(const char *target, char **name)
{
    char stem[NAME_MAX + 1];
    print_stem(stem, sizeof stem, target);
    for (;;) {
        unsigned tag;
        if (getrandom(&tag, sizeof tag, 0) < 0 ||
            asprintf(name, "%.*s%s%08x%08x%08x", (int)(file_name(target) - target), target, stem,
                     own_namespace(), (unsigned)getpid(), tag) < 0) {
            *name = NULL;
            return -1;
        }
        int file = open(*name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        int cause = errno;
        if (file >= 0 && kc_lock_file(file))
            return file;
        if (file >= 0)
            close(file); /* another run's cleaner came before the lock */
        free(*name);
        *name = NULL;
        errno = cause;
        if (file < 0 && cause != EEXIST)
            return -1;
    }
}

static kc_status open_temporary(kc_output *output, const struct stat *existing, kc_error *error)
{
    output->target = existing ? realpath(output->path, NULL) : strdup(output->path);
    if (!output->target)
        return kc_output_fail(output->path, errno, error);
    output->has_leftovers = remove_abandoned(output->target, false);
    int file = create_locked(output->target, &output->temporary);
    if (file >= 0 && existing)
        fchmod(file, (existing->st_mode & 0777) | S_IWUSR | S_IRUSR);
    output->stream = file < 0 ? NULL : fdopen(file, "w+");
    int cause = errno;
    if (!output->stream && file >= 0)
        close(file);
    return output->stream ? KC_OK : kc_output_fail(output->path, cause, error);
}

kc_status kc_output_open(kc_output *output, const char *path, kc_error *error)
{
    kc_status status = KC_OK;
    bool is_stdout = strcmp(path, "-") == 0;
    struct stat existing;
    bool exists = stat(path, &existing) == 0;
    *output = (kc_output){.path = kc_memory_printf(error, "%s", is_stdout ? "stdout" : path)};
    if (!output->path)
        return KC_FAILED;
    if (is_stdout) {
        output->stream = stdout;
    } else if (exists && !S_ISREG(existing.st_mode)) {
        output->stream = fopen(path, "we");
        if (!output->stream)
            status = kc_output_fail(path, errno, error);
    } else {
        status = open_temporary(output, exists ? &existing : NULL, error);
    }
    if (status != KC_OK)
        kc_output_discard(output);
    return status;
}

kc_status kc_output_write(kc_output *output, const void *data, size_t length, kc_error *error)
{
    if (length > 0 && fwrite(data, 1, length, output->stream) != length)
        return kc_output_fail(output->path, errno, error);
    return KC_OK;
}

void kc_output_count_bytes(kc_output *output, size_t length)
{
    if (output->temporary && (output->counted += length) % WRITEBACK_BYTES < length)
        sync_file_range(fileno(output->stream), 0, 0, SYNC_FILE_RANGE_WRITE); /* only a hint */
}

kc_status kc_output_flush(kc_output *output, kc_error *error)
{
    if (fflush(output->stream) != 0 || ferror(output->stream))
        return kc_output_fail(output->path, errno ? errno : EIO, error);
    return KC_OK;
}

static bool publish(kc_output *output)
{
    if (fsync(fileno(output->stream)) != 0 || rename(output->temporary, output->target) != 0)
        return false;
    free(output->temporary);
    output->temporary = NULL;
    if (output->has_leftovers)
        remove_abandoned(output->target, true);
    DIR *folder = open_folder_of(output->target);
    if (folder) {
        fsync(dirfd(folder)); /* not every file system can; the file itself is whole either way */
        closedir(folder);
    }
    return true;
}

kc_status kc_output_commit(kc_output *output, kc_error *error)
{
    kc_status status = kc_output_flush(output, error);
    if (status == KC_OK && output->temporary && !publish(output))
        status = errno == ENOENT ? kc_fail(error,
                                           "%s: another run wrote it meanwhile, or its folder was "
                                           "removed; choose another output",
                                           output->path)
                                 : kc_output_fail(output->path, errno, error);
    kc_output_discard(output);
    return status;
}

void kc_output_discard(kc_output *output)
{
    if (output->temporary)
        unlink(output->temporary);
    if (output->stream && output->stream != stdout)
        fclose(output->stream);
    free(output->path);
    free(output->target);
    free(output->temporary);
    *output = (kc_output){0};
}

kc_status kc_output_check_not_input(const char *output, const char *input, kc_error *error)
{
    struct stat written, read;
    bool is_stdin = strcmp(input, "-") == 0;
    if (strcmp(output, "-") != 0 && stat(output, &written) == 0 && S_ISREG(written.st_mode) &&
        (is_stdin ? fstat(STDIN_FILENO, &read) : stat(input, &read)) == 0 &&
        written.st_dev == read.st_dev && written.st_ino == read.st_ino)
        return kc_fail_usage(error, "%s: the output is also the input (%s); choose another output",
                             output, input);
    return KC_OK;
}

/* Neither need exist yet, so their folders are compared through the temporary files. */
bool kc_outputs_are_one(const kc_output *first, const kc_output *second)
{
    if (!first->target || !second->target)
        return strcmp(first->path, second->path) == 0;
    const char *names[] = {basename(first->target), basename(second->target)};
    char *paths[] = {realpath(first->temporary, NULL), realpath(second->temporary, NULL)};
    bool same = paths[0] && paths[1] && strcmp(names[0], names[1]) == 0 &&
                strlen(paths[0]) == strlen(paths[1]) &&
                strncmp(paths[0], paths[1], (size_t)(basename(paths[0]) - paths[0])) == 0;
    free(paths[0]);
    free(paths[1]);
    return same;
}
