/* Measures a device on a fixed piece of work: mixtures and Spearman on 60 samples. */
#ifndef KC_DEVICES_BENCHMARK_H
#define KC_DEVICES_BENCHMARK_H

#include "devices/device.h"

typedef struct {
    double pairs_per_second;
    double flops; /* in the fits' passes over the samples, which leaves out all other work */
} kc_benchmark_reading;

/* Opens the device, which runs its known-answer test, and then times it for about `seconds`, with
 * the audit on. A processor is measured on one core. */
kc_status kc_benchmark_device(const kc_device_info *info, double seconds,
                              kc_benchmark_reading *reading, kc_error *error) KC_MUST_USE;

#endif
