/* What a scan of thresholds saw, and the threshold that it chose. */
#ifndef KC_ANALYSIS_THRESHOLD_CURVE_H
#define KC_ANALYSIS_THRESHOLD_CURVE_H

#include "analysis/threshold/sweep.h"
#include "io/network/writer.h"

#include <stdio.h>

typedef struct {
    double threshold;
    int64_t pairs;
    int32_t genes;             /* that have an edge */
    int32_t largest, distinct; /* rmt: the largest component's genes; distinct eigenvalues */
    double score;              /* rmt: chi-square; powerlaw: the fit; NaN if there was no test */
    double slope;              /* powerlaw */
} kc_curve_step;

/* Release it with free(steps). */
typedef struct {
    kc_curve_step *steps;
    int32_t count;
    int32_t chosen;    /* the step, or -1 */
    kc_error why_none; /* then the cause, and after its last semicolon what to try */
} kc_curve;

/* A scan's command, with the options that are its own. */
typedef struct {
    char text[200];
} kc_curve_command;

/* Writes the edges whose exact |r| reaches the threshold, which becomes the network's mincorr.
 * The next three are for its history. */
kc_status kc_curve_cut(kc_pass_input *input, const char *output, double threshold,
                       const char *command, kc_threshold_sweep_range range, int32_t reduction,
                       kc_network_summary *summary, kc_error *error) KC_MUST_USE;

/* As tab-separated tables, with a header. */
void kc_curve_print_rmt(const kc_curve *curve, FILE *stream);
void kc_curve_print_powerlaw(const kc_curve *curve, FILE *stream);

#endif
