/* One table of options feeds parsing and --help; a test compares it with the man pages. */
#ifndef KC_CORE_OPTIONS_H
#define KC_CORE_OPTIONS_H

#include "core/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each kind, and the type of the field that it fills. */
typedef enum {
    KC_OPTION_SWITCH, /* bool; takes no value */
    KC_OPTION_BOOL,   /* bool; true or false, yes or no, on or off, 1 or 0, in any case */
    KC_OPTION_INT,    /* int32_t, within [min, max] */
    KC_OPTION_LONG,   /* int64_t, within [min, max] */
    KC_OPTION_REAL,   /* double, within [min, max] */
    KC_OPTION_SIZE,   /* size_t, above 0, from "512M" or "1.5GB"; units are powers of 1024 */
    KC_OPTION_CHOICE, /* int32_t, the index in `choices`, matched in any case */
    KC_OPTION_TEXT,   /* const char *, into argv; for a step, never a path */
    KC_OPTION_INPUT,  /* the same, for a file that is read */
    KC_OPTION_OUTPUT, /* the same, for one that is written */
    KC_OPTION_TEXTS,  /* kc_option_texts; each use adds one */
} kc_option_kind;

enum { KC_MOST_TEXTS = 16 };

typedef struct {
    int count;
    const char *items[KC_MOST_TEXTS];
} kc_option_texts;

typedef struct {
    const char *name; /* without the dashes; NULL ends a table */
    kc_option_kind kind;
    size_t offset;           /* of its field in the group's struct */
    const char *placeholder; /* for its value in --help; a choice lists its choices instead */
    const char *initial;     /* the default, as it would be typed; NULL leaves the field zero */
    bool required;
    bool is_stored_if_set; /* it came after the first formats, whose files have no place for it */
    double min, max;
    const char *const *choices; /* ended by NULL */
    const char *help;
} kc_option;

/* Options that fill one struct. Commands share a table by embedding that struct. Options with one
 * name all get its value, and the default of any that has one. */
typedef struct {
    const char *title;        /* NULL for options that another group shows */
    const kc_option *options; /* NULL ends a list of groups */
    size_t offset;            /* of the group's struct in the command's settings */
    unsigned use;             /* for a step: see workflow/step.h */
    const char *needs;        /* an option without which none of these may be given; or NULL */
} kc_option_group;

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares the first two. */
#define KC_FOR_OPTIONS(group, option, groups)                                                      \
    for (const kc_option_group *group = (groups); group->options; group++)                         \
        for (const kc_option *option = group->options; option->name; option++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline void *kc_options_field(const void *settings, const kc_option_group *group,
                                     const kc_option *option)
{
    return (char *)settings + group->offset + option->offset;
}

enum { KC_MAX_OPTIONS = 128 };

/* What was typed besides the settings. */
typedef struct {
    int argc; /* the whole command line */
    char **argv;
    const void *context; /* the command's */
    int operand_count;
    char **operands;
    int given_count;
    const char *given[KC_MAX_OPTIONS];
} kc_arguments;

/* Fills zeroed `settings` from argv[2] on. Free `arguments->operands`, also after a failure. */
kc_status kc_options_parse(const kc_option_group *groups, int argc, char **argv, void *settings,
                           kc_arguments *arguments, kc_error *error) KC_MUST_USE;

/* Fills one field, as if `text` had been typed. */
kc_status kc_options_set(const kc_option *option, const char *text, void *field,
                         kc_error *error) KC_MUST_USE;

/* The first option of this name, or NULL. */
const kc_option *kc_options_find(const kc_option_group *groups, const char *name);

/* Its field; there must be such an option. */
void *kc_options_value(const kc_option_group *groups, const void *settings, const char *name);

/* Adds an option's value to a hash. */
uint64_t kc_options_hash(const kc_option *option, const void *field, uint64_t hash);

/* Unless `applies`, a usage error if any of the table's options was typed. */
kc_status kc_options_refuse_unless(bool applies, const kc_option *table, const char *needs,
                                   const kc_arguments *arguments, kc_error *error) KC_MUST_USE;

/* Whether the user typed this option, named without its dashes. */
bool kc_options_given(const kc_arguments *arguments, const char *name);

/* The index of `text` in `choices`, or a usage error that lists them. */
kc_status kc_options_choose(const char *name, const char *const *choices, const char *text,
                            int32_t *index, kc_error *error) KC_MUST_USE;

/* Whether `typed` could be a slip for `known`. */
bool kc_options_resemble(const char *typed, size_t typed_length, const char *known);

#endif
