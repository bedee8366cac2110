/* Finding and opening this rank's devices, and the list of every rank's. */
#ifndef KC_ENGINE_DEVICE_SET_H
#define KC_ENGINE_DEVICE_SET_H

#include "core/machine.h"
#include "engine/comm.h"
#include "engine/resources.h"

/* A device at work. Plain data, so it can be sent between ranks. */
typedef struct {
    kc_device_info info;
    kc_device_options options;
    kc_device_plan plan; /* for the latest task; no slots once it has failed */
    int rank;
    kc_host_name host;
    uint64_t author;   /* in the journal */
    bool is_courteous; /* it yields its cores to the threads that serve a GPU */
} kc_set_device;

/* A zeroed one may be closed. */
typedef struct {
    int count;
    kc_set_device members[KC_MAX_DEVICES];
    kc_device *devices[KC_MAX_DEVICES]; /* NULL for one that a task has kept or dropped */
    bool has_failed[KC_MAX_DEVICES];
} kc_local_devices;

/* Collective, and so is its status. Fails if a back end that was named is absent. It tells PoCL its
 * share of the cores through the environment, so call it first, while no other thread is at work.
 */
kc_status kc_device_set_start_drivers(const kc_run_resources *resources,
                                      const kc_backend_list *backends, kc_comm *comm,
                                      kc_error *error) KC_MUST_USE;

/* Collective, and so is its status. A rank may be left with none. */
kc_status kc_device_set_open(kc_local_devices *local, const kc_run_resources *resources,
                             const kc_backend_list *backends, kc_comm *comm,
                             kc_error *error) KC_MUST_USE;

/* Gives the table to those that have not failed, and fills their plans. */
kc_status kc_device_set_load(kc_local_devices *local, const kc_gene_table *table,
                             kc_error *error) KC_MUST_USE;

void kc_device_set_close(kc_local_devices *local);

/* The devices of all ranks, in order of rank. Release `members` with free(). */
typedef struct {
    kc_set_device *members;
    int count;
    int first_local; /* the number of this rank's first */
} kc_device_set;

/* Collective. */
kc_status kc_device_set_gather(kc_device_set *device_set, const kc_local_devices *local,
                               kc_comm *comm, kc_error *error) KC_MUST_USE;

/* One line on which devices will do the work. */
void kc_device_set_announce(const kc_device_set *device_set, const kc_backend_list *backends,
                            int ranks);

#endif
