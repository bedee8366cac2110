#include "serial/trace.h"

#include "core/model/exact.h"
#include "core/model/table_layout.h"
#include "kernels/cpu/entry.h"
#include "kernels/pair_stages.h"

static void trace_criteria(const kc_job *job, const kc_word *state, kc_pair_trace *trace)
{
    bool fitted = job->clusmethod == KC_CLUSTER_GMM && trace->usable >= job->minsamp;
    for (int count = 0; count <= KC_MAX_CLUSTERS; count++) {
        bool tried = fitted && count >= job->minclus && count <= (int)state[KC_ITEM_LAST_COUNT];
        trace->criterion[count] = tried ? kc_as_float(state[job->at_criteria + count - 1]) : NAN;
        trace->r[count] = NAN;
    }
}

static void trace_cluster(const kc_gene_table *table, kc_word *state, int component,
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
        int place = kc_gene_table_places(table)[s];
        if (kc_gene_table_has_bit(members, place))
            trace->cluster_of[s] = (uint8_t)number;
        else if (trace->clusters > 1 && kc_gene_table_has_bit(state + job->at_removed, place))
            trace->code[s] = KC_CODE_POST_OUTLIER;
    }
}

kc_status kc_trace_pair(const kc_gene_table *table, kc_pair pair, kc_pair_trace *trace,
                        kc_error *error)
{
    const kc_job *job = &table->job;
    size_t view_words = kc_cpu_view_lanes(job),
           words = view_words + (size_t)job->scratch_words + (size_t)job->item_words;
    kc_word *view = kc_memory_zeroed(words, sizeof *view, error);
    if (!view)
        return KC_FAILED;
    kc_word *scratch = view + view_words, *state = scratch + job->scratch_words;
    kc_batch batch = {
        .genes = kc_gene_table_records(table), .pairs = &pair, .state = state, .count = 1};
    kc_stages_scalar(job, &batch, scratch, view);

    memset(trace, 0, sizeof *trace);
    trace->usable = (int32_t)state[KC_ITEM_USABLE];
    trace->clusters = (int32_t)state[KC_ITEM_CLUSTERS];
    trace->margin = kc_item_margin(state);
    trace_criteria(job, state, trace);
    kc_exact_codes(table, pair, NULL, trace->code);
    for (int k = 0; k < trace->clusters; k++)
        trace_cluster(table, state, k, trace);
    free(view);
    return KC_OK;
}
