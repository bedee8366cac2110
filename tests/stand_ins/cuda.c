/* A stand-in for NVIDIA's driver and for cuSOLVER. It has one MIG slice, STAND_IN_SLICE, of a card
 * of STAND_IN_GENERATION, and is for the CUDA version STAND_IN_DRIVER. It loads no kernels, and
 * finds no eigenvalues. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum { OUT_OF_MEMORY = 2, INVALID_VALUE = 3, UNSUPPORTED_PTX = 222, MAJOR = 75, UUID_BYTES = 16 };

static int setting(const char *name)
{
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : 0;
}

int cuDriverGetVersion(int *version)
{
    *version = setting("STAND_IN_DRIVER");
    return 0;
}

int cuDeviceGetCount(int *count)
{
    *count = 1;
    return 0;
}

int cuDeviceGet(int *device, int index)
{
    *device = index;
    return 0;
}

int cuDeviceGetName(char *name, int size)
{
    snprintf(name, (size_t)size, "Stand-in");
    return 0;
}

int cuDeviceGetAttribute(int *value, int which)
{
    int generation = setting("STAND_IN_GENERATION");
    *value = which == MAJOR ? generation / 10 : generation % 10;
    return 0;
}

int cuDeviceGetUuid(char *uuid)
{
    memset(uuid, 0xCA, UUID_BYTES);
    return 0;
}

int cuDeviceGetUuid_v2(char *uuid)
{
    memset(uuid, 1 + setting("STAND_IN_SLICE"), UUID_BYTES);
    return 0;
}

int cuMemAlloc_v2(unsigned long long *address)
{
    *address = 1 << 20;
    return setting("STAND_IN_FULL") ? OUT_OF_MEMORY : 0;
}

// clang-format off
#define GIVES(result, name) int name(void) { return result; }
GIVES(UNSUPPORTED_PTX, cuModuleLoadData) GIVES(INVALID_VALUE, cusolverDnXsyevd_bufferSize)
GIVES(INVALID_VALUE, cusolverDnXsyevd) GIVES(0, cusolverDnCreate) GIVES(0, cusolverDnDestroy)
GIVES(0, cusolverDnCreateParams) GIVES(0, cusolverDnDestroyParams) GIVES(0, cuInit)
GIVES(0, cuGetErrorString) GIVES(0, cuDeviceTotalMem_v2) GIVES(0, cuDevicePrimaryCtxSetFlags_v2)
GIVES(0, cuDevicePrimaryCtxRetain) GIVES(0, cuDevicePrimaryCtxRelease_v2) GIVES(0, cuCtxSetCurrent)
GIVES(0, cuModuleGetFunction) GIVES(0, cuModuleUnload) GIVES(0, cuStreamCreate)
GIVES(0, cuStreamDestroy_v2) GIVES(0, cuStreamSynchronize) GIVES(0, cuMemGetInfo_v2)
GIVES(0, cuMemFree_v2) GIVES(0, cuMemcpyHtoDAsync_v2) GIVES(0, cuMemcpyDtoHAsync_v2)
GIVES(0, cuLaunchKernel) GIVES(0, cuMemAllocHost_v2) GIVES(0, cuMemFreeHost)
