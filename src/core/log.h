/* Messages for people. They go to stderr, a whole line at a time, from any thread. */
#ifndef KC_CORE_LOG_H
#define KC_CORE_LOG_H

#include "core/error.h"

#include <stdbool.h>

void kc_log_info(const char *format, ...) KC_PRINTF(1);
void kc_log_warning(const char *format, ...) KC_PRINTF(1);
void kc_log_error(const char *format, ...) KC_PRINTF(1);

/* While it is quiet, only errors are written. */
void kc_log_set_quiet(bool is_quiet);

/* Draws a terminal line that the next status or message replaces. */
void kc_log_status(const char *format, ...) KC_PRINTF(1);

#endif
