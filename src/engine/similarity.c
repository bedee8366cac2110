#include "engine/similarity.h"

#include "core/clock.h"
#include "engine/master.h"
#include "engine/report.h"
#include "engine/worker_rank.h"

static kc_status lead(kc_setup *setup, kc_outcome *outcome, kc_error *error)
{
    kc_device_outcome *devices;
    if (KC_ALLOCATE(devices, setup->device_set.count, error) != KC_OK) {
        setup->comm->has_lost_ranks = true;
        return KC_FAILED;
    }
    kc_status status = kc_master_run(setup, outcome, devices, error);
    outcome->total_seconds = kc_clock_now() - setup->started_at;
    outcome->peak_memory = kc_machine_memory_use().peak;
    for (int i = 0; i < setup->device_set.count; i++)
        outcome->peak_memory = KC_MAX(outcome->peak_memory, devices[i].farewell.peak_memory);
    if (status == KC_OK)
        kc_report_run(setup, outcome, devices);
    for (int i = 0; i < setup->device_set.count; i++)
        free(devices[i].fault);
    free(devices);
    return status;
}

kc_status kc_similarity_run(const kc_run_request *request, kc_outcome *outcome, kc_error *error)
{
    kc_setup setup;
    *outcome = (kc_outcome){0};
    kc_status status = kc_setup_open(&setup, request, error);
    if (status == KC_OK)
        status = setup.comm->rank == 0 ? lead(&setup, outcome, error)
                                       : kc_worker_rank_run(&setup, error);
    kc_setup_close(&setup);
    return status;
}
