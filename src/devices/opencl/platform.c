#include "devices/opencl/platform.h"

#include "devices/gpu/identity.h"

#include <dlfcn.h>
#include <glob.h>
#include <inttypes.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

enum { MOST_PLATFORMS = 16 };

/* From CL/cl_ext.h, whose older versions lack some. */
enum {
    DEVICE_UUID = 0x106A,
    NVIDIA_MAJOR = 0x4000,
    NVIDIA_MINOR = 0x4001,
    AMD_TOPOLOGY = 0x4037,
    PCI_ADDRESS = 0x410F
};

kc_opencl_library kc_opencl;

static bool has_loader;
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

static bool load_library(void)
{
    void *library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return false;
    int missing = 0;
#define LOOK_UP(name) missing += !(*(void **)&kc_opencl.name = dlsym(library, #name));
    KC_OPENCL_FUNCTIONS(LOOK_UP)
    return missing == 0;
}

/* Once, as some drivers cannot start on two threads at a time. */
static void list_devices(void)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    has_loader = load_library();
    if (!has_loader ||
        kc_opencl.clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        return;
    for (cl_uint p = 0; p < KC_MIN(platform_count, MOST_PLATFORMS); p++) {
        cl_uint room = (cl_uint)(KC_MAX_DEVICES - device_count), count = 0;
        if (room > 0 && kc_opencl.clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, room,
                                                 devices + device_count, &count) == CL_SUCCESS)
            device_count += (int)KC_MIN(count, room);
    }
}

static kc_status need_devices(int count, kc_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_devices);
    if (!has_loader)
        return kc_fail(error, "OpenCL's loader (libOpenCL.so.1) is not installed; install ocl-icd "
                              "and the device's OpenCL driver, or use --backend cpu");
    if (device_count < count)
        return kc_fail(error,
                       "no OpenCL device was found; install its vendor's OpenCL driver (for a "
                       "CPU, pocl-opencl-icd), or use --backend cpu");
    return KC_OK;
}

uint64_t kc_opencl_number(cl_device_id device, cl_device_info which)
{
    uint64_t value = 0;
    return kc_opencl.clGetDeviceInfo(device, which, sizeof value, &value, NULL) == CL_SUCCESS
               ? value
               : 0;
}

size_t kc_opencl_memory(cl_device_id device)
{
    uint64_t whole = kc_opencl_number(device, CL_DEVICE_GLOBAL_MEM_SIZE);
    uint64_t largest = kc_opencl_number(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    return KC_MIN(whole, largest);
}

/* What tells one rank's numbering of the GPUs from another's: a batch system hides some by a
 * variable, or forbids their files. */
static uint64_t hash_what_is_visible(void)
{
    static const char *const variables[] = {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
                                            "GPU_DEVICE_ORDINAL", "CUDA_VISIBLE_DEVICES",
                                            "ZE_AFFINITY_MASK"};
    uint64_t hash = 0;
    glob_t files = {0};
    for (size_t i = 0; i < KC_COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        hash = XXH64(value, value ? strlen(value) : 0, hash);
    }
    glob("/dev/{dri/renderD,nvidia}[0-9]*", GLOB_BRACE, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++)
        if (access(files.gl_pathv[i], R_OK | W_OK) == 0)
            hash = XXH64(files.gl_pathv[i], strlen(files.gl_pathv[i]), hash);
    globfree(&files);
    return hash;
}

/* With no UUID, two devices count as one only if all else agrees, as sharing a GPU costs little and
 * leaving one idle costs much. An address alone would not do: AMD's lacks the PCI domain, and the
 * partitions of a card may have the same. */
static void identify(cl_device_id device, kc_device_info *info)
{
    static const unsigned char blank[KC_UUID_BYTES];
    unsigned char uuid[KC_UUID_BYTES] = {0};
    kc_opencl.clGetDeviceInfo(device, DEVICE_UUID, sizeof uuid, uuid, NULL);
    if (memcmp(uuid, blank, sizeof uuid) != 0) {
        kc_gpu_identify(info, uuid);
        return;
    }
    enum { TOPOLOGY_BYTES = 24, ADDRESS_BYTES = 3 }; /* its last: bus, device and function */
    unsigned char topology[TOPOLOGY_BYTES] = {0};
    cl_uint address[4] = {0};
    kc_opencl.clGetDeviceInfo(device, AMD_TOPOLOGY, sizeof topology, topology, NULL);
    kc_opencl.clGetDeviceInfo(device, PCI_ADDRESS, sizeof address, address, NULL);
    uint64_t hash = XXH64(address, sizeof address, hash_what_is_visible());
    hash = XXH64(topology + TOPOLOGY_BYTES - ADDRESS_BYTES, ADDRESS_BYTES, hash);
    snprintf(info->identity, sizeof info->identity, "opencl:%d %016" PRIx64, info->index, hash);
}

static void describe(int index, kc_device_info *info)
{
    cl_device_id device = devices[index];
    char model[1024] = "";
    *info = (kc_device_info){.backend = KC_BACKEND_OPENCL, .index = index};
    info->is_host_cpu = kc_opencl_number(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU;
    info->memory = kc_opencl_memory(device);
    kc_opencl.clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof model - 1, model, NULL);
    snprintf(info->name, sizeof info->name, "opencl:%d (%.120s)", index, model);
    if (info->is_host_cpu)
        snprintf(info->identity, sizeof info->identity, "host");
    else
        identify(device, info);

    /* Only NVIDIA's driver says enough to work out a peak. */
    int major = (int)kc_opencl_number(device, NVIDIA_MAJOR);
    if (major > 0)
        info->peak_flops = kc_nvidia_peak_flops(
            major, (int)kc_opencl_number(device, NVIDIA_MINOR),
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
