/* The opencl back end. It has no screen: OpenCL gives no portable way to the tensor cores. */
#include "devices/gpu/backend.h"
#include "devices/opencl/platform.h"

#include <pthread.h>

KC_EMBED(kc_opencl_text, "src/devices/opencl/kernels.cl");

typedef struct {
    kc_gpu gpu;
    cl_context context;
    cl_program program;
    cl_kernel kernels[KC_KERNEL_COUNT];
    pthread_mutex_t launching; /* a kernel holds one set of arguments at a time */
    cl_command_queue queues[KC_GPU_SLOTS];
} opencl_gpu;

static cl_command_queue queue_of(kc_gpu *gpu, int queue)
{
    return ((opencl_gpu *)gpu)->queues[queue];
}

static kc_status fail_with_log(cl_program program, cl_device_id device, kc_error *error)
{
    char *log;
    size_t length = 0;
    kc_opencl.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &length);
    KC_CHECK(KC_ALLOCATE(log, length + 1, error));
    kc_opencl.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, length, log, NULL);
    kc_error_set(error,
                 "its compiler refused the kernels; update its driver, or use another back end. It "
                 "said: %.1500s",
                 log);
    free(log);
    return KC_FAILED;
}

static kc_status build_kernels(opencl_gpu *opencl, cl_device_id device, kc_error *error)
{
    static const char *const names[] = {KC_GPU_KERNELS(KC_NAME_KERNEL)};
    const char *text = kc_opencl_text;
    cl_int result;
    opencl->program = kc_opencl.clCreateProgramWithSource(opencl->context, 1, &text, NULL, &result);
    KC_CHECK(kc_opencl_check(result, "load the kernels", error));
    if (kc_opencl.clBuildProgram(opencl->program, 1, &device,
                                 "-cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt -w", NULL,
                                 NULL) != CL_SUCCESS)
        return fail_with_log(opencl->program, device, error);
    for (size_t k = 0; k < KC_COUNT_OF(names); k++) {
        opencl->kernels[k] = kc_opencl.clCreateKernel(opencl->program, names[k], &result);
        KC_CHECK(kc_opencl_check(result, "find a kernel", error));
    }
    return KC_OK;
}

static kc_status open_gpu(kc_gpu **gpu, const kc_device_info *info, kc_error *error)
{
    opencl_gpu *opencl;
    cl_device_id device;
    cl_int result;
    KC_CHECK(kc_opencl_choose(info->index, &device, error));
    KC_CHECK(KC_ALLOCATE(opencl, 1, error));
    *gpu = &opencl->gpu;
    pthread_mutex_init(&opencl->launching, NULL);
    opencl->gpu.units = (int)kc_opencl_number(device, CL_DEVICE_MAX_COMPUTE_UNITS);
    opencl->gpu.memory = kc_opencl_memory(device);
    opencl->context = kc_opencl.clCreateContext(NULL, 1, &device, NULL, NULL, &result);
    KC_CHECK(kc_opencl_check(result, "open the device", error));
    for (int q = 0; q < KC_GPU_SLOTS; q++) {
        /* PoCL 3.1 can abort when two queues run one kernel at once, and a CPU has no bus to
         * keep busy, so its slots share a queue. */
        if (q > 0 && info->is_host_cpu)
            result = kc_opencl.clRetainCommandQueue(opencl->queues[q] = opencl->queues[0]);
        else
            opencl->queues[q] = kc_opencl.clCreateCommandQueue(opencl->context, device, 0, &result);
        KC_CHECK(kc_opencl_check(result, "make a queue", error));
    }
    return build_kernels(opencl, device, error);
}

static kc_status allocate(kc_gpu *gpu, size_t bytes, kc_gpu_memory *memory, kc_error *error)
{
    cl_int result;
    *memory = (uintptr_t)kc_opencl.clCreateBuffer(((opencl_gpu *)gpu)->context, CL_MEM_READ_WRITE,
                                                  bytes, NULL, &result);
    return kc_opencl_check(result, "take device memory", error);
}

static void release(kc_gpu *gpu, kc_gpu_memory memory)
{
    kc_opencl.clReleaseMemObject((cl_mem)(uintptr_t)memory);
    (void)gpu;
}

static kc_status upload(kc_gpu *gpu, int queue, kc_gpu_memory memory, size_t offset,
                        const void *from, size_t bytes, kc_error *error)
{
    return kc_opencl_check(kc_opencl.clEnqueueWriteBuffer(queue_of(gpu, queue),
                                                          (cl_mem)(uintptr_t)memory, CL_TRUE,
                                                          offset, bytes, from, 0, NULL, NULL),
                           "copy to the device", error);
}

static kc_status finish(kc_gpu *gpu, int queue, kc_error *error)
{
    return kc_opencl_check(kc_opencl.clFinish(queue_of(gpu, queue)), "finish the kernels", error);
}

static kc_status download(kc_gpu *gpu, int queue, kc_gpu_memory memory, size_t offset, void *to,
                          size_t bytes, kc_error *error)
{
    KC_CHECK(finish(gpu, queue, error));
    return kc_opencl_check(kc_opencl.clEnqueueReadBuffer(queue_of(gpu, queue),
                                                         (cl_mem)(uintptr_t)memory, CL_TRUE, offset,
                                                         bytes, to, 0, NULL, NULL),
                           "copy from the device", error);
}

static kc_status launch(kc_gpu *gpu, int queue, const kc_gpu_call *call, kc_error *error)
{
    opencl_gpu *opencl = (opencl_gpu *)gpu;
    cl_kernel kernel = opencl->kernels[call->kernel];
    cl_mem genes = (cl_mem)(uintptr_t)call->genes, arena = (cl_mem)(uintptr_t)call->arena;
    size_t group = KC_GROUP_THREADS, threads = group * (size_t)call->groups;
    pthread_mutex_lock(&opencl->launching);
    cl_int result = kc_opencl.clSetKernelArg(kernel, 0, sizeof *call->launch, call->launch);
    if (result == CL_SUCCESS)
        result = kc_opencl.clSetKernelArg(kernel, 1, sizeof(cl_mem), &genes);
    if (result == CL_SUCCESS)
        result = kc_opencl.clSetKernelArg(kernel, 2, sizeof(cl_mem), &arena);
    if (result == CL_SUCCESS)
        result = kc_opencl.clEnqueueNDRangeKernel(opencl->queues[queue], kernel, 1, NULL, &threads,
                                                  &group, 0, NULL, NULL);
    pthread_mutex_unlock(&opencl->launching);
    return kc_opencl_check(result, "start a kernel", error);
}

static void close_gpu(kc_gpu *gpu)
{
    opencl_gpu *opencl = (opencl_gpu *)gpu;
    for (int k = 0; k < KC_KERNEL_COUNT && opencl->kernels[k]; k++)
        kc_opencl.clReleaseKernel(opencl->kernels[k]);
    for (int q = 0; q < KC_GPU_SLOTS && opencl->queues[q]; q++)
        kc_opencl.clReleaseCommandQueue(opencl->queues[q]);
    if (opencl->program)
        kc_opencl.clReleaseProgram(opencl->program);
    if (opencl->context)
        kc_opencl.clReleaseContext(opencl->context);
    pthread_mutex_destroy(&opencl->launching);
    free(opencl);
}

static const kc_gpu_driver driver = {.open = open_gpu,
                                     .allocate = allocate,
                                     .release = release,
                                     .upload = upload,
                                     .download = download,
                                     .launch = launch,
                                     .finish = finish,
                                     .close = close_gpu};

KC_GPU_BACKEND(kc_opencl_ops, driver, kc_opencl_find);
