/* System V memory, because containers keep /dev/shm small, a killed run leaves nothing of it, and
 * unlike an MPI window it can be released without the ranks that have stopped. */
#include "engine/segment.h"

#include "core/log.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>

kc_status kc_segment_find_group(kc_comm *comm, int *group, kc_error *error)
{
    struct stat ipc = {0};
    kc_bytes all = {0};
    stat("/proc/self/ns/ipc", &ipc); /* absent if the kernel has one namespace for all */
    KC_CHECK(comm->gather(comm, KC_COMM_NODE, &ipc.st_ino, sizeof ipc.st_ino, &all, error));
    *group = memcmp(all.data, &ipc.st_ino, sizeof ipc.st_ino) == 0 ? comm->node : comm->rank;
    kc_bytes_free(&all);
    if (*group != comm->node)
        kc_log_warning("rank %d cannot share memory with rank %d, so it takes its own copy of the "
                       "gene table; start them in one IPC namespace",
                       comm->rank, comm->node);
    return KC_OK;
}

static bool attach(kc_segment *segment, int flags)
{
    void *data = segment->id < 0 ? (void *)-1 : shmat(segment->id, NULL, flags);
    segment->data = data == (void *)-1 ? NULL : data;
    return segment->data != NULL;
}

static void share(kc_segment *segment)
{
    int id = segment->id = shmget(IPC_PRIVATE, segment->length, IPC_CREAT | 0600);
    if (attach(segment, 0)) {
        madvise(segment->data, segment->length, MADV_HUGEPAGE); /* only a hint */
    } else {
        kc_log_warning(
            "the ranks of a machine cannot share memory (%s), so each takes its own copy "
            "of the gene table; check kernel.shmmax",
            strerror(errno));
        segment->id = -1;
    }
    /* It now goes with its last user. Linux lets others attach until then. */
    if (id >= 0)
        shmctl(id, IPC_RMID, NULL);
}

kc_status kc_segment_create(kc_segment **segment, size_t length, bool is_shared, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(*segment, 1, error));
    **segment = (kc_segment){.length = length, .id = -1, .users = 1};
    if (is_shared)
        share(*segment);
    if (!(*segment)->data)
        (*segment)->data = kc_memory_aligned(length, 1, error);
    return (*segment)->data ? KC_OK : KC_FAILED;
}

kc_status kc_segment_attach(kc_segment **segment, int id, size_t length, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(*segment, 1, error));
    **segment = (kc_segment){.length = length, .id = id, .users = 1};
    return attach(*segment, SHM_RDONLY)
               ? KC_OK
               : kc_fail(error, "cannot share the gene table: %s", strerror(errno));
}

void kc_segment_leave(kc_segment *segment)
{
    if (!segment || --segment->users > 0)
        return;
    if (segment->id < 0)
        free(segment->data);
    else if (segment->data)
        shmdt(segment->data);
    free(segment);
}
