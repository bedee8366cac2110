/* What this machine's processor is, and what it can run. */
#ifndef KC_DEVICES_CPU_PROCESSOR_H
#define KC_DEVICES_CPU_PROCESSOR_H

#include "devices/device.h"

kc_isa kc_processor_best_isa(void);

/* Whether AVX-512 comes with its byte dot product. */
bool kc_processor_has_vnni(void);

/* Fills in the serial or cpu device, or fails if the processor lacks `isa`. */
kc_status kc_processor_describe(kc_backend_kind backend, kc_isa isa, kc_device_info *info,
                                kc_error *error) KC_MUST_USE;

#endif
