#include "core/lock.h"

#include "core/log.h"
#include "core/machine.h"
#include "core/process.h"
#include "core/wait.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    RENEWAL_SECONDS = 1,
    TRUSTED_SECONDS = 3, /* after a renewal, without another look */
    SILENT_SECONDS = 10,
    FORGOTTEN_SECONDS = 3600,
    /* The ranks of a launcher that was killed take a moment to notice. */
    PATIENT_SECONDS = 3
};
static const double poll_seconds = 0.05, settling_seconds = 0.5;

/* The file's contents. */
typedef struct {
    uint64_t token; /* of the process; 0 in a file that is not yet written */
    uint64_t renewals;
    uint64_t namespace, birth;
    int64_t process;
    kc_host_name host;
} holder;

struct kc_lock {
    char *path;
    int file;
    holder self;
    pthread_t renewer;
    pthread_mutex_t mutex;
    kc_wait_event released;
    bool is_released;
    atomic_bool is_lost;
    _Atomic double renewed_at;
};

/* A run holds several locks, and is waited for once. */
static _Atomic uint64_t silent_token;

bool kc_lock_file(int file)
{
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return fcntl(file, F_OFD_SETLK, &whole) == 0 || (errno != EAGAIN && errno != EACCES);
}

static int open_existing(const char *path)
{
    return open(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
}

static holder read_holder(int file)
{
    holder found;
    if (pread(file, &found, sizeof found, 0) != sizeof found)
        return (holder){0};
    found.host.text[sizeof found.host.text - 1] = '\0';
    return found;
}

/* Opened afresh, which is what makes NFS show another machine's writes. False if it is gone. */
static bool look_up(const char *path, holder *found)
{
    int file = open_existing(path);
    if (file < 0)
        return false;
    *found = read_holder(file);
    close(file);
    return true;
}

static bool is_local(const holder *other)
{
    return other->birth != 0 && other->namespace == kc_process_namespace();
}

static bool has_died_here(const holder *other)
{
    return is_local(other) && kc_process_birth((pid_t)other->process) != other->birth;
}

/* Judged by change alone, as the machines' clocks may differ. */
static bool stays_silent(const char *path, const holder *other)
{
    double seconds = !other->token                  ? RENEWAL_SECONDS
                     : other->token == silent_token ? 0
                                                    : SILENT_SECONDS;
    bool has_told = false;
    for (double start = kc_clock_now();; kc_wait_sleep(poll_seconds)) {
        holder now;
        double waited = kc_clock_now() - start;
        if (!look_up(path, &now) || now.token != other->token || now.renewals != other->renewals)
            return false;
        if (waited >= seconds)
            break;
        if (waited > 2 * RENEWAL_SECONDS && !has_told) {
            kc_log_info("%s was left by a run on %s; waiting %d seconds to be sure that it is over",
                        path, other->host.text, SILENT_SECONDS);
            has_told = true;
        }
    }
    if (other->token)
        silent_token = other->token;
    return true;
}

static bool is_still(const char *path, const holder *other)
{
    holder now;
    return look_up(path, &now) && now.token == other->token;
}

/* Returns 0 once the path is free, or an errno. */
static int remove_if_dead(const char *path, holder *other)
{
    int file = open_existing(path), refusal = EWOULDBLOCK;
    if (file < 0)
        return errno == ENOENT ? 0 : errno;
    *other = read_holder(file);
    if (kc_lock_file(file) && (is_local(other) ? has_died_here(other) && is_still(path, other)
                                               : stays_silent(path, other)))
        refusal = unlink(path) == 0 || errno == ENOENT ? 0 : errno;
    close(file);
    return refusal;
}

/* A disk that fails for a moment is no loss. */
static void renew(kc_lock *lock)
{
    double now = kc_clock_read(CLOCK_BOOTTIME);
    holder found;
    int file = open_existing(lock->path);
    if (file < 0) {
        lock->is_lost |= errno == ENOENT;
        return;
    }
    ssize_t length = pread(file, &found, sizeof found, 0);
    if (length >= 0 && (length != sizeof found || found.token != lock->self.token))
        lock->is_lost = true;
    lock->self.renewals++;
    bool is_written = length >= 0 && !lock->is_lost &&
                      pwrite(file, &lock->self, sizeof lock->self, 0) == sizeof lock->self;
    if (close(file) == 0 && is_written)
        lock->renewed_at = now;
}

static int try_taking(kc_lock *lock, holder *other)
{
    const int flags = O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC;
    bool was_distant = false;
    lock->file = open(lock->path, flags, 0666);
    if (lock->file < 0 && errno == EEXIST) {
        int refusal = remove_if_dead(lock->path, other);
        if (refusal)
            return refusal;
        was_distant = other->token && !is_local(other);
        lock->file = open(lock->path, flags, 0666);
    }
    if (lock->file < 0)
        return errno == EEXIST ? EWOULDBLOCK : errno;
    /* A rival may have it for a look. The contents then keep that one out. */
    kc_lock_file(lock->file);
    errno = ENOSPC; /* for a short write */
    if (write(lock->file, &lock->self, sizeof lock->self) != sizeof lock->self) {
        int cause = errno;
        unlink(lock->path);
        close(lock->file);
        return cause;
    }
    lock->is_lost = false;
    renew(lock);
    if (was_distant) { /* a rival may have come to the same verdict at the same time */
        kc_wait_sleep(settling_seconds);
        renew(lock);
    }
    if (lock->is_lost)
        close(lock->file);
    return lock->is_lost ? EWOULDBLOCK : 0;
}

static void *keep_renewing(void *argument)
{
    kc_lock *lock = argument;
    pthread_mutex_lock(&lock->mutex);
    while (!lock->is_released && !lock->is_lost) {
        kc_wait_for(&lock->released, &lock->mutex, RENEWAL_SECONDS);
        renew(lock);
    }
    pthread_mutex_unlock(&lock->mutex);
    return NULL;
}

/* Signals are for the threads that expect them. */
static int start_renewer(kc_lock *lock)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_mutex_init(&lock->mutex, NULL);
    kc_wait_init(&lock->released);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int refusal = pthread_create(&lock->renewer, NULL, keep_renewing, lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!refusal)
        return 0;
    unlink(lock->path);
    close(lock->file);
    return ENOMEM; /* its own EAGAIN would read as EWOULDBLOCK */
}

static holder this_process;

static void describe_this_process(void)
{
    this_process = (holder){.namespace = kc_process_namespace(),
                            .birth = kc_process_birth(getpid()),
                            .process = getpid(),
                            .host = kc_machine_name()};
    this_process.token = XXH64(&this_process, sizeof this_process, (uint64_t)time(NULL)) | 1;
}

int kc_lock_take(kc_lock **taken, const char *path, bool is_patient)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_this_process);
    kc_lock *lock = calloc(1, sizeof *lock);
    holder other = {0};
    int refusal = ENOMEM;
    *taken = NULL;
    if (!lock)
        return ENOMEM;
    lock->self = this_process;
    lock->path = strdup(path);
    double deadline = kc_clock_now() + (is_patient ? PATIENT_SECONDS : 0);
    while (lock->path && (refusal = try_taking(lock, &other)) == EWOULDBLOCK &&
           kc_clock_now() < deadline)
        kc_wait_sleep(poll_seconds);
    if (refusal == EWOULDBLOCK && is_patient && other.token)
        kc_log_info("%s is held by process %lld on %s", path, (long long)other.process,
                    other.host.text);
    if (!refusal && !(refusal = start_renewer(lock))) {
        *taken = lock;
        return 0;
    }
    free(lock->path);
    free(lock);
    return refusal;
}

kc_status kc_lock_check(kc_lock *lock, kc_error *error)
{
    if (!lock)
        return KC_OK;
    if (!lock->is_lost && kc_clock_read(CLOCK_BOOTTIME) - lock->renewed_at > TRUSTED_SECONDS) {
        pthread_mutex_lock(&lock->mutex);
        renew(lock);
        pthread_mutex_unlock(&lock->mutex);
    }
    if (lock->is_lost)
        return kc_fail(error,
                       "%s was removed, or another run took over while this one was stopped; if "
                       "none is running, run the same command again",
                       lock->path);
    return KC_OK;
}

void kc_lock_release(kc_lock *lock)
{
    if (!lock)
        return;
    pthread_mutex_lock(&lock->mutex);
    lock->is_released = true;
    pthread_mutex_unlock(&lock->mutex);
    pthread_cond_signal(&lock->released.condition);
    pthread_join(lock->renewer, NULL);
    close(lock->file); /* first, or NFS would leave a hidden file in the folder */
    if (is_still(lock->path, &lock->self))
        unlink(lock->path);
    free(lock->path);
    free(lock);
}

bool kc_lock_is_abandoned(const char *path)
{
    struct stat facts;
    int file = open_existing(path);
    if (file < 0)
        return false;
    holder other = read_holder(file);
    bool is_old = fstat(file, &facts) == 0 && time(NULL) - facts.st_mtime > FORGOTTEN_SECONDS;
    bool is_abandoned =
        other.token && (is_local(&other) ? has_died_here(&other) : is_old) && kc_lock_file(file);
    close(file);
    return is_abandoned;
}
