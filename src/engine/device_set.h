/* Finding and opening this rank's devices, and the list of every rank's. */
#ifndef KC_ENGINE_DEVICE_SET_H
#define KC_ENGINE_DEVICE_SET_H

#include "core/machine.h"
#include "engine/request.h"

/* A device at work. Plain data, so it can be sent between ranks. */
typedef struct {
    kc_device_info info;
    kc_device_options options;
    kc_device_plan plan;
    int rank;
    kc_host_name host;
    uint64_t author;   /* in the journal */
    bool is_courteous; /* it yields its cores to the threads that serve a GPU */
} kc_set_device;

/* A zeroed one may be closed. */
struct kc_local_devices {
    int count;
    kc_set_device members[KC_MAX_DEVICES];
    kc_device *devices[KC_MAX_DEVICES]; /* between runs, NULL for one that a straggler has kept */
};

/* Collective. Tells PoCL its share of the cores, which it can learn only from the environment and
 * before it starts. So call this before kc_device_set_open, while no other thread is at work. */
kc_status kc_device_set_limit_drivers(const kc_run_resources *resources, kc_comm *comm,
                                      kc_error *error) KC_MUST_USE;

/* Collective, and so is its status. A rank may be left with none. */
kc_status kc_device_set_open(kc_local_devices *local, const kc_run_resources *resources,
                             kc_comm *comm, kc_error *error) KC_MUST_USE;

/* Collective, and so is its status. Moves the devices of `lent` to `local`, all open. */
kc_status kc_device_set_borrow(kc_local_devices *local, kc_local_devices *lent, kc_comm *comm,
                               kc_error *error) KC_MUST_USE;

/* Fills the members' plans from a table, or from a table's header alone. */
kc_status kc_device_set_plan(kc_local_devices *local, const kc_gene_table *table,
                             kc_error *error) KC_MUST_USE;

kc_status kc_device_set_load(kc_local_devices *local, const kc_gene_table *table,
                             kc_error *error) KC_MUST_USE;

void kc_device_set_close(kc_local_devices *local);

/* The devices of all ranks, in order of rank. Workers are their slots, numbered in that order.
 * A zeroed one is empty; release `members` with free(). */
typedef struct {
    kc_set_device *members;
    int count, workers;
    int first_local_worker;
} kc_device_set;

/* Collective: replaces the device set. */
kc_status kc_device_set_gather(kc_device_set *device_set, const kc_local_devices *local,
                               kc_comm *comm, kc_error *error) KC_MUST_USE;

/* One line on which devices will do the work. */
void kc_device_set_announce(const kc_device_set *device_set, const kc_run_resources *resources,
                            int ranks);

#endif
