#include "config.h"

#include "devices/cuda/library.h"

#include "devices/gpu/identity.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define NO_GPU                                                                                     \
    "no CUDA GPU is visible; check nvidia-smi and CUDA_VISIBLE_DEVICES, or use --backend cpu"
#define QUOTE(name) #name
#define MAJOR_AND_MINOR(version) (version) / 1000, (version) % 1000 / 10

enum { OLDEST_GENERATION = 70 };

kc_cuda_library kc_cuda;

static kc_status start_status;
static kc_error start_error;
static int driver_version;
static CUresult (*get_uuid)(CUuuid *uuid, CUdevice device);

kc_status kc_cuda_check(CUresult result, const char *action, kc_error *error)
{
    const char *cause = NULL;
    if (result == CUDA_SUCCESS)
        return KC_OK;
    kc_cuda.cuGetErrorString(result, &cause);
    return kc_fail(error, "cannot %s: %s (CUDA error %d)%s", action,
                   cause ? cause : "unknown cause", (int)result,
                   result == CUDA_ERROR_OUT_OF_MEMORY ? "; free the GPU, or lower --max-memory"
                                                      : "");
}

static kc_status load_library(kc_error *error)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return kc_fail(
            error,
            "NVIDIA's driver (libcuda.so.1) is not installed; install it, or use --backend cpu");
    int missing = 0;
#define LOOK_UP(name) missing += !(*(void **)&kc_cuda.name = dlsym(library, QUOTE(name)));
    KC_CUDA_FUNCTIONS(LOOK_UP)
    /* Only the second version, from CUDA 11.4 on, tells the MIG slices of a card apart. */
    *(void **)&get_uuid = dlsym(library, "cuDeviceGetUuid_v2");
    if (!get_uuid)
        *(void **)&get_uuid = dlsym(library, "cuDeviceGetUuid");
    if (kc_cuda.cuDriverGetVersion)
        kc_cuda.cuDriverGetVersion(&driver_version);
    if (missing > 0 || !get_uuid || driver_version / 1000 < CUDA_VERSION / 1000)
        return kc_fail(
            error,
            "NVIDIA's driver is for CUDA %d.%d, too old for this build, which needs %d; update "
            "the driver, build kincc with an older toolkit, or use --backend opencl",
            MAJOR_AND_MINOR(driver_version), CUDA_VERSION / 1000);
    CUresult result = kc_cuda.cuInit(0);
    return result == CUDA_ERROR_NO_DEVICE ? kc_fail(error, NO_GPU)
                                          : kc_cuda_check(result, "start CUDA", error);
}

static void start_once(void)
{
    start_status = load_library(&start_error);
}

kc_status kc_cuda_start(kc_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_once);
    if (start_status != KC_OK)
        *error = start_error;
    return start_status;
}

static int attribute(CUdevice device, CUdevice_attribute which)
{
    int value = 0;
    kc_cuda.cuDeviceGetAttribute(&value, which, device);
    return value;
}

/* Machine code serves later cards of its own major generation, with any driver of the toolkit's
 * major version. PTX serves every later card, but only with a driver as new as the toolkit. */
kc_status kc_cuda_check_generation(int index, kc_error *error)
{
    CUdevice device;
    KC_CHECK(kc_cuda_check(kc_cuda.cuDeviceGet(&device, index), "find a GPU", error));
    int generation = 10 * attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                     attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    long built = 0;
    for (char *rest = KC_CUDA_ARCHS; *rest; rest += strcspn(rest, " ")) {
        built = strtol(rest, &rest, 10);
        if (built / 10 == generation / 10 && built <= generation)
            return KC_OK;
    }
    if (generation < OLDEST_GENERATION)
        return kc_fail(error, "its generation, %d, is too old for CUDA here; use --backend opencl",
                       generation);
    if (generation < built)
        return kc_fail(error,
                       "this build (" KC_CUDA_ARCHS ") has no code for its generation, %d; use "
                       "--backend opencl, or build again with CUDA_ARCHS=%d%s",
                       generation, generation, generation < 75 ? " and CUDA 11 or 12" : "");
    if (driver_version / 10 < CUDA_VERSION / 10)
        return kc_fail(
            error,
            "this build has only PTX for its generation, %d, and the driver, for CUDA "
            "%d.%d, is too old for the PTX of CUDA %d.%d; update the driver, build again "
            "with CUDA_ARCHS=%d, or use --backend opencl",
            generation, MAJOR_AND_MINOR(driver_version), MAJOR_AND_MINOR(CUDA_VERSION), generation);
    return KC_OK;
}

static kc_status describe(int index, kc_device_info *info, kc_error *error)
{
    CUdevice device;
    CUuuid uuid;
    char model[128];
    *info = (kc_device_info){.backend = KC_BACKEND_CUDA, .index = index};
    KC_CHECK(kc_cuda_check(kc_cuda.cuDeviceGet(&device, index), "find a GPU", error));
    KC_CHECK(
        kc_cuda_check(kc_cuda.cuDeviceGetName(model, sizeof model, device), "name a GPU", error));
    KC_CHECK(kc_cuda_check(get_uuid(&uuid, device), "identify a GPU", error));
    KC_CHECK(kc_cuda_check(kc_cuda.cuDeviceTotalMem(&info->memory, device), "size a GPU", error));
    snprintf(info->name, sizeof info->name, "cuda:%d (%s)", index, model);
    kc_gpu_identify(info, (const unsigned char *)uuid.bytes);
    info->peak_flops =
        kc_nvidia_peak_flops(attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                             attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
                             attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                             1e3 * attribute(device, CU_DEVICE_ATTRIBUTE_CLOCK_RATE));
    return KC_OK;
}

kc_status kc_cuda_find(kc_isa isa, kc_device_list *found, kc_error *error)
{
    int count = 0;
    KC_CHECK(kc_cuda_start(error));
    KC_CHECK(kc_cuda_check(kc_cuda.cuDeviceGetCount(&count), "count the GPUs", error));
    for (found->count = 0; found->count < KC_MIN(count, KC_MAX_DEVICES); found->count++)
        KC_CHECK(describe(found->count, &found->items[found->count], error));
    (void)isa;
    return count > 0 ? KC_OK : kc_fail(error, NO_GPU);
}
