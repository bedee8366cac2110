/* The calls of a kc_engine, for any GPU driver. */
#ifndef KC_GPU_ENGINE_H
#define KC_GPU_ENGINE_H

#include "gpu/plan.h"

kc_status kc_gpu_plan_engine(const kc_gpu_driver *driver, const kc_device_info *info,
                             const kc_table *table, const kc_device_options *options,
                             kc_engine_plan *plan, kc_error *error);
kc_status kc_gpu_open(const kc_gpu_driver *driver, void **engine, const kc_device_info *info,
                      kc_error *error);
kc_status kc_gpu_load(void *engine, const kc_table *table, const kc_device_options *options,
                      kc_engine_plan *plan, kc_error *error);
kc_status kc_gpu_screen(void *engine, int slot, kc_block block, kc_survivors *survivors,
                        kc_error *error);
kc_status kc_gpu_score(void *engine, int slot, kc_list *list, kc_edges *edges, kc_error *error);
void kc_gpu_close(void *engine);

/* Defines the kc_engine `name` for a driver. */
#define KC_GPU_ENGINE(name, driver, find)                                                          \
    static kc_status plan_engine(const kc_device_info *info, const kc_table *table,                \
                                 const kc_device_options *options, kc_engine_plan *plan,           \
                                 kc_error *error)                                                  \
    {                                                                                              \
        return kc_gpu_plan_engine(&(driver), info, table, options, plan, error);                   \
    }                                                                                              \
    static kc_status open_engine(void **engine, const kc_device_info *info, kc_error *error)       \
    {                                                                                              \
        return kc_gpu_open(&(driver), engine, info, error);                                        \
    }                                                                                              \
    const kc_engine name = {find,          plan_engine,  open_engine,  kc_gpu_load,                \
                            kc_gpu_screen, kc_gpu_score, kc_gpu_close, &(driver)}

#endif
