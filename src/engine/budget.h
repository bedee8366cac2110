/* Fits a run into each machine's memory, by the size of the buffers that can give way. */
#ifndef KC_ENGINE_BUDGET_H
#define KC_ENGINE_BUDGET_H

#include "engine/device_set.h"
#include "engine/engine.h"

typedef enum {
    KC_MEMORY_PROGRAM, /* code, drivers and MPI, as measured */
    KC_MEMORY_MATRIX,
    KC_MEMORY_TABLE,
    KC_MEMORY_DEVICES, /* their buffers on the host */
    KC_MEMORY_EDGES,   /* on their way to the journal */
    KC_MEMORY_WRITER,
    KC_MEMORY_PARTS,
} kc_memory_part;

/* For reports, in the order of the constants. */
extern const char *const kc_memory_part_names[KC_MEMORY_PARTS];

/* The parts are those of the master's machine. */
typedef struct {
    kc_memory_limit limit;
    size_t parts[KC_MEMORY_PARTS], total, least;
    size_t host_chunk_bytes, gpu_chunk_bytes; /* of edges, from one chunk */
    size_t top_filter_bytes;                  /* for each device */
    size_t inbox_bytes;                       /* of results on their way into the master */
    size_t writer_bytes;
} kc_budget;

/* Plans every device for a table of which only the header is given, and fits the task into each
 * machine. A task that cannot fit is told the least memory that would do. The header's matrix may
 * be only a shape. The master is yet to take `held_bytes`. */
kc_status kc_budget_make(kc_budget *budget, kc_engine *engine, const kc_gene_table *table,
                         const kc_network_header *header, size_t held_bytes, bool writes_network,
                         kc_error *error) KC_MUST_USE;

/* The same for a process that only writes a network. */
kc_status kc_budget_for_writing(size_t *writer_bytes, const kc_network_header *header, int threads,
                                size_t max_memory, kc_error *error) KC_MUST_USE;

static inline size_t kc_budget_chunk_bytes(const kc_budget *budget, const kc_set_device *member)
{
    return member->info.is_host_cpu ? budget->host_chunk_bytes : budget->gpu_chunk_bytes;
}

#endif
