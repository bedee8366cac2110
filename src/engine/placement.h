/* How the ranks on one machine share out its GPUs and cores. Every rank comes to the same answer
 * from the same lists. */
#ifndef KC_ENGINE_PLACEMENT_H
#define KC_ENGINE_PLACEMENT_H

#include "devices/device.h"

#include <sched.h>

/* A device that a rank can see and would use. */
typedef struct {
    int rank;
    kc_device_info info;
    bool is_automatic; /* not asked for by name */
    bool is_taken;     /* the answer */
} kc_offer;

/* A GPU goes to one rank for each back end that was asked for: to the one that has fewest. */
void kc_placement_deal_devices(kc_offer *offers, int count);

/* A rank's call on the machine's cores. */
typedef struct {
    cpu_set_t allowed;
    int quota;   /* the most cores for the whole machine; 0: no limit */
    int gpus;    /* each needs cores to feed it and to take its edges */
    int serials; /* devices that use one core */
    int teams;   /* devices that use as many as they get */
    int cores;   /* the answer */
} kc_claim;

void kc_placement_deal_cores(kc_claim *claims, int count);

/* The threads of the rank's team number `team`; at least 1. */
int kc_placement_team_threads(const kc_claim *claim, int team);

#endif
