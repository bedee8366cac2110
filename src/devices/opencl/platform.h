/* The OpenCL devices of this machine, numbered across all platforms. */
#ifndef KC_DEVICES_OPENCL_PLATFORM_H
#define KC_DEVICES_OPENCL_PLATFORM_H

#include "devices/device.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

/* `action` completes "cannot ...". */
kc_status kc_opencl_check(cl_int result, const char *action, kc_error *error) KC_MUST_USE;

/* As kc_backend_ops.find. */
kc_status kc_opencl_find(kc_isa isa, kc_device_list *found, kc_error *error);

/* Fails, naming what it lacks, if the device cannot keep to the numeric spec. */
kc_status kc_opencl_choose(int index, cl_device_id *device, kc_error *error) KC_MUST_USE;

/* A fact that is a number of up to 64 bits, or 0 where the device does not give it. */
uint64_t kc_opencl_number(cl_device_id device, cl_device_info which);

/* What kincc can use: no buffer may be larger than the device's limit for one. */
size_t kc_opencl_memory(cl_device_id device);

#endif
