#include "engine/budget.h"

#include "core/select/top_filter.h"
#include "core/units.h"
#include "engine/message.h"

const char *const kc_memory_part_names[KC_MEMORY_PARTS] = {"program", "matrix", "table",
                                                           "devices", "edges",  "writer"};

enum {
    MIB = 1 << 20,
    LEAST_CHUNK_BYTES = MIB / 4,
    BEST_HOST_CHUNK_BYTES = 4 * MIB,
    BEST_GPU_CHUNK_BYTES = 128 * MIB,
    /* A slot has its edges, their message, and the last message while that is being stored. Each
     * grows by copying. */
    CHUNK_COPIES = 5,
    READER_BYTES = 4 * KC_RECORD_EDGE_BYTES, /* a record on its way from journal to writer */
    UNREAD_NAME_BYTES = 64,                  /* a generous guess, with its index */
    WRITER_EXTRA_BYTES = 24 * MIB,
    WRITER_THREAD_BYTES = 8 * MIB,
    /* Code that has yet to run, stacks, and what the allocator keeps. */
    RANK_SLACK_BYTES = 4 * MIB,
    NODE_SLACK_BYTES = 8 * MIB,
    SLOT_SLACK_BYTES = MIB, /* with its compressor */
};

/* What a rank needs, or all ranks of a machine. */
typedef struct {
    int node;
    kc_host_name host;
    kc_memory_limit limit;
    size_t shared, peak; /* so far */
    size_t least[KC_MEMORY_PARTS], best[KC_MEMORY_PARTS];
} need;

static size_t between(size_t least, size_t best, double ease)
{
    return least + (size_t)(ease * (double)(best - least));
}

static size_t sum_of(const size_t parts[KC_MEMORY_PARTS])
{
    size_t sum = 0;
    for (int part = 0; part < KC_MEMORY_PARTS; part++)
        sum += parts[part];
    return sum;
}

static size_t matrix_bytes(const kc_matrix *matrix)
{
    size_t genes = (size_t)matrix->genes.count, samples = (size_t)matrix->samples.count;
    size_t names = matrix->values ? matrix->genes.text.length + matrix->samples.text.length
                                  : (genes + samples) * UNREAD_NAME_BYTES;
    return genes * samples * sizeof(float) + names;
}

static size_t writer_bytes_at(const kc_network_header *header, int threads, double ease)
{
    size_t extra = WRITER_EXTRA_BYTES + (size_t)threads * WRITER_THREAD_BYTES;
    return kc_network_writer_least_memory(header) + between(0, extra, ease);
}

/* The buffers at an `ease` from 0, the least that works, to 1, beyond which more gains nothing. */
static kc_budget buffers_at(const kc_budget_question *question, int ranks, double ease)
{
    const kc_run_request *request = question->request;
    kc_budget budget = {.host_chunk_bytes = between(LEAST_CHUNK_BYTES, BEST_HOST_CHUNK_BYTES, ease),
                        .gpu_chunk_bytes = between(LEAST_CHUNK_BYTES, BEST_GPU_CHUNK_BYTES, ease)};
    if (kc_selection_is_set(request->selection))
        budget.top_filter_bytes =
            between(0, kc_top_filter_memory(request->selection, question->genes), ease);
    for (int i = 0; i < question->device_set->count && ranks > 1; i++)
        budget.inbox_bytes = KC_MAX(
            budget.inbox_bytes, kc_budget_chunk_bytes(&budget, &question->device_set->members[i]));
    if (question->header && request->parts == 0)
        budget.writer_bytes = writer_bytes_at(question->header, question->writer_threads, ease);
    return budget;
}

static void fill_parts(size_t parts[KC_MEMORY_PARTS], const kc_budget_question *question,
                       const kc_comm *comm, kc_memory_use use, double ease)
{
    kc_budget buffers = buffers_at(question, comm->ranks, ease);
    parts[KC_MEMORY_MATRIX] = question->header ? matrix_bytes(question->header->matrix) : 0;
    bool holds_matrix = question->header && question->header->matrix->values;
    parts[KC_MEMORY_PROGRAM] =
        use.own + RANK_SLACK_BYTES - (holds_matrix ? KC_MIN(use.own, parts[KC_MEMORY_MATRIX]) : 0);
    if (comm->node_rank == 0) {
        parts[KC_MEMORY_PROGRAM] += use.shared + NODE_SLACK_BYTES;
        parts[KC_MEMORY_TABLE] = question->table_bytes;
    }
    if (comm->rank == 0) {
        parts[KC_MEMORY_EDGES] = CHUNK_COPIES * buffers.inbox_bytes;
        parts[KC_MEMORY_WRITER] = buffers.writer_bytes + (buffers.writer_bytes ? READER_BYTES : 0);
    }
    for (int i = 0; i < question->device_set->count; i++) {
        const kc_set_device *member = &question->device_set->members[i];
        if (member->rank != comm->rank)
            continue;
        size_t slots = (size_t)member->plan.slots;
        parts[KC_MEMORY_DEVICES] += member->plan.host_bytes + slots * SLOT_SLACK_BYTES +
                                    (member->info.is_host_cpu ? member->plan.device_bytes : 0);
        parts[KC_MEMORY_EDGES] += slots * CHUNK_COPIES * kc_budget_chunk_bytes(&buffers, member) +
                                  buffers.top_filter_bytes;
    }
}

/* Adds each rank's need to that of its machine's first rank. */
static void sum_by_node(need *needs, int ranks)
{
    for (int rank = 0; rank < ranks; rank++) {
        need *node = &needs[needs[rank].node];
        if (node == &needs[rank])
            continue;
        node->peak += needs[rank].peak - KC_MIN(needs[rank].peak, needs[rank].shared);
        for (int part = 0; part < KC_MEMORY_PARTS; part++) {
            node->least[part] += needs[rank].least[part];
            node->best[part] += needs[rank].best[part];
        }
    }
}

/* What is measured differs a little from run to run, and the advice must hold for the next. */
static size_t advisable(size_t least)
{
    return KC_ROUND_UP(least + least / 64 + MIB, (size_t)MIB);
}

static kc_status refuse(kc_memory_limit limit, size_t least, kc_error *error)
{
    return kc_fail(error,
                   "not enough memory: %s allows %s, and this job needs at least --max-memory %zuM",
                   limit.source, kc_units_bytes((double)limit.bytes).text, advisable(least) / MIB);
}

static size_t least_for(const need *node)
{
    return KC_MAX(sum_of(node->least), node->peak);
}

static kc_status lower_ease(const need *node, int ranks, double *ease, kc_error *error)
{
    size_t least = sum_of(node->least), best = sum_of(node->best);
    if (least_for(node) <= node->limit.bytes) {
        if (best > node->limit.bytes)
            *ease = fmin(*ease, (double)(node->limit.bytes - least) / (double)(best - least));
        return KC_OK;
    }
    kc_status status = refuse(node->limit, least_for(node), error);
    for (int part = 0; part < KC_MEMORY_PARTS; part++)
        kc_error_set(error, "%s%s%s %s", error->message, part ? ", " : " (",
                     kc_memory_part_names[part], kc_units_bytes((double)node->least[part]).text);
    kc_error_set(error, "%s); allow that much, or use fewer genes, threads or ranks",
                 error->message);
    if (ranks > 1)
        kc_error_prefix(error, "the ranks on %s", node->host.text);
    return status;
}

kc_status kc_budget_make(kc_budget *budget, const kc_budget_question *question, kc_comm *comm,
                         kc_error *error)
{
    kc_memory_use use = kc_machine_memory_use();
    need mine = {.node = comm->node,
                 .host = kc_machine_name(),
                 .limit = kc_machine_memory_limit(question->request->resources.max_memory),
                 .shared = use.shared,
                 .peak = use.peak};
    fill_parts(mine.least, question, comm, use, 0);
    fill_parts(mine.best, question, comm, use, 1);
    kc_bytes all = {0};
    KC_CHECK(comm->gather(comm, KC_COMM_WORLD, &mine, sizeof mine, &all, error));
    need *needs = (need *)all.data;
    sum_by_node(needs, comm->ranks);

    double ease = 1;
    kc_status status = KC_OK;
    for (int rank = 0; rank < comm->ranks && status == KC_OK; rank++)
        if (needs[rank].node == rank)
            status = lower_ease(&needs[rank], comm->ranks, &ease, error);
    *budget = buffers_at(question, comm->ranks, ease);
    budget->limit = needs[0].limit;
    for (int part = 0; part < KC_MEMORY_PARTS; part++)
        budget->parts[part] = between(needs[0].least[part], needs[0].best[part], ease);
    budget->total = KC_MAX(sum_of(budget->parts), needs[0].peak);
    budget->least = advisable(least_for(&needs[0]));
    kc_bytes_free(&all);
    return kc_comm_agree(comm, status, error);
}

kc_status kc_budget_for_writing(size_t *writer_bytes, const kc_network_header *header, int threads,
                                size_t max_memory, kc_error *error)
{
    kc_memory_use use = kc_machine_memory_use();
    kc_memory_limit limit = kc_machine_memory_limit(max_memory);
    size_t taken = use.own + use.shared + RANK_SLACK_BYTES + NODE_SLACK_BYTES + READER_BYTES;
    size_t least = KC_MAX(taken + writer_bytes_at(header, threads, 0), use.peak);
    if (least > limit.bytes)
        return refuse(limit, least, error);
    *writer_bytes = KC_MIN(writer_bytes_at(header, threads, 1), limit.bytes - taken);
    return KC_OK;
}
