/* System V memory, because containers keep /dev/shm small, a killed run leaves nothing of it, and
 * unlike an MPI window it can be released without the ranks that have stopped. */
#include "engine/segment.h"

#include "core/clock.h"
#include "core/log.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>

typedef struct {
    int id;       /* -1: there is none */
    double stamp; /* also at its start: in another IPC namespace, the id means something else */
} invitation;

static void attach(kc_segment *segment, int id, int flags)
{
    void *data = id < 0 ? (void *)-1 : shmat(id, NULL, flags);
    segment->is_shared = data != (void *)-1;
    segment->data = segment->is_shared ? data : NULL;
}

static invitation host(kc_segment *segment)
{
    invitation made = {shmget(IPC_PRIVATE, segment->length, IPC_CREAT | 0600), kc_clock_now()};
    attach(segment, made.id, 0);
    /* It now goes with its last user. Linux lets others attach until then. */
    if (made.id >= 0)
        shmctl(made.id, IPC_RMID, NULL);
    if (!segment->is_shared)
        return (invitation){.id = -1};
    madvise(segment->data, segment->length, MADV_HUGEPAGE); /* only a hint */
    *(double *)segment->data = made.stamp;
    return made;
}

static void join(kc_segment *segment, const invitation *made)
{
    attach(segment, made->id, SHM_RDONLY);
    if (segment->is_shared && *(const double *)segment->data != made->stamp) {
        shmdt(segment->data);
        *segment = (kc_segment){.length = segment->length};
    }
}

static kc_status share(kc_segment *segment, kc_comm *comm, kc_error *error)
{
    bool is_host = comm->node_rank == 0;
    invitation made = is_host ? host(segment) : (invitation){0};
    kc_bytes received = {0};
    KC_CHECK(comm->gather(comm, KC_COMM_NODE, &made, is_host ? sizeof made : 0, &received, error));
    if (!is_host)
        join(segment, (const invitation *)received.data);
    kc_bytes_free(&received);
    if (!is_host && !segment->is_shared)
        kc_log_warning("rank %d cannot share memory with rank %d, so it takes its own copy of the "
                       "gene table; check kernel.shmmax, and that they are in one IPC namespace",
                       comm->rank, comm->node);
    return KC_OK;
}

kc_status kc_segment_create(kc_segment *segment, kc_comm *comm, size_t length, kc_error *error)
{
    *segment = (kc_segment){.length = length};
    if (comm->node_ranks > 1)
        KC_CHECK(share(segment, comm, error));
    if (!segment->is_shared)
        segment->data = kc_memory_aligned(length, 1, error);
    return kc_comm_agree(comm, segment->data ? KC_OK : KC_FAILED, error);
}

kc_status kc_segment_spread(kc_segment *segment, kc_comm *comm, kc_error *error)
{
    if (comm->ranks > 1)
        comm->spread(comm, segment->data, segment->length,
                     comm->node_rank == 0 || !segment->is_shared);
    return kc_comm_agree(comm, KC_OK, error);
}

void kc_segment_free(kc_segment *segment)
{
    if (segment->is_shared)
        shmdt(segment->data);
    else
        free(segment->data);
    *segment = (kc_segment){0};
}
