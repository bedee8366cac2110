/* Names and files in the state folder, which is the server's working directory. */
#ifndef KC_SERVER_FILES_H
#define KC_SERVER_FILES_H

#include "core/error.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/* Both are returned by value. */
typedef struct {
    char text[PATH_MAX];
} kc_path;

typedef struct {
    char text[13];
} kc_id;

kc_path kc_path_of(const char *format, ...) KC_PRINTF(1);

/* The path if a file is there, else NULL. */
const char *kc_path_if_present(const kc_path *path);

/* Fills `text` with `digits` unpredictable hexadecimal digits, 256 at most, and a terminator. */
void kc_random_digits(char *text, int digits);
kc_id kc_id_make(void);

/* Whether this can only name a visible file within a folder. */
bool kc_files_is_plain_name(const char *name);

/* Harmless if it is there. */
kc_status kc_files_make_folder(const char *path, kc_error *error) KC_MUST_USE;

/* Makes a folder's entries, and its own entry in its parent, survive a power cut. */
kc_status kc_files_sync_folder(const char *path, kc_error *error) KC_MUST_USE;

#endif
