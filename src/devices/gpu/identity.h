/* Facts about a GPU that must agree between CUDA and OpenCL. */
#ifndef KC_DEVICES_GPU_IDENTITY_H
#define KC_DEVICES_GPU_IDENTITY_H

#include "devices/device.h"

#include <stdio.h>

enum { KC_UUID_BYTES = 16 };

static inline void kc_gpu_identify(kc_device_info *info, const unsigned char *uuid)
{
    for (size_t i = 0; i < KC_UUID_BYTES; i++)
        snprintf(info->identity + 2 * i, sizeof info->identity - 2 * i, "%02x", uuid[i]);
}

static inline double kc_nvidia_peak_flops(int major, int minor, int units, double hertz)
{
    int lanes = major == 7 || (minor == 0 && (major == 6 || major == 8)) ? 64 : 128;
    return 2.0 * lanes * units * hertz;
}

#endif
