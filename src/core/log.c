#include "core/log.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool status_is_shown;
static _Atomic bool quiet;

void kc_log_set_quiet(bool is_quiet)
{
    quiet = is_quiet;
}

static void write_line(const char *prefix, bool is_status, const char *format, va_list arguments)
{
    char text[4096];
    vsnprintf(text, sizeof text, format, arguments);
    /* Names from users' files must not drive the terminal. */
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ' && *c != '\n' && *c != '\t')
            *c = '?';
    pthread_mutex_lock(&lock);
    fprintf(stderr, "%s%s%s%s", status_is_shown ? "\r\033[K" : "", prefix, text,
            is_status ? "" : "\n");
    status_is_shown = is_status;
    pthread_mutex_unlock(&lock);
}

#define DEFINE_LOGGER(name, prefix, is_status)                                                     \
    void name(const char *format, ...)                                                             \
    {                                                                                              \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        if (!quiet || (name) == kc_log_error)                                                      \
            write_line(prefix, is_status, format, arguments);                                      \
        va_end(arguments);                                                                         \
    }

DEFINE_LOGGER(kc_log_info, "kincc: ", false)
DEFINE_LOGGER(kc_log_warning, "kincc: warning: ", false)
DEFINE_LOGGER(kc_log_error, "kincc: error: ", false)
DEFINE_LOGGER(kc_log_status, "", true)
