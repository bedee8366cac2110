#include "core/stop.h"

#include "core/memory.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct {
    int number;
    const char *name;
} signals[] = {
    {SIGTERM, "SIGTERM"}, {SIGINT, "SIGINT"}, {SIGUSR1, "SIGUSR1"}, {SIGUSR2, "SIGUSR2"}};

static atomic_int received;

static void exit_on_signal(int number)
{
    char line[64] = "kincc: error: stopped by ";
    for (size_t i = 0; i < KC_COUNT_OF(signals); i++)
        if (signals[i].number == number)
            stpcpy(stpcpy(line + strlen(line), signals[i].name), "\n");
    ssize_t written = write(STDERR_FILENO, line, strlen(line));
    (void)written;
    _exit(KC_FAILED);
}

static void note_signal(int number)
{
    atomic_store(&received, number);
}

void kc_stop_on_signals(kc_stop_manner manner)
{
    for (size_t i = 0; i < KC_COUNT_OF(signals); i++) {
        /* A second Ctrl-C kills. The others may come twice: from Slurm, and through mpirun. */
        int once = signals[i].number == SIGINT ? SA_RESETHAND : 0;
        struct sigaction action = {.sa_handler =
                                       manner == KC_STOP_AT_ONCE ? exit_on_signal : note_signal,
                                   .sa_flags = SA_RESTART | once};
        sigaction(signals[i].number, &action, NULL);
    }
}

kc_status kc_stop_check(kc_error *error)
{
    for (size_t i = 0; i < KC_COUNT_OF(signals); i++)
        if (signals[i].number == received)
            return kc_fail(error, "stopped by %s", signals[i].name);
    return KC_OK;
}

static void exit_at_once(int status, void *unused)
{
    (void)unused;
    fflush(stdout);
    _exit(status);
}

void kc_stop_leave_threads(void)
{
    on_exit(exit_at_once, NULL); /* the last handler registered is the first to run */
}
