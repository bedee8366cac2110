#include "serial/trace.h"

#include "cpu/core.h"
#include "kernels/pair_stages.h"
#include "model/exact.h"

static void trace_criteria(const kc_job *job, const kc_word *state, kc_pair_trace *trace)
{
    bool fitted = job->clusmethod == KC_CLUSTER_GMM && trace->usable >= job->minsamp;
    for (int count = 0; count <= KC_MAX_CLUSTERS; count++) {
        bool tried = fitted && count >= job->minclus && count <= job->maxclus;
        trace->criterion[count] = tried ? kc_as_float(state[job->at_criteria + count - 1]) : NAN;
        trace->r[count] = NAN;
    }
}

static void trace_cluster(const kc_table *table, kc_word *state, int component,
                          kc_pair_trace *trace)
{
    const kc_job *job = &table->job;
    const kc_word *cluster = kc_item_cluster(job, state, component);
    const kc_word *members = kc_members_of(job, state, component);
    kc_word number = cluster[KC_CLUSTER_NUMBER];
    float r = kc_as_float(cluster[KC_CLUSTER_R]);
    trace->size[number] = (int32_t)cluster[KC_CLUSTER_SIZE];
    trace->r[number] = r == KC_NO_CORRELATION ? NAN : r;
    for (int s = 0; s < job->samples; s++) {
        int place = kc_layout_places(table)[s];
        if (kc_layout_has_bit(members, place))
            trace->cluster_of[s] = (uint8_t)number;
        else if (trace->clusters > 1 && kc_layout_has_bit(state + job->at_removed, place))
            trace->code[s] = KC_CODE_POST_OUTLIER;
    }
}

kc_status kc_trace_pair(const kc_table *table, kc_pair pair, kc_pair_trace *trace, kc_error *error)
{
    kc_core core;
    KC_CHECK(kc_core_open(&core, table, KC_ISA_SCALAR, 1, error));
    kc_batch batch = {
        .genes = kc_layout_records(table), .pairs = &pair, .state = core.state, .count = 1};
    core.stages(&table->job, &batch, core.scratch, core.view);

    memset(trace, 0, sizeof *trace);
    trace->usable = (int32_t)core.state[KC_ITEM_USABLE];
    trace->clusters = (int32_t)core.state[KC_ITEM_CLUSTERS];
    trace->margin = kc_item_margin(core.state);
    trace_criteria(&table->job, core.state, trace);
    kc_exact_codes(table, pair, NULL, trace->code);
    for (int k = 0; k < trace->clusters; k++)
        trace_cluster(table, core.state, k, trace);
    kc_core_close(&core);
    return KC_OK;
}
