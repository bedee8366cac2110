/* NVIDIA's driver library, loaded when first needed, so that kincc starts without it. */
#ifndef KC_DEVICES_CUDA_LIBRARY_H
#define KC_DEVICES_CUDA_LIBRARY_H

#include "devices/device.h"

#include <cuda.h>

/* cuda.h turns some of these names into versioned ones, here and wherever they are called. */
// clang-format off
#define KC_CUDA_FUNCTIONS(each)                                                                    \
    each(cuInit) each(cuDriverGetVersion) each(cuGetErrorString) each(cuDeviceGetCount)            \
    each(cuDeviceGet) each(cuDeviceGetName) each(cuDeviceGetAttribute) each(cuDeviceTotalMem)      \
    each(cuDevicePrimaryCtxSetFlags) each(cuDevicePrimaryCtxRetain)          \
    each(cuDevicePrimaryCtxRelease) each(cuCtxSetCurrent) each(cuModuleLoadData)                   \
    each(cuModuleGetFunction) each(cuModuleUnload) each(cuStreamCreate) each(cuStreamDestroy)      \
    each(cuStreamSynchronize) each(cuMemGetInfo) each(cuMemAlloc) each(cuMemFree)                  \
    each(cuMemcpyHtoDAsync) each(cuMemcpyDtoHAsync) each(cuLaunchKernel)                           \
    each(cuMemAllocHost) each(cuMemFreeHost)
// clang-format on

#define KC_CUDA_POINTER(name) __typeof__(name) *(name);
typedef struct {
    KC_CUDA_FUNCTIONS(KC_CUDA_POINTER)
} kc_cuda_library;

/* Usable once kc_cuda_start has succeeded. */
extern kc_cuda_library kc_cuda;

/* Fails, with the remedy, if the driver is absent or too old. */
kc_status kc_cuda_start(kc_error *error) KC_MUST_USE;

/* `action` completes "cannot ...". */
kc_status kc_cuda_check(CUresult result, const char *action, kc_error *error) KC_MUST_USE;

/* Fails, with the remedy, if this build has no code for the GPU that its driver can load. */
kc_status kc_cuda_check_generation(int index, kc_error *error) KC_MUST_USE;

/* As kc_backend_ops.find. */
kc_status kc_cuda_find(kc_isa isa, kc_device_list *found, kc_error *error);

#endif
