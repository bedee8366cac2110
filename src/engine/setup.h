/* All that comes before the first chunk: the matrix is read while the devices open, memory is
 * budgeted, and the gene table is made and given to every device. */
#ifndef KC_ENGINE_SETUP_H
#define KC_ENGINE_SETUP_H

#include "engine/budget.h"
#include "engine/segment.h"
#include "io/journal/job.h"

typedef struct {
    const kc_run_request *request;
    kc_comm *comm;
    int threads; /* for reading, preparing and writing */
    kc_run_job job;
    kc_local_devices local;
    kc_device_set device_set;
    kc_budget budget;
    kc_segment table;
    double started_at;
    double startup_seconds;   /* until the matrix was read and the devices were open */
    double preparing_seconds; /* making the table and loading it */

    /* Only on the master. */
    kc_network_header header;
    kc_matrix own_matrix;
    double reading_seconds;
} kc_setup;

/* Collective, and so is its status. Close it also after a failure. It must not move. */
kc_status kc_setup_open(kc_setup *setup, const kc_run_request *request,
                        kc_error *error) KC_MUST_USE;

void kc_setup_close(kc_setup *setup);

#endif
