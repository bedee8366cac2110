#include "devices/cuda/library.h"

#include "devices/gpu/identity.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define NO_GPU                                                                                     \
    "no CUDA GPU is visible; check nvidia-smi and CUDA_VISIBLE_DEVICES, or use --backend cpu"
#define QUOTE(name) #name

kc_cuda_library kc_cuda;

static kc_status start_status;
static kc_error start_error;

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
    int missing = 0, version = 0;
#define LOOK_UP(name) missing += !(*(void **)&kc_cuda.name = dlsym(library, QUOTE(name)));
    KC_CUDA_FUNCTIONS(LOOK_UP)
    if (kc_cuda.cuDriverGetVersion)
        kc_cuda.cuDriverGetVersion(&version);
    if (missing > 0 || version / 1000 < CUDA_VERSION / 1000)
        return kc_fail(
            error,
            "NVIDIA's driver is for CUDA %d.%d, too old for this build, which needs %d; update "
            "the driver, or build kincc with an older toolkit",
            version / 1000, version % 1000 / 10, CUDA_VERSION / 1000);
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

static kc_status describe(int index, kc_device_info *info, kc_error *error)
{
    CUdevice device;
    CUuuid uuid;
    char model[128];
    *info = (kc_device_info){.backend = KC_BACKEND_CUDA, .index = index};
    KC_CHECK(kc_cuda_check(kc_cuda.cuDeviceGet(&device, index), "find a GPU", error));
    KC_CHECK(
        kc_cuda_check(kc_cuda.cuDeviceGetName(model, sizeof model, device), "name a GPU", error));
    KC_CHECK(kc_cuda_check(kc_cuda.cuDeviceGetUuid(&uuid, device), "identify a GPU", error));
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
