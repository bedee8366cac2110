#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void kc_error_set(kc_error *error, const char *format, ...)
{
    /* Formatted apart, as an argument may be the record's own message. */
    kc_error fresh;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    memcpy(error->message, fresh.message, strlen(fresh.message) + 1);
}

void kc_error_prefix(kc_error *error, const char *format, ...)
{
    kc_error prefix;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix.message, sizeof prefix.message, format, arguments);
    va_end(arguments);
    kc_error_set(error, "%s: %s", prefix.message, error->message);
}
