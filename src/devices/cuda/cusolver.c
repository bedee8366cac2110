#include "config.h"

#include "devices/cuda/cusolver.h"

#ifdef KC_HAVE_CUDA

#include "devices/cuda/library.h"

#include <dlfcn.h>

/* From cusolverDn.h, which a toolkit need not have. */
enum { VALUES_ONLY = 0, LOWER_TRIANGLE = 0, FLOAT64 = 1 };
enum { ALIGNMENT = 256, GROWTH_STEP = 16 << 20 };

struct kc_cusolver {
    int (*create)(void **handle);
    int (*destroy)(void *handle);
    int (*create_params)(void **params);
    int (*destroy_params)(void *params);
    int (*measure)(void *handle, void *params, int job, int triangle, int64_t order,
                   int matrix_type, const void *matrix, int64_t stride, int values_type,
                   const void *values, int work_type, size_t *gpu_bytes, size_t *host_bytes);
    int (*solve)(void *handle, void *params, int job, int triangle, int64_t order, int matrix_type,
                 void *matrix, int64_t stride, int values_type, void *values, int work_type,
                 void *gpu_work, size_t gpu_bytes, void *host_work, size_t host_bytes, int *info);
    CUdevice device;
    CUcontext context;
    void *handle, *params;
    CUdeviceptr block; /* one, reused by every solve, and replaced only by a larger one */
    size_t block_bytes;
    kc_bytes host_work;
};

bool kc_cusolver_has_gpu(void)
{
    kc_error absence;
    return kc_cuda_start(&absence) == KC_OK;
}

static kc_status load(kc_cusolver *solver, kc_error *error)
{
    static const char *const names[] = {"libcusolver.so.12", "libcusolver.so.11",
                                        "/usr/local/cuda/lib64/libcusolver.so.12",
                                        "/usr/local/cuda/lib64/libcusolver.so.11"};
    void *library = NULL;
    for (size_t i = 0; i < KC_COUNT_OF(names) && !library; i++)
        library = dlopen(names[i], RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return kc_fail(error, "cuSOLVER (libcusolver.so.12 or .11) cannot be loaded; install it "
                              "and put its folder in LD_LIBRARY_PATH");
    *(void **)&solver->create = dlsym(library, "cusolverDnCreate");
    *(void **)&solver->destroy = dlsym(library, "cusolverDnDestroy");
    *(void **)&solver->create_params = dlsym(library, "cusolverDnCreateParams");
    *(void **)&solver->destroy_params = dlsym(library, "cusolverDnDestroyParams");
    *(void **)&solver->measure = dlsym(library, "cusolverDnXsyevd_bufferSize");
    *(void **)&solver->solve = dlsym(library, "cusolverDnXsyevd");
    if (!solver->create || !solver->destroy || !solver->create_params || !solver->destroy_params ||
        !solver->measure || !solver->solve)
        return kc_fail(error, "cuSOLVER is older than CUDA 11.1; update it");
    return KC_OK;
}

static kc_status check(int code, const char *action, kc_error *error)
{
    if (code != 0)
        return kc_fail(error, "cuSOLVER cannot %s (status %d)", action, code);
    return KC_OK;
}

kc_status kc_cusolver_open(kc_cusolver **solver, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(*solver, 1, error));
    kc_cusolver *made = *solver;
    if (!kc_cusolver_has_gpu())
        return kc_fail(error, "--solver cusolver needs a CUDA GPU and a recent driver, and kincc "
                              "doctor says what is missing; or use --solver lapack");
    KC_CHECK(load(made, error));
    KC_CHECK(kc_cuda_check(kc_cuda.cuDeviceGet(&made->device, 0), "find the GPU", error));
    KC_CHECK(kc_cuda_check(kc_cuda.cuDevicePrimaryCtxRetain(&made->context, made->device),
                           "open the GPU", error));
    kc_cuda.cuCtxSetCurrent(made->context);
    KC_CHECK(check(made->create(&made->handle), "start", error));
    return check(made->create_params(&made->params), "start", error);
}

static kc_status make_room(kc_cusolver *solver, size_t bytes, kc_error *error)
{
    if (bytes <= solver->block_bytes)
        return KC_OK;
    if (solver->block)
        kc_cuda.cuMemFree(solver->block);
    solver->block = solver->block_bytes = 0;
    bytes = KC_ROUND_UP(bytes, GROWTH_STEP);
    if (kc_cuda.cuMemAlloc(&solver->block, bytes) != CUDA_SUCCESS)
        return kc_fail(error, "the GPU lacks %zu MiB for one component", bytes >> 20);
    solver->block_bytes = bytes;
    return KC_OK;
}

static kc_status fetch(void *host, CUdeviceptr from, size_t bytes, kc_error *error)
{
    KC_CHECK(
        kc_cuda_check(kc_cuda.cuMemcpyDtoHAsync(host, from, bytes, NULL), "read the GPU", error));
    return kc_cuda_check(kc_cuda.cuStreamSynchronize(NULL), "find eigenvalues", error);
}

kc_status kc_cusolver_solve(kc_cusolver *solver, const double *matrix, int64_t order,
                            double *values, kc_error *error)
{
    size_t value_bytes = (size_t)order * sizeof(double), matrix_bytes = (size_t)order * value_bytes;
    size_t at_values = KC_ROUND_UP(matrix_bytes, ALIGNMENT);
    size_t at_info = at_values + KC_ROUND_UP(value_bytes, ALIGNMENT), at_work = at_info + ALIGNMENT;
    size_t gpu_bytes = 0, host_bytes = 0;
    int info = 0;
    kc_cuda.cuCtxSetCurrent(solver->context);
    KC_CHECK(make_room(solver, at_work, error));
    KC_CHECK(check(solver->measure(solver->handle, solver->params, VALUES_ONLY, LOWER_TRIANGLE,
                                   order, FLOAT64, (void *)solver->block, order, FLOAT64,
                                   (void *)(solver->block + at_values), FLOAT64, &gpu_bytes,
                                   &host_bytes),
                   "size its workspace", error));
    KC_CHECK(make_room(solver, at_work + gpu_bytes, error));
    KC_CHECK(kc_bytes_reserve(&solver->host_work, host_bytes + 1, error));
    CUdeviceptr block = solver->block;
    KC_CHECK(kc_cuda_check(kc_cuda.cuMemcpyHtoDAsync(block, matrix, matrix_bytes, NULL),
                           "write to the GPU", error));
    KC_CHECK(
        check(solver->solve(solver->handle, solver->params, VALUES_ONLY, LOWER_TRIANGLE, order,
                            FLOAT64, (void *)block, order, FLOAT64, (void *)(block + at_values),
                            FLOAT64, (void *)(block + at_work), gpu_bytes, solver->host_work.data,
                            host_bytes, (int *)(block + at_info)),
              "find eigenvalues", error));
    KC_CHECK(fetch(&info, block + at_info, sizeof info, error));
    KC_CHECK(check(info, "converge", error));
    return fetch(values, block + at_values, value_bytes, error);
}

void kc_cusolver_close(kc_cusolver *solver)
{
    if (solver && solver->context) {
        kc_cuda.cuCtxSetCurrent(solver->context);
        if (solver->block)
            kc_cuda.cuMemFree(solver->block);
        if (solver->params)
            solver->destroy_params(solver->params);
        if (solver->handle)
            solver->destroy(solver->handle);
        kc_cuda.cuDevicePrimaryCtxRelease(solver->device);
        kc_bytes_free(&solver->host_work);
    }
    free(solver);
}

#else

#include <stddef.h>

bool kc_cusolver_has_gpu(void)
{
    return false;
}

kc_status kc_cusolver_open(kc_cusolver **solver, kc_error *error)
{
    *solver = NULL;
    return kc_fail(error, "--solver cusolver: this kincc was built without CUDA; build it with "
                          "--with-cuda, or use --solver lapack");
}

kc_status kc_cusolver_solve(kc_cusolver *solver, const double *matrix, int64_t order,
                            double *values, kc_error *error)
{
    (void)matrix, (void)order, (void)values;
    return kc_cusolver_open(&solver, error);
}

void kc_cusolver_close(kc_cusolver *solver)
{
    (void)solver;
}

#endif
