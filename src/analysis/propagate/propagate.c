/* L sends one vector of each connected component to 0, which is what makes A nearly singular at a
 * large lambda. That part of the solution is known at once, so conjugate gradients get the rest. */
#include "analysis/propagate/propagate.h"

#include "analysis/propagate/solver.h"
#include "core/clock.h"

#define TOLERANCE 1e-14

/* At a large lambda the tolerance is met long before the genes' order is settled. So the solve goes
 * on until this share of its first residual is left, for as long as it keeps halving it. */
#define SETTLED_SHARE 1e-10
#define ROUGH_SHARE 1e-5
enum { PATIENCE = 50, MOST_ROUNDS = 4 };

struct kc_propagator {
    const kc_graph *graph;
    const kc_device_info *device;
    bool is_rough;
    const bool *seeds;
    const kc_propagation *settings;
    kc_propagation_outcome outcome;
    kc_solver solver;
    int32_t *component_of, components;
    double *along, *length; /* by component */
    double matrix_norm, seeds_norm;
};

static double *vector(const kc_propagator *work, int which)
{
    return kc_solver_vector(&work->solver, which);
}

/* A's largest diagonal entry stands for its norm. No norm is smaller, so the test holds in any. */
static void build_matrix(kc_propagator *work)
{
    const kc_graph *graph = work->graph;
    for (int32_t v = 0; v < graph->vertices; v++) {
        double degree = 0;
        for (int64_t i = graph->starts[v]; i < graph->starts[v + 1]; i++)
            degree += graph->weights[i];
        double scale = work->settings->normalised && degree > 0 ? 1 / sqrt(degree) : 1;
        double diagonal = 1 + work->settings->lambda * scale * scale * degree;
        vector(work, KC_VECTOR_SCALE)[v] = scale;
        vector(work, KC_VECTOR_PRECONDITIONER)[v] = 1 / diagonal;
        work->length[work->component_of[v]] += 1 / scale / scale;
        work->matrix_norm = KC_MAX(work->matrix_norm, diagonal);
    }
}

static void place_seeds(kc_propagator *work)
{
    double seeds = 0;
    memset(vector(work, KC_VECTOR_BASE), 0, (size_t)work->graph->vertices * sizeof(double));
    for (int32_t v = 0; v < work->graph->vertices; v++)
        seeds += vector(work, KC_VECTOR_RESIDUAL)[v] = work->seeds[work->graph->gene_of[v]];
    work->seeds_norm = sqrt(seeds);
}

static double limit_for(const kc_propagator *work, double solution_squared)
{
    return TOLERANCE * (work->matrix_norm * sqrt(solution_squared) + work->seeds_norm);
}

/* Takes out of `values` the part that L sends to 0, and adds it to `taken` unless that is NULL. */
static void take_level_part(kc_propagator *work, double *values, double *taken)
{
    const double *scale = vector(work, KC_VECTOR_SCALE);
    memset(work->along, 0, (size_t)work->components * sizeof *work->along);
    for (int32_t v = 0; v < work->graph->vertices; v++)
        work->along[work->component_of[v]] += values[v] / scale[v];
    for (int32_t c = 0; c < work->components; c++)
        work->along[c] /= work->length[c];
    for (int32_t v = 0; v < work->graph->vertices; v++) {
        double part = work->along[work->component_of[v]] / scale[v];
        values[v] -= part;
        if (taken)
            taken[v] += part;
    }
}

static kc_status multiply(kc_solver *solver, double old_share, kc_error *error)
{
    KC_CHECK(kc_solver_step(solver, KC_STEP_AIM, old_share, error));
    KC_CHECK(kc_solver_step(solver, KC_STEP_PULL, 0, error));
    return kc_solver_step(solver, KC_STEP_APPLY, 0, error);
}

static kc_status conjugate_gradients(kc_propagator *work, kc_error *error)
{
    kc_solver *solver = &work->solver;
    double dots[KC_DOTS], previous = INFINITY, move = 0, settled = 0, best = INFINITY, curvature;
    for (int64_t done = 0, best_at = 0;; done++, work->outcome.iterations++) {
        KC_CHECK(kc_solver_step(solver, KC_STEP_MOVE, move, error));
        KC_CHECK(kc_solver_dots(solver, KC_DOTS, dots, error));
        double residual = sqrt(dots[KC_DOT_RESIDUAL]);
        if (done == 0)
            settled = (work->is_rough ? ROUGH_SHARE : SETTLED_SHARE) * residual;
        if (residual < best / 2) {
            best = residual;
            best_at = done;
        }
        bool met = residual <= limit_for(work, dots[KC_DOT_SOLUTION]) / 2 ||
                   (work->is_rough && residual <= settled);
        if ((met && (residual <= settled || done > best_at + PATIENCE)) ||
            work->outcome.iterations >= work->settings->max_iterations)
            return KC_OK;
        KC_CHECK(multiply(solver, dots[KC_DOT_MAIN] / previous, error));
        KC_CHECK(kc_solver_dots(solver, 1, &curvature, error));
        if (!(curvature > 0))
            return KC_OK; /* the true residual decides */
        previous = dots[KC_DOT_MAIN];
        move = previous / curvature;
    }
}

/* Always on the host, so that it also checks the device. Leaves the residual in its vector. */
static kc_status measure_residual(kc_propagator *work, kc_error *error)
{
    kc_solver on_host = work->solver;
    size_t bytes = (size_t)work->graph->vertices * sizeof(double);
    double *solution = vector(work, KC_VECTOR_BASE), *residual = vector(work, KC_VECTOR_RESIDUAL);
    double residual_squared = 0, solution_squared = 0;
    on_host.driver = NULL;
    memset(residual, 0, bytes);
    memcpy(vector(work, KC_VECTOR_DIRECTION), solution, bytes);
    KC_CHECK(multiply(&on_host, 1, error));
    for (int32_t v = 0; v < work->graph->vertices; v++) {
        residual[v] = work->seeds[work->graph->gene_of[v]] - vector(work, KC_VECTOR_IMAGE)[v];
        residual_squared += residual[v] * residual[v];
        solution_squared += solution[v] * solution[v];
    }
    work->outcome.residual = sqrt(residual_squared);
    work->outcome.limit = limit_for(work, solution_squared);
    return KC_OK;
}

/* Solves for what the residual still lacks, and adds that to the base. */
static kc_status refine(kc_propagator *work, kc_error *error)
{
    size_t count = (size_t)work->graph->vertices;
    double *base = vector(work, KC_VECTOR_BASE), *correction = vector(work, KC_VECTOR_CORRECTION);
    take_level_part(work, vector(work, KC_VECTOR_RESIDUAL), base);
    memset(correction, 0, count * sizeof *correction);
    KC_CHECK(kc_solver_send(&work->solver, error));
    KC_CHECK(conjugate_gradients(work, error));
    KC_CHECK(kc_solver_fetch(&work->solver, KC_VECTOR_CORRECTION, count, error));
    take_level_part(work, correction, NULL);
    for (size_t v = 0; v < count; v++)
        base[v] += correction[v];
    return work->is_rough && work->outcome.iterations < work->settings->max_iterations
               ? KC_OK
               : measure_residual(work, error);
}

static kc_status solve(kc_propagator *work, kc_error *error)
{
    kc_propagation_outcome *outcome = &work->outcome;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        KC_CHECK(refine(work, error));
        if (outcome->residual <= outcome->limit)
            return KC_OK;
        if (outcome->iterations >= work->settings->max_iterations)
            return kc_fail(error,
                           "the solve did not converge in %lld iterations: its residual is %.3g, "
                           "and must be %.3g at most; raise --max-iterations, or lower --lambda",
                           (long long)outcome->iterations, outcome->residual, outcome->limit);
    }
    return kc_fail(error,
                   "the solve did not converge: its true residual stays at %.3g, and must be %.3g "
                   "at most; check the device with kincc doctor, or lower --lambda",
                   outcome->residual, outcome->limit);
}

kc_status kc_propagator_open(kc_propagator **propagator, const kc_graph *graph,
                             const kc_propagation *settings, const kc_device_info *device,
                             kc_error *error)
{
    kc_status status;
    KC_CHECK(KC_ALLOCATE(*propagator, 1, error));
    kc_propagator *work = *propagator;
    *work = (kc_propagator){.graph = graph, .device = device, .settings = settings};
    KC_TRY(
        kc_solver_open(&work->solver, graph, settings->lambda, device, settings->threads, error));
    KC_TRY(KC_ALLOCATE(work->component_of, graph->vertices, error));
    KC_TRY(kc_graph_components(graph, work->component_of, &work->components, error));
    KC_TRY(KC_ALLOCATE(work->along, work->components, error));
    KC_TRY(KC_ALLOCATE(work->length, work->components, error));
    build_matrix(work);
cleanup:
    if (status != KC_OK)
        kc_error_prefix(error, "%s", device->name);
    return status;
}

kc_status kc_propagate(kc_propagator *work, const bool *seeds, double *scores,
                       kc_propagation_outcome *outcome, kc_error *error)
{
    double start = kc_clock_now();
    work->seeds = seeds;
    work->is_rough = !outcome;
    work->outcome = (kc_propagation_outcome){0};
    place_seeds(work);
    kc_status status = solve(work, error);
    if (status != KC_OK)
        kc_error_prefix(error, "%s", work->device->name);
    work->outcome.seconds = kc_clock_now() - start;
    if (outcome)
        *outcome = work->outcome;
    memcpy(scores, vector(work, KC_VECTOR_BASE), (size_t)work->graph->vertices * sizeof *scores);
    return status;
}

void kc_propagator_close(kc_propagator *work)
{
    if (!work)
        return;
    kc_solver_close(&work->solver);
    free(work->component_of);
    free(work->along);
    free(work->length);
    free(work);
}
