/* Runs the steps of kernels/laplacian.h on this machine's cores or on a GPU. */
#ifndef KC_ANALYSIS_PROPAGATE_SOLVER_H
#define KC_ANALYSIS_PROPAGATE_SOLVER_H

#include "analysis/graph/graph.h"
#include "devices/gpu/driver.h"

/* The host always has the graph and a set of vectors; with a driver, the GPU has copies. */
typedef struct {
    kc_solve solve;
    kc_system host;
    int threads;
    const kc_gpu_driver *driver; /* NULL: the host's cores */
    kc_gpu *gpu;
    kc_gpu_memory graph, vectors;
} kc_solver;

/* Starts the device. Close the solver also after a failure. */
kc_status kc_solver_open(kc_solver *solver, const kc_graph *graph, double lambda,
                         const kc_device_info *device, int threads, kc_error *error) KC_MUST_USE;

static inline double *kc_solver_vector(const kc_solver *solver, int which)
{
    return solver->host.vectors + (size_t)which * (size_t)solver->solve.stride;
}

/* These two do nothing without a GPU. The graph is sent with the first vectors. */
kc_status kc_solver_send(kc_solver *solver, kc_error *error) KC_MUST_USE;
kc_status kc_solver_fetch(kc_solver *solver, int which, size_t count, kc_error *error) KC_MUST_USE;

/* Any step but the last. */
kc_status kc_solver_step(kc_solver *solver, int step, double factor, kc_error *error) KC_MUST_USE;

/* The first `count` dot products, from the terms that the last step left. */
kc_status kc_solver_dots(kc_solver *solver, int count, double *dots, kc_error *error) KC_MUST_USE;

void kc_solver_close(kc_solver *solver);

#endif
