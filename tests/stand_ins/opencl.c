/* In front of the real loader, it makes its devices GPUs as ROCm shows them: with no UUID, and on
 * the PCI bus STAND_IN_BUS. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum { TYPE = 0x1000, UUID = 0x106A, AMD_TOPOLOGY = 0x4037, GPU = 4, INVALID_VALUE = -30 };

int clGetDeviceInfo(void *device, unsigned which, size_t size, void *value, size_t *length)
{
    const char *bus = getenv("STAND_IN_BUS");
    int (*real)(void *, unsigned, size_t, void *, size_t *);
    *(void **)&real = dlsym(RTLD_NEXT, "clGetDeviceInfo");
    if (which == TYPE && value)
        *(uint64_t *)value = GPU;
    else if (which == AMD_TOPOLOGY && bus && size == 24)
        ((char *)memset(value, 0, size))[21] = *bus;
    else
        return which == UUID ? INVALID_VALUE : real(device, which, size, value, length);
    return 0;
}

/* One for all, as PoCL 3.1 can abort when two run a kernel at once. */
void *clCreateCommandQueue(void *context, void *device, uint64_t properties, int *result)
{
    static void *queue;
    void *(*create)(void *, void *, uint64_t, int *);
    int (*retain)(void *);
    *(void **)&create = dlsym(RTLD_NEXT, "clCreateCommandQueue");
    *(void **)&retain = dlsym(RTLD_NEXT, "clRetainCommandQueue");
    if (!queue)
        queue = create(context, device, properties, result);
    *result = retain(queue);
    return queue;
}
