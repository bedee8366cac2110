/* How the machine is shared out: a lane is a device and a part of the cores and the memory, and
 * runs one job at a time. */
#ifndef KC_DAEMON_LANES_H
#define KC_DAEMON_LANES_H

#include "backend/device.h"

typedef struct {
    kc_backend_kind backend;
    char name[160];
    char variable[128]; /* hides the other GPUs; may be empty */
    int threads;
    size_t memory; /* 0 if it has the whole machine */
} kc_lane;

/* From --devices. It must be called before any thread is started. */
kc_status kc_lanes_plan(const char *devices, kc_lane lanes[KC_MAX_DEVICES], int *count,
                        kc_error *error) KC_MUST_USE;

#endif
