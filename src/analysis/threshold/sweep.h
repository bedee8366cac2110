/* A falling series of thresholds, and the links that join a network at each. A link is a pair of
 * genes with one r. */
#ifndef KC_ANALYSIS_THRESHOLD_SWEEP_H
#define KC_ANALYSIS_THRESHOLD_SWEEP_H

#include "analysis/edge_pass/input.h"

enum { KC_SWEEP_MOST_STEPS = 100001 };

typedef struct {
    double start, step, stop; /* a stop below the network's mincorr counts as that */
} kc_threshold_sweep_range;

/* Which of a pair's clusters gives its r. */
enum { KC_REDUCTION_MAXCORR, KC_REDUCTION_MAXSIZE, KC_REDUCTION_FIRST };
extern const char *const kc_reduction_names[];

typedef struct {
    int32_t source, target; /* source > target; equal for a gene that joins with no partner */
    float r;
} kc_threshold_sweep_link;

/* A zeroed one may be closed. */
typedef struct {
    int32_t genes, steps;
    double *thresholds;
    const kc_names *names; /* or NULL */
    int64_t *starts;       /* of each step's links, and the end of the last */

    /* Private: the links of some steps are held at a time. */
    kc_pass_input *input;
    int32_t reduction, band_begin, band_end;
    int64_t band_room;
    kc_threshold_sweep_link *band;
} kc_threshold_sweep;

/* A usage error, naming the flags, for a range with no steps or too many. */
kc_status kc_threshold_sweep_check(kc_threshold_sweep_range range, kc_error *error) KC_MUST_USE;

/* The thresholds are decimal, and each link is placed by its exact |r|. */
kc_status kc_threshold_sweep_open(kc_threshold_sweep *sweep, kc_pass_input *input,
                                  kc_threshold_sweep_range range, int32_t reduction,
                                  kc_error *error) KC_MUST_USE;

/* KINC's sweep: thresholds step in float32, and a gene joins only by a link to an earlier one,
 * along with a link to itself. A given link of a gene to itself only lets it join. */
kc_status kc_threshold_sweep_open_as_kinc(kc_threshold_sweep *sweep,
                                          const kc_threshold_sweep_link *links, size_t count,
                                          int32_t genes, kc_threshold_sweep_range range,
                                          kc_error *error) KC_MUST_USE;

/* The links that join at this step, valid until the next call. */
kc_status kc_threshold_sweep_links(kc_threshold_sweep *sweep, int32_t step,
                                   const kc_threshold_sweep_link **links, int64_t *count,
                                   kc_error *error) KC_MUST_USE;

void kc_threshold_sweep_close(kc_threshold_sweep *sweep);

#endif
