/* The OpenCL devices of this machine, numbered across all platforms. */
#ifndef KC_DEVICES_OPENCL_PLATFORM_H
#define KC_DEVICES_OPENCL_PLATFORM_H

#include "devices/device.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

// clang-format off
#define KC_OPENCL_FUNCTIONS(each)                                                                  \
    each(clGetPlatformIDs) each(clGetDeviceIDs) each(clGetDeviceInfo) each(clCreateContext)        \
    each(clReleaseContext) each(clCreateCommandQueue) each(clRetainCommandQueue)                   \
    each(clReleaseCommandQueue) each(clCreateProgramWithSource) each(clBuildProgram)               \
    each(clGetProgramBuildInfo) each(clReleaseProgram) each(clCreateKernel) each(clSetKernelArg)   \
    each(clReleaseKernel) each(clCreateBuffer) each(clReleaseMemObject) each(clEnqueueWriteBuffer) \
    each(clEnqueueReadBuffer) each(clEnqueueNDRangeKernel) each(clFinish)
// clang-format on

#define KC_OPENCL_POINTER(name) __typeof__(name) *(name);
typedef struct {
    KC_OPENCL_FUNCTIONS(KC_OPENCL_POINTER)
} kc_opencl_library;

/* The loader, which kincc starts without. Usable once a device has been found or chosen. */
extern kc_opencl_library kc_opencl;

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
