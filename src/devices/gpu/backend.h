/* The calls of a kc_backend_ops, for any GPU driver. */
#ifndef KC_DEVICES_GPU_BACKEND_H
#define KC_DEVICES_GPU_BACKEND_H

#include "devices/gpu/plan.h"

kc_status kc_gpu_plan_backend(const kc_gpu_driver *driver, const kc_device_info *info,
                              const kc_gene_table *table, const kc_device_options *options,
                              kc_backend_plan *plan, kc_error *error);
kc_status kc_gpu_open(const kc_gpu_driver *driver, void **backend, const kc_device_info *info,
                      kc_error *error);
kc_status kc_gpu_load(void *backend, const kc_gene_table *table, const kc_device_options *options,
                      kc_backend_plan *plan, kc_error *error);
kc_status kc_gpu_screen(void *backend, int slot, kc_block block, const float *bars,
                        kc_survivors *survivors, kc_error *error);
kc_status kc_gpu_shortlist(void *backend, int slot, kc_best_request request,
                           kc_shortlists *shortlists, kc_error *error);
kc_status kc_gpu_score(void *backend, int slot, kc_list *list, kc_edges *edges, kc_error *error);
void kc_gpu_close(void *backend);

/* Defines the kc_backend_ops `name` for a driver. */
#define KC_GPU_BACKEND(name, driver, find)                                                         \
    static kc_status plan_backend(const kc_device_info *info, const kc_gene_table *table,          \
                                  const kc_device_options *options, kc_backend_plan *plan,         \
                                  kc_error *error)                                                 \
    {                                                                                              \
        return kc_gpu_plan_backend(&(driver), info, table, options, plan, error);                  \
    }                                                                                              \
    static kc_status open_backend(void **backend, const kc_device_info *info, kc_error *error)     \
    {                                                                                              \
        return kc_gpu_open(&(driver), backend, info, error);                                       \
    }                                                                                              \
    const kc_backend_ops name = {find,         plan_backend,  open_backend,                        \
                                 kc_gpu_load,  kc_gpu_screen, kc_gpu_shortlist,                    \
                                 kc_gpu_score, kc_gpu_close,  &(driver)}

#endif
