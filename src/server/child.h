/* Child processes, which end with the thread that started them. */
#ifndef KC_SERVER_CHILD_H
#define KC_SERVER_CHILD_H

#include "core/model/names.h"

#include <stdbool.h>

typedef struct {
    const kc_names *words; /* the command */
    const char *folder;    /* its working directory */
    const char *output;    /* a file there, for its stdout; NULL: with its stderr */
    const char *variable;  /* NAME=VALUE for its environment, or NULL */
    bool is_launcher;      /* it needs time to end its own children */
    void *context;
    /* A line of its stderr, without "kincc: ". A status is one that the next line replaces. */
    void (*hear)(void *context, const char *line, bool is_status);
    bool (*should_stop)(void *context); /* asked several times a second */
} kc_child;

/* Waits for any earlier child in this folder, and then for this one. Unless it exits with 0, the
 * error is its own last one, or says how it ended. */
kc_status kc_child_run(const kc_child *child, kc_error *error) KC_MUST_USE;

/* Starts a program and leaves it. */
bool kc_child_detach(char *const *words);

#endif
