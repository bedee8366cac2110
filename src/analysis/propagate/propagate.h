/* Closeness to a set of seeds: solves (I + lambda L) x = s, to the same bits on any device. */
#ifndef KC_ANALYSIS_PROPAGATE_PROPAGATE_H
#define KC_ANALYSIS_PROPAGATE_PROPAGATE_H

#include "analysis/graph/graph.h"
#include "devices/device.h"
#include "kernels/laplacian.h"

typedef struct {
    double lambda;
    bool normalised; /* L is D^-1/2 (D - W) D^-1/2 */
    int64_t max_iterations;
    int32_t draws; /* of random seeds */
    int threads;   /* at least 1 */
} kc_propagation;

typedef struct {
    int64_t iterations;
    double residual,
        limit; /* |s - Ax| of the scores as returned, and the most that converged allows */
    double
        seconds; /* of the solve, with its transfers; without starting the device or building A */
} kc_propagation_outcome;

typedef struct kc_propagator kc_propagator;

/* The graph was read with a multiple of KC_ROW_STRANDS. All three must outlive the propagator.
 * Close it also after a failure. */
kc_status kc_propagator_open(kc_propagator **propagator, const kc_graph *graph,
                             const kc_propagation *settings, const kc_device_info *device,
                             kc_error *error) KC_MUST_USE;

/* `seeds` is by gene, `scores` by vertex. A solve that does not converge is an error. With no
 * `outcome` it stops at about four digits, which do for random seeds. */
kc_status kc_propagate(kc_propagator *work, const bool *seeds, double *scores,
                       kc_propagation_outcome *outcome, kc_error *error) KC_MUST_USE;

/* Accepts NULL. */
void kc_propagator_close(kc_propagator *work);

#endif
