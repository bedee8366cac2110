/* The cuda back end. */
#include "devices/cuda/library.h"
#include "devices/gpu/backend.h"

KC_EMBED(kc_cuda_image, "src/devices/cuda/kernels.fatbin");

/* The bus is several times faster from pinned memory, so large copies pass through two pinned
 * buffers: the host fills or empties one while the other is in flight. */
enum { STAGE_BYTES = KC_GPU_STAGING_BYTES / 2 };

enum { UNSUPPORTED_PTX = 222 }; /* which CUDA 11.0 has no name for */

typedef struct {
    kc_gpu gpu;
    CUdevice device;
    CUcontext context;
    CUmodule module;
    CUfunction kernels[KC_KERNEL_COUNT];
    CUstream streams[KC_GPU_SLOTS];
    void *staging;
    unsigned turns[KC_GPU_SLOTS];
} cuda_gpu;

/* Any thread may call, so each call first makes the device's context its own. */
static cuda_gpu *enter(kc_gpu *gpu)
{
    cuda_gpu *cuda = (cuda_gpu *)gpu;
    kc_cuda.cuCtxSetCurrent(cuda->context);
    return cuda;
}

static kc_status load_kernels(cuda_gpu *cuda, int index, kc_error *error)
{
    static const char *const names[] = {KC_GPU_KERNELS(KC_NAME_KERNEL)
                                            KC_GPU_SCREENS(KC_NAME_KERNEL)};
    CUresult result = kc_cuda.cuModuleLoadData(&cuda->module, kc_cuda_image);
    for (int k = 0; k < KC_KERNEL_COUNT && result == CUDA_SUCCESS; k++)
        result = kc_cuda.cuModuleGetFunction(&cuda->kernels[k], cuda->module, names[k]);
    if (result != CUDA_SUCCESS && result != CUDA_ERROR_OUT_OF_MEMORY)
        KC_CHECK(kc_cuda_check_generation(index, error));
    if ((int)result != UNSUPPORTED_PTX)
        return kc_cuda_check(result, "load the kernels", error);
    return kc_fail(error, "its driver is too old for this build's PTX; update the driver, build "
                          "again with its generation in CUDA_ARCHS, or use --backend opencl");
}

static kc_status open_gpu(kc_gpu **gpu, const kc_device_info *info, kc_error *error)
{
    cuda_gpu *cuda;
    size_t total;
    KC_CHECK(kc_cuda_start(error));
    KC_CHECK(KC_ALLOCATE(cuda, 1, error));
    *gpu = &cuda->gpu;
    KC_CHECK(kc_cuda_check(kc_cuda.cuDeviceGet(&cuda->device, info->index), "find the GPU", error));
    /* Waiting threads sleep, and leave their cores to CPU workers. */
    KC_CHECK(
        kc_cuda_check(kc_cuda.cuDevicePrimaryCtxSetFlags(cuda->device, CU_CTX_SCHED_BLOCKING_SYNC),
                      "set up the GPU", error));
    KC_CHECK(kc_cuda_check(kc_cuda.cuDevicePrimaryCtxRetain(&cuda->context, cuda->device),
                           "open the GPU", error));
    KC_CHECK(load_kernels(enter(*gpu), info->index, error));
    KC_CHECK(kc_cuda_check(
        kc_cuda.cuMemAllocHost(&cuda->staging, (size_t)KC_GPU_SLOTS * KC_GPU_STAGING_BYTES),
        "pin memory", error));
    for (int s = 0; s < KC_GPU_SLOTS; s++)
        KC_CHECK(kc_cuda_check(kc_cuda.cuStreamCreate(&cuda->streams[s], CU_STREAM_NON_BLOCKING),
                               "make a stream", error));
    KC_CHECK(kc_cuda_check(kc_cuda.cuDeviceGetAttribute(&cuda->gpu.units,
                                                        CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
                                                        cuda->device),
                           "size the GPU", error));
    return kc_cuda_check(kc_cuda.cuMemGetInfo(&cuda->gpu.memory, &total), "size the GPU", error);
}

static kc_status allocate(kc_gpu *gpu, size_t bytes, kc_gpu_memory *memory, kc_error *error)
{
    CUdeviceptr address = 0;
    enter(gpu);
    KC_CHECK(kc_cuda_check(kc_cuda.cuMemAlloc(&address, bytes), "take GPU memory", error));
    *memory = address;
    return KC_OK;
}

static void release(kc_gpu *gpu, kc_gpu_memory memory)
{
    enter(gpu);
    kc_cuda.cuMemFree(memory);
}

static kc_status finish(kc_gpu *gpu, int queue, kc_error *error)
{
    return kc_cuda_check(kc_cuda.cuStreamSynchronize(enter(gpu)->streams[queue]),
                         "finish the kernels", error);
}

static char *next_stage(cuda_gpu *cuda, int queue)
{
    return (char *)cuda->staging + (size_t)(2 * queue + cuda->turns[queue]++ % 2) * STAGE_BYTES;
}

static kc_status upload(kc_gpu *gpu, int queue, kc_gpu_memory memory, size_t offset,
                        const void *from, size_t bytes, kc_error *error)
{
    cuda_gpu *cuda = enter(gpu);
    for (size_t done = 0; done < bytes; done += STAGE_BYTES) {
        size_t part = KC_MIN(STAGE_BYTES, bytes - done);
        const char *stage = memcpy(next_stage(cuda, queue), (const char *)from + done, part);
        KC_CHECK(finish(gpu, queue, error));
        KC_CHECK(kc_cuda_check(
            kc_cuda.cuMemcpyHtoDAsync(memory + offset + done, stage, part, cuda->streams[queue]),
            "copy to the GPU", error));
    }
    return KC_OK;
}

static kc_status download(kc_gpu *gpu, int queue, kc_gpu_memory memory, size_t offset, void *to,
                          size_t bytes, kc_error *error)
{
    cuda_gpu *cuda = enter(gpu);
    const char *arrived = NULL;
    for (size_t asked = 0, done = 0; done < bytes;) {
        size_t part = KC_MIN(STAGE_BYTES, bytes - asked);
        char *stage = next_stage(cuda, queue);
        if (part > 0)
            KC_CHECK(kc_cuda_check(kc_cuda.cuMemcpyDtoHAsync(stage, memory + offset + asked, part,
                                                             cuda->streams[queue]),
                                   "copy from the GPU", error));
        if (arrived)
            memcpy((char *)to + done, arrived, asked - done);
        KC_CHECK(finish(gpu, queue, error));
        arrived = stage;
        done = asked;
        asked += part;
    }
    return KC_OK;
}

static kc_status launch(kc_gpu *gpu, int queue, const kc_gpu_call *call, kc_error *error)
{
    cuda_gpu *cuda = enter(gpu);
    void *arguments[] = {(void *)call->launch, (void *)&call->genes, (void *)&call->arena};
    return kc_cuda_check(kc_cuda.cuLaunchKernel(cuda->kernels[call->kernel], (unsigned)call->groups,
                                                1, 1, KC_GROUP_THREADS, 1, 1,
                                                (unsigned)call->shared_bytes, cuda->streams[queue],
                                                arguments, NULL),
                         "start a kernel", error);
}

static void close_gpu(kc_gpu *gpu)
{
    cuda_gpu *cuda = enter(gpu);
    for (int s = 0; s < KC_GPU_SLOTS && cuda->streams[s]; s++)
        kc_cuda.cuStreamDestroy(cuda->streams[s]);
    if (cuda->staging)
        kc_cuda.cuMemFreeHost(cuda->staging);
    if (cuda->module)
        kc_cuda.cuModuleUnload(cuda->module);
    if (cuda->context)
        kc_cuda.cuDevicePrimaryCtxRelease(cuda->device);
    free(cuda);
}

static const kc_gpu_driver driver = {.screens = true,
                                     .most_shared_bytes = 48 << 10,
                                     .open = open_gpu,
                                     .allocate = allocate,
                                     .release = release,
                                     .upload = upload,
                                     .download = download,
                                     .launch = launch,
                                     .finish = finish,
                                     .close = close_gpu};

KC_GPU_BACKEND(kc_cuda_ops, driver, kc_cuda_find);
