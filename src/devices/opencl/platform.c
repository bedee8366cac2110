#include "devices/opencl/platform.h"

#include "devices/gpu/identity.h"

#include <CL/cl_ext.h>
#include <pthread.h>
#include <string.h>

enum { MOST_PLATFORMS = 16 };

static cl_device_id devices[KC_MAX_DEVICES];
static int device_count;

kc_status kc_opencl_check(cl_int result, const char *action, kc_error *error)
{
    if (result == CL_SUCCESS)
        return KC_OK;
    bool memory = result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_HOST_MEMORY ||
                  result == CL_INVALID_BUFFER_SIZE;
    return kc_fail(error, "cannot %s (OpenCL error %d)%s", action, result,
                   memory ? "; it is out of memory: lower --max-memory" : "");
}

/* Once, as some drivers cannot start on two threads at a time. */
static void list_devices(void)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        return;
    for (cl_uint p = 0; p < KC_MIN(platform_count, MOST_PLATFORMS); p++) {
        cl_uint room = (cl_uint)(KC_MAX_DEVICES - device_count), count = 0;
        if (room > 0 && clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, room,
                                       devices + device_count, &count) == CL_SUCCESS)
            device_count += (int)KC_MIN(count, room);
    }
}

static kc_status need_devices(int count, kc_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_devices);
    if (device_count < count)
        return kc_fail(error,
                       "no OpenCL device was found; install its vendor's OpenCL driver (for a "
                       "CPU, pocl-opencl-icd), or use --backend cpu");
    return KC_OK;
}

uint64_t kc_opencl_number(cl_device_id device, cl_device_info which)
{
    uint64_t value = 0;
    return clGetDeviceInfo(device, which, sizeof value, &value, NULL) == CL_SUCCESS ? value : 0;
}

size_t kc_opencl_memory(cl_device_id device)
{
    uint64_t whole = kc_opencl_number(device, CL_DEVICE_GLOBAL_MEM_SIZE);
    uint64_t largest = kc_opencl_number(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    return KC_MIN(whole, largest);
}

static void describe(int index, kc_device_info *info)
{
    cl_device_id device = devices[index];
    char model[1024] = "";
    unsigned char uuid[KC_UUID_BYTES];
    *info = (kc_device_info){.backend = KC_BACKEND_OPENCL, .index = index};
    info->is_host_cpu = kc_opencl_number(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU;
    info->memory = kc_opencl_memory(device);
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof model - 1, model, NULL);
    snprintf(info->name, sizeof info->name, "opencl:%d (%.120s)", index, model);
    if (info->is_host_cpu)
        snprintf(info->identity, sizeof info->identity, "host");
    else if (clGetDeviceInfo(device, CL_DEVICE_UUID_KHR, sizeof uuid, uuid, NULL) == CL_SUCCESS)
        kc_gpu_identify(info, uuid);
    else
        snprintf(info->identity, sizeof info->identity, "opencl:%d", index);

    /* Only NVIDIA's driver says enough to work out a peak. */
    int major = (int)kc_opencl_number(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV);
    if (major > 0)
        info->peak_flops = kc_nvidia_peak_flops(
            major, (int)kc_opencl_number(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV),
            (int)kc_opencl_number(device, CL_DEVICE_MAX_COMPUTE_UNITS),
            1e6 * (double)kc_opencl_number(device, CL_DEVICE_MAX_CLOCK_FREQUENCY));
}

kc_status kc_opencl_find(kc_isa isa, kc_device_list *found, kc_error *error)
{
    KC_CHECK(need_devices(1, error));
    for (found->count = 0; found->count < device_count; found->count++)
        describe(found->count, &found->items[found->count]);
    (void)isa;
    return KC_OK;
}

kc_status kc_opencl_choose(int index, cl_device_id *device, kc_error *error)
{
    static const struct {
        cl_device_info which;
        uint64_t bit;
        const char *name;
    } needs[] = {
        {CL_DEVICE_DOUBLE_FP_CONFIG, CL_FP_FMA, "float64 arithmetic"},
        {CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_DENORM, "subnormal float32 numbers"},
        {CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
         "correctly rounded division"},
        {CL_DEVICE_ENDIAN_LITTLE, 1, "little-endian numbers"},
        {CL_DEVICE_COMPILER_AVAILABLE, 1, "a compiler"},
    };
    KC_CHECK(need_devices(index + 1, error));
    *device = devices[index];
    for (size_t i = 0; i < KC_COUNT_OF(needs); i++)
        if (!(kc_opencl_number(*device, needs[i].which) & needs[i].bit))
            return kc_fail(error,
                           "it lacks %s, so cannot give the same bits as other devices; update its "
                           "driver, or use --backend cpu",
                           needs[i].name);
    return KC_OK;
}
