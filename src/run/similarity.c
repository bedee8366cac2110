#include "run/similarity.h"

#include "base/clock.h"
#include "run/follower.h"
#include "run/master.h"
#include "run/report.h"

static kc_status lead(kc_setup *setup, kc_outcome *outcome, kc_error *error)
{
    kc_device_outcome *devices;
    if (KC_ALLOCATE(devices, setup->roster.count, error) != KC_OK) {
        setup->link->has_lost_ranks = true;
        return KC_FAILED;
    }
    kc_status status = kc_master_run(setup, outcome, devices, error);
    outcome->total_seconds = kc_clock_now() - setup->started_at;
    outcome->peak_memory = kc_machine_memory_use().peak;
    for (int i = 0; i < setup->roster.count; i++)
        outcome->peak_memory = KC_MAX(outcome->peak_memory, devices[i].farewell.peak_memory);
    if (status == KC_OK)
        kc_report_run(setup, outcome, devices);
    for (int i = 0; i < setup->roster.count; i++)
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
        status =
            setup.link->rank == 0 ? lead(&setup, outcome, error) : kc_follower_run(&setup, error);
    kc_setup_close(&setup);
    return status;
}
