#include "server/child.h"

#include "core/clock.h"
#include "core/output.h"
#include "server/files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 100, GRACE_SECONDS = 5, LOCK_FILE = 3, NOT_STARTED = 127, NICENESS = 5 };

typedef struct {
    const kc_child *child;
    char line[sizeof(kc_error)];
    size_t length;
    bool is_in_escape;
    kc_error last_error, last_line;
} listener;

/* From here to exec, only calls that are safe after a fork among threads. */
static void close_from(int first)
{
#ifdef SYS_close_range
    if (syscall(SYS_close_range, first, ~0u, 0) == 0)
        return;
#endif
    for (long file = first, end = sysconf(_SC_OPEN_MAX); file < end; file++)
        close((int)file);
}

static void reset_signals(void)
{
    sigset_t none;
    sigemptyset(&none);
    signal(SIGPIPE, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static _Noreturn void become(const kc_child *child, char **words, char **environment, int messages,
                             int lock, pid_t parent)
{
    setpgid(0, 0);
    setpriority(PRIO_PROCESS, 0, NICENESS); /* queries come first */
    prctl(PR_SET_PDEATHSIG, child->is_launcher ? SIGTERM : SIGKILL);
    reset_signals();
    if (getppid() != parent || chdir(child->folder) != 0)
        _exit(NOT_STARTED);
    int output = child->output ? open(child->output, O_WRONLY | O_CREAT | O_TRUNC, 0600) : messages;
    if (dup2(open("/dev/null", O_RDONLY), STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
        dup2(messages, STDERR_FILENO) >= 0 && dup2(lock, LOCK_FILE) >= 0) {
        close_from(LOCK_FILE + 1);
        execvpe(words[0], words, environment);
    }
    _exit(NOT_STARTED);
}

bool kc_child_detach(char *const *words)
{
    int ending;
    pid_t middle = fork();
    if (middle == 0) {
        pid_t last = fork();
        if (last == 0) {
            setsid();
            reset_signals();
            dup2(STDERR_FILENO, STDOUT_FILENO);
            close_from(STDERR_FILENO + 1);
            execvp(words[0], words);
        }
        _exit(last < 0);
    }
    return middle > 0 && waitpid(middle, &ending, 0) == middle && ending == 0;
}

static void end_line(listener *heard, bool is_status)
{
    static const char program[] = "kincc: ", failure[] = "error: ";
    const char *line = heard->line;
    heard->line[heard->length] = '\0';
    heard->length = 0;
    if (strncmp(line, program, strlen(program)) == 0)
        line += strlen(program);
    if (!*line)
        return;
    if (strncmp(line, failure, strlen(failure)) == 0)
        kc_error_set(&heard->last_error, "%s", line + strlen(failure));
    else if (!is_status && line[strspn(line, "-")])
        kc_error_set(&heard->last_line, "%s", line);
    heard->child->hear(heard->child->context, line, is_status);
}

/* False at the end of the stream. */
static bool listen_to(listener *heard, int messages)
{
    char text[4096];
    ssize_t length = read(messages, text, sizeof text);
    for (ssize_t i = 0; i < length; i++) {
        if (text[i] == '\n' || text[i] == '\r')
            end_line(heard, text[i] == '\r');
        else if (text[i] == '\033' || heard->is_in_escape)
            heard->is_in_escape = text[i] == '\033' || text[i] == '[' || text[i] < '@';
        else if (heard->length + 1 < sizeof heard->line)
            heard->line[heard->length++] = text[i];
    }
    return length > 0;
}

static kc_status watch(const kc_child *child, pid_t process, int messages, kc_error *error)
{
    listener heard = {.child = child};
    struct pollfd waiting = {.fd = messages, .events = POLLIN};
    siginfo_t ending = {0};
    double deadline = 0;
    /* It is reaped only at the end, so that its number cannot pass to another process. */
    while (waitid(P_PID, (id_t)process, &ending, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           ending.si_pid == 0) {
        if (poll(&waiting, 1, waiting.fd < 0 ? 5 : POLL_MILLISECONDS) > 0 &&
            !listen_to(&heard, messages))
            waiting.fd = -1;
        if (deadline == 0 && child->should_stop(child->context)) {
            kill(-process, SIGTERM);
            deadline = kc_clock_now() + GRACE_SECONDS;
        } else if (deadline > 0 && kc_clock_now() > deadline) {
            kill(-process, SIGKILL);
        }
    }
    kill(-process, SIGKILL);
    waitpid(process, NULL, 0);
    while (poll(&waiting, 1, 0) > 0 && listen_to(&heard, messages))
        continue;
    end_line(&heard, false);
    if (ending.si_code == CLD_EXITED && ending.si_status == 0)
        return KC_OK;
    if (ending.si_code != CLD_EXITED)
        return kc_fail(error, "it was ended by signal %d (%s)%s", ending.si_status,
                       strsignal(ending.si_status),
                       ending.si_status == SIGKILL ? "; the machine may be out of memory" : "");
    if (*heard.last_error.message)
        return kc_fail(error, "%s", heard.last_error.message);
    if (ending.si_status == NOT_STARTED && !*heard.last_line.message)
        return kc_fail(error, "cannot start %s; tell the server's operator",
                       kc_names_get(child->words, 0));
    return kc_fail(error, "it exited with status %d%s%s", ending.si_status,
                   *heard.last_line.message ? " after: " : "", heard.last_line.message);
}

/* A child inherits the lock, so one that outlived a killed server is waited for. */
static kc_status lock_folder(const kc_child *child, int *lock, kc_error *error)
{
    kc_path path = kc_path_of("%s/lock", child->folder);
    if ((*lock = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0600)) < 0)
        return kc_output_fail(path.text, errno, error);
    while (flock(*lock, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK || child->should_stop(child->context))
            return kc_fail(error, "%s: an earlier run still holds it", path.text);
        usleep(1000 * POLL_MILLISECONDS);
    }
    return KC_OK;
}

static kc_status make_environment(const char *variable, char ***environment, kc_error *error)
{
    size_t count = 0, kept = 0, name_length = variable ? strcspn(variable, "=") + 1 : 0;
    while (environ[count])
        count++;
    if (!(*environment = kc_memory_zeroed(count + 2, sizeof(char *), error)))
        return KC_FAILED;
    for (size_t i = 0; i < count; i++)
        if (!variable || strncmp(environ[i], variable, name_length) != 0)
            (*environment)[kept++] = environ[i];
    (*environment)[kept] = (char *)variable;
    return KC_OK;
}

kc_status kc_child_run(const kc_child *child, kc_error *error)
{
    kc_status status;
    char **words, **environment = NULL;
    int lock = -1, pipe_ends[2];
    if (!(words = kc_memory_zeroed((size_t)child->words->count + 1, sizeof(char *), error)))
        return KC_FAILED;
    for (int32_t i = 0; i < child->words->count; i++)
        words[i] = (char *)kc_names_get(child->words, i);
    KC_TRY(make_environment(child->variable, &environment, error));
    KC_TRY(lock_folder(child, &lock, error));
    if (pipe2(pipe_ends, O_CLOEXEC) != 0)
        KC_TRY(kc_fail(error, "cannot start a process: %s", strerror(errno)));
    pid_t parent = getpid(), process = fork();
    if (process == 0)
        become(child, words, environment, pipe_ends[1], lock, parent);
    if (process < 0)
        status = kc_fail(error, "cannot start a process: %s", strerror(errno));
    close(pipe_ends[1]);
    if (process > 0) {
        setpgid(process, process);
        status = watch(child, process, pipe_ends[0], error);
    }
    close(pipe_ends[0]);
cleanup:
    if (lock >= 0)
        close(lock);
    free(words);
    free(environment);
    return status;
}
