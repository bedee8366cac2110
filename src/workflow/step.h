/* A step, declared in one place. Its command, its part in kincc network, its key for skipping
 * finished work, its help and the server's options all follow from this. To add one, write a file
 * in workflow/steps, and list it in workflow/steps.h. */
#ifndef KC_WORKFLOW_STEP_H
#define KC_WORKFLOW_STEP_H

#include "workflow/report/sections.h"

/* What a step works from and makes. Its command gets the options for each, and its key changes with
 * each that it reads. */
enum {
    KC_READS_MATRIX = 1 << 0,
    KC_READS_NETWORK = 1 << 1,
    KC_READS_ANNOTATIONS = 1 << 2,
    KC_READS_FEATURES = 1 << 3, /* the annotations that can be tested */
    KC_READS_OMISSIONS = 1 << 4,
    KC_READS_RESULTS = 1 << 5, /* of all earlier steps */
    KC_SCORES_PAIRS = 1 << 6,  /* with the engine, on every rank */
    KC_WRITES_NETWORK = 1 << 7,
    KC_MAY_WRITE_NETWORK = 1 << 8,   /* as a command it does without --output */
    KC_READS_WHOLE = 1 << 9,         /* the network of whole pairs, which was set aside */
    KC_READS_NODE_COLUMNS = 1 << 10, /* see kc_workflow_node_columns */
    KC_GROWS_WITH_PAIRS = 1 << 11,   /* its time and its files do, for a dry run */
    KC_STARTS_FROM_MATRIX = 1 << 12, /* so it is left out where --input is a network */
    KC_READS_GENE_INFO = 1 << 13,
    KC_READS_FOLDER = 1 << 17, /* as a command, its input is the folder that holds the network */
};

/* The `use` of a group of options. Where a group is absent, its fields get their defaults. */
enum {
    KC_ONLY_ALONE = 1 << 0,
    KC_ONLY_IN_NETWORK = 1 << 1,
    KC_NO_EFFECT = 1 << 2, /* on any result, so not in the key */
};

#define KC_RUNNING_TITLE "Running (none of these changes a result)"

enum { KC_STEP_MOST_FILES = 8 };

typedef struct {
    const char *name;    /* in the folder; the step itself opens those in a folder of their own */
    const char *content; /* in a few words, for the report */
    const char *option;  /* that names it in the step's command; or NULL */
} kc_step_file;

typedef struct kc_step kc_step;

typedef struct {
    const kc_step *step;
    kc_workflow *workflow;
    void *settings;
    bool is_left_out; /* a hook may set this in kincc network */

    /* For `run`. */
    const char *network;                 /* to write; or NULL */
    kc_output files[KC_STEP_MOST_FILES]; /* open if they are wanted, and committed afterwards */
    kc_names *figures;                   /* in kincc network: gets the names of those it saves */
    json_t *facts;                       /* for the report, also when the step is skipped */
} kc_step_call;

typedef kc_status kc_step_hook(kc_step_call *call, kc_error *error);

struct kc_step {
    const char *name;
    const char *summary, *synopsis, *description; /* as in kc_command; NULL if it is no command */
    unsigned traits;
    const kc_option_group *groups; /* which fill its settings; or NULL */
    size_t settings_size;
    kc_step_file files[KC_STEP_MOST_FILES];

    /* In the order of their calls. Any may be NULL. What the first three leave in the options'
     * fields goes into the key. */
    kc_step_hook *settle;   /* checks the options, before any file is read */
    kc_step_hook *check;    /* checks them against the inputs, before any step runs */
    kc_step_hook *choose;   /* in kincc network, when its turn has come */
    kc_step_hook *run;      /* unless its work is already there */
    kc_step_hook *describe; /* in kincc network: adds to the methods */
    void (*release)(void *settings);
    kc_report_section section;
};

#endif
