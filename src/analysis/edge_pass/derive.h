/* Streams a network into a derived one: fewer edges, more columns, and a line of history. */
#ifndef KC_ANALYSIS_EDGE_PASS_DERIVE_H
#define KC_ANALYSIS_EDGE_PASS_DERIVE_H

#include "analysis/edge_pass/scan.h"
#include "io/network/writer.h"

typedef struct {
    /* The command and each option that shapes the result, such as "fdr --max-q 0.05": no path,
     * time or thread count. The input's digest is added to it. */
    const char *history;
    const kc_names *columns; /* to add, or NULL; each replaces the input's of the same name */
    const bool *discards;    /* a mark for each of the input's columns to leave out, or NULL */
    const kc_params *params; /* to record in place of the input's, as a raised mincorr; or NULL */
    kc_edge_pass pass;       /* its `visit` clears `keep` and sets `values`; no `in_order` */
} kc_pass_plan;

/* The input's other columns go with their edges. Nothing appears at `output` after a failure. */
kc_status kc_pass_derive(kc_pass_input *input, const char *output, const kc_pass_plan *plan,
                         kc_network_summary *summary, kc_error *error) KC_MUST_USE;

/* For a network with the input's matrix and selection. NULL `params` are the input's too. */
kc_status kc_pass_open_writer(kc_network_writer **writer, kc_pass_input *input, const char *output,
                              const kc_params *params, const kc_names *history,
                              const kc_names *extras, kc_error *error) KC_MUST_USE;

#endif
