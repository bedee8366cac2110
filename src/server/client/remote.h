/* Requests to a kincc server. */
#ifndef KC_SERVER_CLIENT_REMOTE_H
#define KC_SERVER_CLIENT_REMOTE_H

#include "core/options.h"

#include <jansson.h>
#include <stdio.h>

typedef struct {
    const char *url, *token_file, *ca_file;
} kc_remote_options;

extern const kc_option kc_remote_option_table[];

/* A zeroed one may be closed. */
typedef struct {
    kc_remote_options options;
    void *curl;
    char authorization[320];
} kc_remote;

/* A zeroed one is a GET. */
typedef struct {
    const char *method;
    const char *path; /* after /api/v1/ */
    const json_t *body;
    FILE *upload;
    const char *if_range; /* with `from`: the file's ETag */
    int64_t from;
    /* Takes a good answer's bytes, in place of `answer`. False ends the request. */
    bool (*receive)(void *context, const char *data, size_t length);
    void *context;

    json_t *answer; /* the caller's to release; NULL after a failure */
    char tag[80];
    bool is_interrupted; /* it failed in a way that may pass */
} kc_exchange;

kc_status kc_remote_open(kc_remote *remote, const kc_remote_options *options,
                         kc_error *error) KC_MUST_USE;
void kc_remote_close(kc_remote *remote);

/* The error of a refusal is the server's cause, and a usage error for a 400. */
kc_status kc_remote_ask(kc_remote *remote, kc_exchange *exchange, kc_error *error) KC_MUST_USE;

/* transfers.c */

/* "-" means stdin. Adds the upload's id to `order` under `key`. */
kc_status kc_remote_upload(kc_remote *remote, const char *path, json_t *order, const char *key,
                           kc_error *error) KC_MUST_USE;

/* Shows the job's progress until it ends, also across a restart. An error unless it is done. */
kc_status kc_remote_follow(kc_remote *remote, const char *job, kc_error *error) KC_MUST_USE;

/* Fetches the file of this name; with none, the network, or every file if `output` is a folder. */
kc_status kc_remote_fetch(kc_remote *remote, const char *job, const char *name, const char *output,
                          kc_error *error) KC_MUST_USE;

#endif
