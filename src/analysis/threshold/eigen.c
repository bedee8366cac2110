#include "analysis/threshold/eigen.h"

#include "core/log.h"
#include "core/memory.h"
#include "devices/cuda/cusolver.h"

#include <dlfcn.h>
#include <gsl/gsl_eigen.h>
#include <gsl/gsl_errno.h>
#include <pthread.h>
#include <stdbool.h>

enum { LEAST_TWO_STAGE_ORDER = 1200, LEAST_GPU_ORDER = 1500 };

const char *const kc_solver_names[] = {"auto", "lapack", "gsl", "cusolver", NULL};

/* Fortran passes the lengths of the two texts last. */
typedef void (*lapack_routine)(const char *job, const char *triangle, const int *order,
                               double *matrix, const int *stride, double *values, double *work,
                               const int *work_length, int *info, size_t, size_t);

struct kc_eigen {
    int32_t kind; /* never auto */
    lapack_routine one_stage, two_stage;
    void (*set_openmp_threads)(int); /* of the calling thread, if the library uses OpenMP */
    bool is_serial;                  /* it may not be called from two threads at once */
    pthread_mutex_t serial_lock, gpu_lock;
    bool may_try_gpu, has_used_gpu;
    int32_t least_failed_order; /* on the GPU; 0: none */
    kc_cusolver *gpu;
};

static void ask_about_threads(kc_eigen *solver, void *library)
{
    enum { SEQUENTIAL, PTHREADS, OPENMP };
    int (*get_parallel)(void);
    void (*set_threads)(int);
    *(void **)&get_parallel = dlsym(library, "openblas_get_parallel");
    *(void **)&set_threads = dlsym(library, "openblas_set_num_threads");
    if (!get_parallel || !set_threads)
        return;
    set_threads(1);
    solver->is_serial = get_parallel() == SEQUENTIAL;
    if (get_parallel() == OPENMP)
        *(void **)&solver->set_openmp_threads = dlsym(library, "omp_set_num_threads");
}

/* Not linked, as OpenBLAS starts its threads before main. With 0.3.21 on two cores, that takes
 * every command's start from 17 ms of CPU time to 22, and its address space from 80 MiB to 254;
 * under `ulimit -v 200000`, even --version hangs. */
static kc_status load_lapack(kc_eigen *solver, kc_error *error)
{
    /* Our own threads each solve a matrix, so that their number changes no bit. */
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    void *library = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        library = dlopen("liblapack.so.3", RTLD_NOW | RTLD_LOCAL);
    if (library) {
        *(void **)&solver->one_stage = dlsym(library, "dsyev_");
        *(void **)&solver->two_stage = dlsym(library, "dsyev_2stage_");
        ask_about_threads(solver, library);
    }
    if (!solver->one_stage)
        return kc_fail(error, "LAPACK (libopenblas.so.0 or liblapack.so.3) is not installed; "
                              "install OpenBLAS, or load its module");
    return KC_OK;
}

kc_status kc_eigen_open(kc_eigen **solver, int32_t kind, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(*solver, 1, error));
    kc_eigen *made = *solver;
    pthread_mutex_init(&made->serial_lock, NULL);
    pthread_mutex_init(&made->gpu_lock, NULL);
    gsl_set_error_handler_off();
    made->kind = kind;
    if (kind == KC_SOLVER_CUSOLVER)
        return kc_cusolver_open(&made->gpu, error);
    if (kind == KC_SOLVER_LAPACK || kind == KC_SOLVER_GSL)
        return kind == KC_SOLVER_LAPACK ? load_lapack(made, error) : KC_OK;
    kc_error absence;
    made->may_try_gpu = kind == KC_SOLVER_AUTO;
    made->kind = load_lapack(made, &absence) == KC_OK ? KC_SOLVER_LAPACK : KC_SOLVER_GSL;
    if (made->kind == KC_SOLVER_GSL)
        kc_log_warning("using gsl, which is slower, as %s", absence.message);
    return KC_OK;
}

static kc_status solve_by_lapack(kc_eigen *solver, double *matrix, int order, double *values,
                                 kc_error *error)
{
    lapack_routine solve =
        order >= LEAST_TWO_STAGE_ORDER && solver->two_stage ? solver->two_stage : solver->one_stage;
    double wanted = 0, *work;
    int length = -1, info = 0;
    solve("N", "L", &order, matrix, &order, values, &wanted, &length, &info, 1, 1);
    length = (int)wanted;
    KC_CHECK(KC_ALLOCATE(work, length + 1, error));
    if (solver->set_openmp_threads)
        solver->set_openmp_threads(1);
    if (solver->is_serial)
        pthread_mutex_lock(&solver->serial_lock);
    solve("N", "L", &order, matrix, &order, values, work, &length, &info, 1, 1);
    if (solver->is_serial)
        pthread_mutex_unlock(&solver->serial_lock);
    free(work);
    if (info != 0)
        return kc_fail(error,
                       "LAPACK failed on a component of %d genes (info %d); try --solver gsl",
                       order, info);
    return KC_OK;
}

static kc_status solve_by_gsl(double *matrix, size_t order, double *values, kc_error *error)
{
    gsl_matrix_view matrix_view = gsl_matrix_view_array(matrix, order, order);
    gsl_vector_view values_view = gsl_vector_view_array(values, order);
    gsl_eigen_symm_workspace *work = gsl_eigen_symm_alloc(order);
    int code = work ? gsl_eigen_symm(&matrix_view.matrix, &values_view.vector, work) : GSL_ENOMEM;
    gsl_eigen_symm_free(work);
    if (code != GSL_SUCCESS)
        return kc_fail(error, "GSL failed on a component of %zu genes (%s); try --solver lapack",
                       order, gsl_strerror(code));
    return KC_OK;
}

/* Starting a GPU takes a second, so auto waits for a matrix that repays it. */
static void try_gpu(kc_eigen *solver)
{
    kc_error absence;
    solver->may_try_gpu = false;
    if (!kc_cusolver_has_gpu() || kc_cusolver_open(&solver->gpu, &absence) == KC_OK)
        return;
    kc_log_warning("not using the GPU: %s", absence.message);
    kc_cusolver_close(solver->gpu);
    solver->gpu = NULL;
}

/* The matrix is left as it was. What failed is not tried again at that size or above. */
static bool solve_on_gpu(kc_eigen *solver, const double *matrix, int32_t order, double *values,
                         kc_error *error)
{
    if (solver->may_try_gpu)
        try_gpu(solver);
    if (!solver->gpu || (solver->least_failed_order > 0 && order >= solver->least_failed_order))
        return false;
    if (kc_cusolver_solve(solver->gpu, matrix, order, values, error) == KC_OK) {
        solver->has_used_gpu = true;
        return true;
    }
    if (solver->kind == KC_SOLVER_CUSOLVER)
        return false;
    if (solver->least_failed_order == 0)
        kc_log_warning("the GPU failed on a component of %d genes (%s); going on with %s, which is "
                       "slower, for those that it cannot do",
                       order, error->message, kc_solver_names[solver->kind]);
    solver->least_failed_order = order;
    return false;
}

kc_status kc_eigen_solve(kc_eigen *solver, double *matrix, int32_t order, double *values,
                         kc_error *error)
{
    if (order <= 2) {
        values[0] = order == 1 ? matrix[0] : matrix[0] - matrix[1];
        values[order - 1] = order == 1 ? matrix[0] : matrix[0] + matrix[1];
        return KC_OK;
    }
    if (solver->kind == KC_SOLVER_CUSOLVER || order >= LEAST_GPU_ORDER) {
        pthread_mutex_lock(&solver->gpu_lock);
        kc_error cause;
        bool is_solved = solve_on_gpu(solver, matrix, order, values, &cause);
        pthread_mutex_unlock(&solver->gpu_lock);
        if (is_solved)
            return KC_OK;
        if (solver->kind == KC_SOLVER_CUSOLVER)
            return kc_fail(error, "%.1500s; use --solver auto or lapack", cause.message);
    }
    return solver->kind == KC_SOLVER_GSL ? solve_by_gsl(matrix, (size_t)order, values, error)
                                         : solve_by_lapack(solver, matrix, order, values, error);
}

const char *kc_eigen_describe(const kc_eigen *solver)
{
    if (!solver->has_used_gpu || solver->kind == KC_SOLVER_CUSOLVER)
        return kc_solver_names[solver->kind];
    return solver->kind == KC_SOLVER_GSL ? "gsl and cusolver" : "lapack and cusolver";
}

void kc_eigen_close(kc_eigen *solver)
{
    if (!solver)
        return;
    kc_cusolver_close(solver->gpu);
    pthread_mutex_destroy(&solver->serial_lock);
    pthread_mutex_destroy(&solver->gpu_lock);
    free(solver);
}
