#include "analysis/propagate/solver.h"

#include "core/parallel.h"
#include "devices/registry.h"

/* Starting a thread is worth it for this many entries of the lists. */
enum { ENTRIES_FOR_A_THREAD = 1 << 18, TASK_ROWS = 256 };

static size_t vector_bytes(const kc_solver *solver, int vectors)
{
    return (size_t)vectors * (size_t)solver->solve.stride * sizeof(double);
}

kc_status kc_solver_open(kc_solver *solver, const kc_graph *graph, double lambda,
                         const kc_device_info *device, int threads, kc_error *error)
{
    const kc_backend_ops *engine;
    int64_t entries = graph->starts[graph->vertices];
    *solver = (kc_solver){
        .solve = {.lambda = lambda,
                  .rows = graph->vertices,
                  .stride = KC_ROUND_UP(graph->vertices, KC_PART_TERMS)},
        .host = {(const kc_long *)graph->starts, graph->neighbours, graph->weights, NULL},
        .threads = device->backend == KC_BACKEND_SERIAL
                       ? 1
                       : (int)KC_MIN(threads, 1 + entries / ENTRIES_FOR_A_THREAD)};
    solver->solve.at_neighbours = KC_ROUND_UP(2 * ((kc_long)graph->vertices + 1), 32);
    solver->solve.at_weights = solver->solve.at_neighbours + entries;
    KC_CHECK(KC_ALLOCATE(solver->host.vectors, (size_t)KC_VECTORS * (size_t)solver->solve.stride,
                         error));
    KC_CHECK(kc_registry_ops(device->backend, &engine, error));
    solver->driver = engine->driver;
    return solver->driver ? solver->driver->open(&solver->gpu, device, error) : KC_OK;
}

/* One thread cannot fill the bus, so each queue takes a share of the lists. */
static kc_status send_lists(void *context, int64_t queue, int thread, kc_error *error)
{
    kc_solver *solver = context;
    kc_long entries = solver->host.starts[solver->solve.rows],
            first = entries * queue / KC_GPU_SLOTS;
    size_t bytes = (size_t)(entries * (queue + 1) / KC_GPU_SLOTS - first) * sizeof(kc_word);
    (void)thread;
    if (bytes == 0)
        return KC_OK;
    KC_CHECK(solver->driver->upload(solver->gpu, (int)queue, solver->graph,
                                    (size_t)(solver->solve.at_neighbours + first) * sizeof(kc_word),
                                    solver->host.neighbours + first, bytes, error));
    KC_CHECK(solver->driver->upload(solver->gpu, (int)queue, solver->graph,
                                    (size_t)(solver->solve.at_weights + first) * sizeof(kc_word),
                                    solver->host.weights + first, bytes, error));
    return solver->driver->finish(solver->gpu, (int)queue, error);
}

static kc_status send_graph(kc_solver *solver, kc_error *error)
{
    const kc_gpu_driver *driver = solver->driver;
    size_t words = (size_t)(solver->solve.at_weights + solver->host.starts[solver->solve.rows]);
    KC_CHECK(driver->allocate(solver->gpu, words * sizeof(kc_word), &solver->graph, error));
    KC_CHECK(
        driver->allocate(solver->gpu, vector_bytes(solver, KC_VECTORS), &solver->vectors, error));
    KC_CHECK(driver->upload(solver->gpu, 0, solver->graph, 0, solver->host.starts,
                            ((size_t)solver->solve.rows + 1) * sizeof(kc_long), error));
    return kc_parallel_for(KC_GPU_SLOTS, KC_GPU_SLOTS, send_lists, solver, error);
}

kc_status kc_solver_send(kc_solver *solver, kc_error *error)
{
    if (!solver->driver)
        return KC_OK;
    if (!solver->graph)
        KC_CHECK(send_graph(solver, error));
    return solver->driver->upload(solver->gpu, 0, solver->vectors, 0, solver->host.vectors,
                                  vector_bytes(solver, KC_VECTOR_SCALED), error);
}

kc_status kc_solver_fetch(kc_solver *solver, int which, size_t count, kc_error *error)
{
    if (!solver->driver)
        return KC_OK;
    return solver->driver->download(solver->gpu, 0, solver->vectors, vector_bytes(solver, which),
                                    kc_solver_vector(solver, which), count * sizeof(double), error);
}

static kc_status step_on_host(void *context, int64_t task, int thread, kc_error *error)
{
    const kc_solve solve = ((const kc_solver *)context)->solve;
    const kc_system system = ((const kc_solver *)context)->host;
    int first = (int)task * TASK_ROWS, end = first + KC_MIN(TASK_ROWS, solve.threads - first);
    for (int i = first; i < end; i++)
        kc_solve_step(&solve, &system, i);
    (void)thread;
    (void)error;
    return KC_OK;
}

static kc_status run_step(kc_solver *solver, int step, int threads, kc_error *error)
{
    solver->solve.step = step;
    solver->solve.threads = threads;
    if (!solver->driver)
        return kc_parallel_for(step == KC_STEP_PULL ? solver->threads : 1,
                               KC_DIVIDE_UP(threads, TASK_ROWS), step_on_host, solver, error);
    kc_gpu_call call = {.kernel = KC_KERNEL_solve,
                        .groups = KC_DIVIDE_UP(threads, KC_GROUP_THREADS),
                        .launch = &(kc_launch){.solve = solver->solve},
                        .genes = solver->graph,
                        .arena = solver->vectors};
    return solver->driver->launch(solver->gpu, 0, &call, error);
}

kc_status kc_solver_step(kc_solver *solver, int step, double factor, kc_error *error)
{
    solver->solve.factor = factor;
    bool by_strand = solver->driver && step == KC_STEP_PULL;
    return run_step(solver, step, solver->solve.rows * (by_strand ? KC_ROW_STRANDS : 1), error);
}

kc_status kc_solver_dots(kc_solver *solver, int count, double *dots, kc_error *error)
{
    int parts = solver->solve.stride / KC_PART_TERMS;
    KC_CHECK(run_step(solver, KC_STEP_TOTAL, count * parts, error));
    KC_CHECK(kc_solver_fetch(solver, KC_VECTOR_PARTS, (size_t)count * (size_t)parts, error));
    const double *part = kc_solver_vector(solver, KC_VECTOR_PARTS);
    for (int dot = 0; dot < count; dot++) {
        dots[dot] = 0;
        for (int i = 0; i < parts; i++)
            dots[dot] += *part++;
    }
    return KC_OK;
}

void kc_solver_close(kc_solver *solver)
{
    if (solver->graph)
        solver->driver->release(solver->gpu, solver->graph);
    if (solver->vectors)
        solver->driver->release(solver->gpu, solver->vectors);
    if (solver->gpu)
        solver->driver->close(solver->gpu);
    free(solver->host.vectors);
    *solver = (kc_solver){0};
}
