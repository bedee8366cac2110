/* Streams a network into a derived one: fewer edges, more columns, and a line of history. */
#ifndef KC_STEPS_DERIVE_H
#define KC_STEPS_DERIVE_H

#include "io/network/writer.h"
#include "steps/scan.h"

typedef struct {
    /* The command and each option that shapes the result, such as "fdr --max-q 0.05": no path,
     * time or thread count. The input's digest is added to it. */
    const char *history;
    const kc_names *columns; /* to add, or NULL; each replaces the input's of the same name */
    const bool *discards;    /* a mark for each of the input's columns to leave out, or NULL */
    const kc_params *params; /* to record in place of the input's, as a raised mincorr; or NULL */
    kc_step_pass pass;       /* its `visit` clears `keep` and sets `values` */
} kc_step_plan;

/* The input's other columns go with their edges. Nothing appears at `output` after a failure. */
kc_status kc_step_derive(kc_step_input *input, const char *output, const kc_step_plan *plan,
                         kc_network_summary *summary, kc_error *error) KC_MUST_USE;

/* For a history: the shortest text that reads back as this number. It is `text`. */
const char *kc_step_number(double value, char text[32]);

#endif
