/* One of KINC's analytics, and the call that run, chunkrun or merge makes to it. */
#ifndef KC_CLI_KINC_ANALYTIC_H
#define KC_CLI_KINC_ANALYTIC_H

#include "core/command.h"

#include <jansson.h>
#include <math.h>

typedef enum { KC_KINC_RUN, KC_KINC_CHUNKRUN, KC_KINC_MERGE } kc_kinc_verb;

typedef struct {
    kc_kinc_verb verb;
    int32_t part, parts; /* parts is 0 under run */
    json_t *origin;      /* for the outputs; the analytic adds its inputs */

    /* The flags that stand in for KINC's settings. */
    const char *chunkdir, *chunkpre, *chunkext;
    int32_t threads; /* 0: every core */
} kc_kinc_call;

typedef struct {
    const char *name;
    const char *title; /* in the metadata of what it writes */
    const char *summary;
    const char *advice; /* the native command, and what it does better */
    const kc_option *options;
    const kc_option *own_options; /* that KINC lacks; may be NULL */
    size_t settings_size;
    bool runs_in_chunks, runs_on_every_rank;
    kc_status (*run)(void *settings, const kc_kinc_call *call, kc_error *error);
} kc_kinc_analytic;

extern const kc_kinc_analytic kc_kinc_import_emx, kc_kinc_export_emx, kc_kinc_similarity,
    kc_kinc_corrpower, kc_kinc_cond_test, kc_kinc_rmt, kc_kinc_powerlaw, kc_kinc_extract,
    kc_kinc_export_cmx, kc_kinc_import_cmx, kc_kinc_export_cpm;

/* Entries of option tables, for a file that defines SETTINGS as the struct that they fill. A
 * placeholder that starts with IN or OUT marks a path, so that no output replaces an input. */
#define KC_KINC_FLAG(flag, type, field, ...)                                                       \
    {                                                                                              \
        .name = (flag), .kind = KC_OPTION_##type, .offset = offsetof(SETTINGS, field), __VA_ARGS__ \
    }
#define KC_KINC_FILE(flag, field, what, text)                                                      \
    KC_KINC_FLAG(flag, TEXT, field, .placeholder = (what), .required = true, .help = (text))
#define KC_KINC_TEXT(flag, field, what, value, text)                                               \
    KC_KINC_FLAG(flag, TEXT, field, .placeholder = (what), .initial = (value), .help = (text))
#define KC_KINC_COUNT(flag, field, least, most, value, text)                                       \
    KC_KINC_FLAG(flag, INT, field, .placeholder = "N", .min = (least), .max = (most),              \
                 .initial = (value), .help = (text))
#define KC_KINC_REAL(flag, field, least, most, value, text)                                        \
    KC_KINC_FLAG(flag, REAL, field, .placeholder = "X", .min = (least), .max = (most),             \
                 .initial = (value), .help = (text))

/* A usage error if an output in the table is also an input, or another output. */
kc_status kc_kinc_check_paths(const kc_option *options, const void *settings,
                              kc_error *error) KC_MUST_USE;

/* argv[1] is the verb, and the analytic's name is its last operand. */
kc_status kc_kinc_analytic_run(int argc, char **argv, kc_error *error) KC_MUST_USE;

/* NULL if there is none of this name. */
const kc_kinc_analytic *kc_kinc_analytic_find(const char *name);

void kc_kinc_analytic_print_list(bool only_chunked);

extern const kc_option kc_kinc_running_options[];

/* A new string: where this share goes. NULL, with the error filled, on exhaustion. */
char *kc_kinc_chunk_path(const kc_kinc_call *call, int32_t part, kc_error *error) KC_MUST_USE;

#endif
