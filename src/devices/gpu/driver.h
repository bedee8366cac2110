/* What CUDA and OpenCL each provide: memory, queues and launches. */
#ifndef KC_DEVICES_GPU_DRIVER_H
#define KC_DEVICES_GPU_DRIVER_H

#include "devices/backend_ops.h"
#include "devices/gpu/launch.h"

#define KC_NUMBER_KERNEL(name) KC_KERNEL_##name,
typedef enum {
    KC_GPU_KERNELS(KC_NUMBER_KERNEL) KC_GPU_SCREENS(KC_NUMBER_KERNEL) KC_KERNEL_COUNT
} kc_kernel;

#define KC_NAME_KERNEL(name) "kc_kernel_" #name,

/* Slots, each with a queue: while one's results cross the bus, the others' kernels run. */
enum { KC_GPU_SLOTS = 4 };

/* Host memory that a driver may keep for each queue's copies. */
enum { KC_GPU_STAGING_BYTES = 4 << 20 };

/* A handle, of either kind. 0 is none. */
typedef uint64_t kc_gpu_memory;

typedef struct {
    kc_kernel kernel;
    int groups; /* of KC_GROUP_THREADS */
    int shared_bytes;
    const kc_launch *launch;
    kc_gpu_memory genes, arena;
} kc_gpu_call;

/* An open device. Each driver's own record starts with this. */
typedef struct {
    int units;     /* multiprocessors */
    size_t memory; /* that kincc may take */
} kc_gpu;

/* Work in one queue runs in order. Copies return when the host's side of them is done. */
typedef struct kc_gpu_driver {
    bool screens;
    int most_shared_bytes; /* for a group's scratch */
    kc_status (*open)(kc_gpu **gpu, const kc_device_info *info, kc_error *error);
    kc_status (*allocate)(kc_gpu *gpu, size_t bytes, kc_gpu_memory *memory, kc_error *error);
    void (*release)(kc_gpu *gpu, kc_gpu_memory memory);
    kc_status (*upload)(kc_gpu *gpu, int queue, kc_gpu_memory memory, size_t offset,
                        const void *from, size_t bytes, kc_error *error);
    kc_status (*download)(kc_gpu *gpu, int queue, kc_gpu_memory memory, size_t offset, void *to,
                          size_t bytes, kc_error *error);
    kc_status (*launch)(kc_gpu *gpu, int queue, const kc_gpu_call *call, kc_error *error);
    kc_status (*finish)(kc_gpu *gpu, int queue, kc_error *error);
    void (*close)(kc_gpu *gpu); /* also after a failed open */
} kc_gpu_driver;

/* Puts a file into the program as `name`, followed by a zero byte. */
#define KC_EMBED(name, path)                                                                       \
    __asm__(".pushsection .rodata\n.balign 64\n" #name ":\n.incbin \"" path                        \
            "\"\n.byte 0\n.popsection");                                                           \
    extern const char(name)[] __attribute__((visibility("hidden")))

#endif
