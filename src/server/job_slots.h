/* How the machine is shared out: a slot is a device and a part of the cores and the memory, and
 * runs one job at a time. */
#ifndef KC_SERVER_JOB_SLOTS_H
#define KC_SERVER_JOB_SLOTS_H

#include "devices/device.h"

typedef struct {
    kc_backend_kind backend;
    char name[160];
    char variable[128]; /* hides the other GPUs; may be empty */
    int threads;
    size_t memory; /* 0 if it has the whole machine */
} kc_job_slot;

/* From --devices. It must be called before any thread is started. */
kc_status kc_job_slots_plan(const char *devices, kc_job_slot slots[KC_MAX_DEVICES], int *count,
                            kc_error *error) KC_MUST_USE;

#endif
