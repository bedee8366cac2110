/* Fits a job into a GPU's memory. */
#ifndef KC_DEVICES_GPU_PLAN_H
#define KC_DEVICES_GPU_PLAN_H

#include "devices/gpu/driver.h"

typedef struct {
    kc_backend_plan backend;
    kc_arena arena;
    size_t arena_bytes;
    int32_t window_genes; /* records that each slot holds; 0 if the whole table is on the device */
} kc_gpu_plan;

/* `memory` is what the device can give. Fails, with the least that would do, if nothing fits. */
kc_status kc_gpu_make_plan(const kc_gpu_driver *driver, size_t memory, const kc_gene_table *table,
                           const kc_device_options *options, kc_gpu_plan *plan,
                           kc_error *error) KC_MUST_USE;

/* Leaves room for the driver's own needs, such as each thread's stack. */
static inline size_t kc_gpu_usable_memory(size_t memory)
{
    return memory - KC_MIN(memory / 4, (size_t)2 << 30);
}

#endif
