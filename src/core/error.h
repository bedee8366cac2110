/* Statuses and error records. A fallible function returns a status and fills the record. */
#ifndef KC_CORE_ERROR_H
#define KC_CORE_ERROR_H

#define KC_MUST_USE __attribute__((warn_unused_result))
#define KC_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* The values are the program's exit statuses. */
typedef enum { KC_OK = 0, KC_FAILED = 1, KC_USAGE = 2 } kc_status;

/* One message for the user: the file and line, the cause, and the remedy. */
typedef struct {
    char message[2048];
} kc_error;

void kc_error_set(kc_error *error, const char *format, ...) KC_PRINTF(2);

/* Puts "<prefix>: " before the message that is already there. */
void kc_error_prefix(kc_error *error, const char *format, ...) KC_PRINTF(2);

/* Macros, so that static analysis sees which status comes back. */
#define kc_fail(error, ...) (kc_error_set((error), __VA_ARGS__), KC_FAILED)
#define kc_fail_usage(error, ...) (kc_error_set((error), __VA_ARGS__), KC_USAGE)

/* For functions with nothing to release. */
#define KC_CHECK(call)                                                                             \
    do {                                                                                           \
        kc_status checked_status = (call);                                                         \
        if (checked_status != KC_OK)                                                               \
            return checked_status;                                                                 \
    } while (0)

/* For functions with a `status` variable and a `cleanup` label. */
#define KC_TRY(call)                                                                               \
    do {                                                                                           \
        status = (call);                                                                           \
        if (status != KC_OK)                                                                       \
            goto cleanup;                                                                          \
    } while (0)

#endif
