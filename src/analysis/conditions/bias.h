/* Drops the edges that only one gene's expression, or its missing values, could have made. */
#ifndef KC_ANALYSIS_CONDITIONS_BIAS_H
#define KC_ANALYSIS_CONDITIONS_BIAS_H

#include "analysis/edge_pass/input.h"
#include "io/annotations/annotations.h"
#include "io/network/writer.h"

#define KC_BIAS_SHIFT_COLUMN "shift_log10_p" /* of the gene that shifts less */

typedef struct {
    double max_shift_p, min_missing_p, max_mismatch;
    const char *base; /* COLUMN,LABEL: the samples to compare a cluster with; NULL for all others */
} kc_bias_options;

typedef struct {
    int64_t one_sided, unlike_gaps; /* edges dropped; one may count in both */
    int64_t untested;               /* edges whose shift could not be tested */
    kc_network_summary file;
} kc_bias_outcome;

/* `annotations` is read only for a base. */
kc_status kc_filter_bias(kc_pass_input *input, const char *output, const kc_bias_options *options,
                         const kc_annotations *annotations, kc_bias_outcome *outcome,
                         kc_error *error) KC_MUST_USE;

#endif
