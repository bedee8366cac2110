#include "engine/budget.h"

#include "core/select/top_filter.h"
#include "core/units.h"
#include "engine/chunk.h"
#include "engine/state.h"

#include <malloc.h>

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

/* What the ranks of a machine need. */
typedef struct {
    size_t peak; /* so far */
    size_t least[KC_MEMORY_PARTS], best[KC_MEMORY_PARTS];
} need;

typedef struct {
    const kc_engine *engine;
    const kc_gene_table *table;
    const kc_network_header *header;
    size_t held_bytes;
    bool writes_network;
} question;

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
static kc_budget buffers_at(const question *asked, double ease)
{
    const kc_engine *engine = asked->engine;
    kc_selection selection = asked->header->selection;
    kc_budget budget = {.host_chunk_bytes = between(LEAST_CHUNK_BYTES, BEST_HOST_CHUNK_BYTES, ease),
                        .gpu_chunk_bytes = between(LEAST_CHUNK_BYTES, BEST_GPU_CHUNK_BYTES, ease)};
    if (kc_selection_is_set(selection) && !asked->header->is_selected)
        budget.top_filter_bytes =
            between(0, kc_top_filter_memory(selection, asked->table->genes), ease);
    for (int i = 0; i < engine->all.count && engine->comm->ranks > 1; i++)
        budget.inbox_bytes =
            KC_MAX(budget.inbox_bytes, kc_budget_chunk_bytes(&budget, &engine->all.members[i]));
    if (asked->writes_network)
        budget.writer_bytes = writer_bytes_at(asked->header, engine->threads, ease);
    return budget;
}

static void add_rank(size_t parts[KC_MEMORY_PARTS], const question *asked, const kc_budget *buffers,
                     int rank)
{
    const kc_rank *facts = &asked->engine->ranks[rank];
    /* After an earlier task, most of the slack is in use, and so is measured. */
    bool has_scored = asked->engine->is_announced;
    parts[KC_MEMORY_PROGRAM] += facts->use.own + RANK_SLACK_BYTES / (has_scored ? 4 : 1);
    if (facts->node == rank)
        parts[KC_MEMORY_PROGRAM] += facts->use.shared + NODE_SLACK_BYTES;
    if (facts->table_group == rank)
        parts[KC_MEMORY_TABLE] += kc_gene_table_size(asked->table);
    if (rank > 0)
        return;
    parts[KC_MEMORY_MATRIX] = matrix_bytes(asked->header->matrix);
    if (asked->header->matrix->values)
        parts[KC_MEMORY_PROGRAM] -= KC_MIN(facts->use.own, parts[KC_MEMORY_MATRIX]);
    parts[KC_MEMORY_EDGES] = CHUNK_COPIES * buffers->inbox_bytes + asked->held_bytes;
    parts[KC_MEMORY_WRITER] = buffers->writer_bytes + (buffers->writer_bytes ? READER_BYTES : 0);
}

static void add_device(size_t parts[KC_MEMORY_PARTS], const kc_budget *buffers,
                       const kc_set_device *member)
{
    size_t slots = (size_t)member->plan.slots;
    parts[KC_MEMORY_DEVICES] += member->plan.host_bytes + slots * SLOT_SLACK_BYTES +
                                (member->info.is_host_cpu ? member->plan.device_bytes : 0);
    parts[KC_MEMORY_EDGES] +=
        slots * CHUNK_COPIES * kc_budget_chunk_bytes(buffers, member) + buffers->top_filter_bytes;
}

/* Fills the need of each machine, at the number of its first rank. */
static void sum_by_node(const question *asked, need *needs)
{
    const kc_engine *engine = asked->engine;
    kc_budget least = buffers_at(asked, 0), best = buffers_at(asked, 1);
    for (int rank = 0; rank < engine->comm->ranks; rank++) {
        const kc_rank *facts = &engine->ranks[rank];
        need *node = &needs[facts->node];
        node->peak += facts->use.peak -
                      (facts->node == rank ? 0 : KC_MIN(facts->use.peak, facts->use.shared));
        add_rank(node->least, asked, &least, rank);
        add_rank(node->best, asked, &best, rank);
    }
    for (int i = 0; i < engine->all.count; i++) {
        need *node = &needs[engine->ranks[engine->all.members[i].rank].node];
        add_device(node->least, &least, &engine->all.members[i]);
        add_device(node->best, &best, &engine->all.members[i]);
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

static kc_status lower_ease(const need *node, kc_memory_limit limit, double *ease, kc_error *error)
{
    size_t least = sum_of(node->least), best = sum_of(node->best);
    if (least_for(node) <= limit.bytes) {
        if (best > limit.bytes)
            *ease = fmin(*ease, (double)(limit.bytes - least) / (double)(best - least));
        return KC_OK;
    }
    kc_status status = refuse(limit, least_for(node), error);
    for (int part = 0; part < KC_MEMORY_PARTS; part++)
        kc_error_set(error, "%s%s%s %s", error->message, part ? ", " : " (",
                     kc_memory_part_names[part], kc_units_bytes((double)node->least[part]).text);
    kc_error_set(error, "%s); allow that much, or use fewer genes, threads or ranks",
                 error->message);
    return status;
}

static kc_status plan_devices(kc_engine *engine, const kc_gene_table *table, kc_error *error)
{
    for (int i = 0; i < engine->all.count; i++) {
        kc_set_device *member = &engine->all.members[i];
        member->plan = (kc_device_plan){0};
        if (engine->outcomes[i].fault || kc_device_make_plan(&member->info, table, &member->options,
                                                             &member->plan, error) == KC_OK)
            continue;
        if (member->rank > 0)
            kc_error_prefix(error, "rank %d on %s", member->rank, member->host.text);
        return KC_FAILED;
    }
    return KC_OK;
}

kc_status kc_budget_make(kc_budget *budget, kc_engine *engine, const kc_gene_table *table,
                         const kc_network_header *header, size_t held_bytes, bool writes_network,
                         kc_error *error)
{
    kc_status status = KC_OK;
    question asked = {engine, table, header, held_bytes, writes_network};
    need *needs;
    double ease = 1;
    KC_CHECK(plan_devices(engine, table, error));
    KC_CHECK(KC_ALLOCATE(needs, engine->comm->ranks, error));
    malloc_trim(0); /* so that what is measured is in use */
    engine->ranks[0].use = kc_machine_memory_use();
    sum_by_node(&asked, needs);
    for (int rank = 0; rank < engine->comm->ranks && status == KC_OK; rank++) {
        const kc_rank *facts = &engine->ranks[rank];
        if (facts->node == rank)
            status = lower_ease(&needs[rank], facts->limit, &ease, error);
        if (status != KC_OK && engine->comm->ranks > 1)
            kc_error_prefix(error, "the ranks on %s", facts->host.text);
    }
    *budget = buffers_at(&asked, ease);
    budget->limit = engine->ranks[0].limit;
    for (int part = 0; part < KC_MEMORY_PARTS; part++)
        budget->parts[part] = between(needs[0].least[part], needs[0].best[part], ease);
    budget->total = KC_MAX(sum_of(budget->parts), needs[0].peak);
    budget->least = advisable(least_for(&needs[0]));
    free(needs);
    return status;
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
