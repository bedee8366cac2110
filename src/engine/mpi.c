/* Long waits here poll and sleep: MPI's blocking calls spin, on a core that a worker needs. */
#include "engine/mpi.h"

#include "core/launcher.h"
#include "core/log.h"
#include "core/wait.h"
#include "engine/segment.h"

#include <limits.h>
#include <mpi.h>

enum { PIECE_BYTES = 1 << 28 }; /* counts are ints */
enum { MESSAGE_TAG, SEGMENT_TAG };
static const double longest_nap_seconds = 0.002;
/* A sender that has stopped in mid-message must not keep the others out. */
static const double stalled_seconds = 1;

typedef struct {
    MPI_Request request;
    kc_bytes message;
    double started_at;
    kc_segment *segment; /* of which it is a piece; or NULL */
} transfer;

typedef struct {
    transfer *items;
    size_t count, capacity;
} transfers;

typedef struct {
    kc_comm comm;
    MPI_Comm node;
    transfers outgoing, incoming;
} mpi_comm;

/* A rank that cannot take part in an exchange would leave the others waiting for ever. */
static void require(kc_status status, const kc_error *error)
{
    if (status == KC_OK)
        return;
    kc_log_error("%s", error->message);
    MPI_Abort(MPI_COMM_WORLD, KC_FAILED);
    abort();
}

static bool is_complete(MPI_Request *request)
{
    int complete;
    MPI_Test(request, &complete, MPI_STATUS_IGNORE);
    return complete;
}

static void complete(MPI_Request *request)
{
    for (double start = kc_clock_now(); !is_complete(request);)
        kc_wait_sleep(kc_comm_nap(kc_clock_now() - start, longest_nap_seconds));
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows MPI_Wait, but not MPI_Test. */
static kc_status gather(kc_comm *comm, kc_comm_scope scope, const void *mine, size_t length,
                        kc_bytes *all, kc_error *error)
{
    MPI_Comm group = scope == KC_COMM_NODE ? ((mpi_comm *)comm)->node : MPI_COMM_WORLD;
    int ranks = scope == KC_COMM_NODE ? comm->node_ranks : comm->ranks, count = (int)length;
    int *counts, total = 0;
    MPI_Request request;
    require(KC_ALLOCATE(counts, 2 * ranks, error), error);
    int *starts = counts + ranks;
    MPI_Iallgather(&count, 1, MPI_INT, counts, 1, MPI_INT, group, &request);
    complete(&request);
    for (int r = 0; r < ranks; r++) {
        starts[r] = total;
        total += counts[r];
    }
    all->length = 0;
    require(kc_bytes_reserve(all, (size_t)total, error), error);
    all->length = (size_t)total;
    /* Every rank has just arrived, so this one is brief. */
    if (total > 0)
        MPI_Allgatherv(mine, count, MPI_BYTE, all->data, counts, starts, MPI_BYTE, group);
    free(counts);
    return KC_OK;
}

static transfer *add_transfer(transfers *list, kc_bytes message)
{
    kc_error error;
    require(kc_memory_reserve(&list->items, &list->capacity, list->count + 1, sizeof *list->items,
                              &error),
            &error);
    list->items[list->count] = (transfer){MPI_REQUEST_NULL, message, kc_clock_now(), NULL};
    return &list->items[list->count++];
}

/* Takes out the oldest transfer that is complete, if there is one. */
static bool take_complete(transfers *list, kc_bytes *message)
{
    for (size_t i = 0; i < list->count; i++)
        if (is_complete(&list->items[i].request)) {
            *message = list->items[i].message;
            kc_segment_leave(list->items[i].segment);
            memmove(&list->items[i], &list->items[i + 1], (--list->count - i) * sizeof(transfer));
            return true;
        }
    return false;
}

static bool is_quiet(kc_comm *comm)
{
    mpi_comm *self = (mpi_comm *)comm;
    for (kc_bytes sent; take_complete(&self->outgoing, &sent);)
        kc_bytes_free(&sent);
    return self->outgoing.count == 0 && self->incoming.count == 0;
}

static void send_message(kc_comm *comm, int rank, kc_bytes *message)
{
    kc_error error;
    require(message->length <= INT_MAX ? KC_OK : kc_fail(&error, "a result is over 2 GiB"), &error);
    transfer *added = add_transfer(&((mpi_comm *)comm)->outgoing, *message);
    MPI_Isend(message->data, (int)message->length, MPI_BYTE, rank, MESSAGE_TAG, MPI_COMM_WORLD,
              &added->request);
    *message = (kc_bytes){0};
}

static void send_segment(kc_comm *comm, int rank, kc_segment *segment)
{
    for (size_t done = 0; done < segment->length; done += PIECE_BYTES) {
        transfer *added = add_transfer(&((mpi_comm *)comm)->outgoing, (kc_bytes){0});
        added->segment = kc_segment_use(segment);
        MPI_Isend((char *)segment->data + done, (int)KC_MIN(segment->length - done, PIECE_BYTES),
                  MPI_BYTE, rank, SEGMENT_TAG, MPI_COMM_WORLD, &added->request);
    }
}

static void receive_segment(kc_comm *comm, int rank, kc_segment *segment)
{
    (void)comm;
    for (size_t done = 0; done < segment->length; done += PIECE_BYTES)
        MPI_Recv((char *)segment->data + done, (int)KC_MIN(segment->length - done, PIECE_BYTES),
                 MPI_BYTE, rank, SEGMENT_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static size_t bytes_moving(const transfers *list)
{
    size_t bytes = 0;
    for (size_t i = 0; i < list->count; i++)
        if (kc_clock_now() - list->items[i].started_at < stalled_seconds)
            bytes += list->items[i].message.length;
    return bytes;
}

static bool let_one_in(transfers *incoming)
{
    MPI_Message found;
    MPI_Status facts;
    int has_come = 0, length;
    /* Open MPI looks first and moves messages afterwards, so a second look may find one. */
    for (int look = 0; look < 2 && !has_come; look++)
        MPI_Improbe(MPI_ANY_SOURCE, MESSAGE_TAG, MPI_COMM_WORLD, &has_come, &found, &facts);
    if (!has_come)
        return false;
    kc_error error;
    kc_bytes message = {0};
    MPI_Get_count(&facts, MPI_BYTE, &length);
    require(kc_bytes_reserve(&message, (size_t)length, &error), &error);
    message.length = (size_t)length;
    MPI_Imrecv(message.data, length, MPI_BYTE, &found, &add_transfer(incoming, message)->request);
    return true;
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

static bool receive_message(kc_comm *comm, size_t room, kc_bytes *message)
{
    transfers *incoming = &((mpi_comm *)comm)->incoming;
    is_quiet(comm);
    do {
        if (take_complete(incoming, message))
            return true;
    } while (bytes_moving(incoming) < room && let_one_in(incoming));
    return false;
}

#ifdef OPEN_MPI
#define OWN_LAUNCHERS "Open MPI's mpirun, or srun --mpi=pmix"
enum { UNDERSTOOD = 1 << KC_LAUNCHER_OPEN_MPI | 1 << KC_LAUNCHER_PMIX };
#else
#define OWN_LAUNCHERS "MPICH's mpirun, or srun --mpi=pmi2"
enum { UNDERSTOOD = 1 << KC_LAUNCHER_HYDRA | 1 << KC_LAUNCHER_PMI | 1 << KC_LAUNCHER_PMIX };
#endif

static void warn_of_foreign_launcher(void)
{
    kc_log_warning("this launcher is not that of kincc's MPI, so each of its tasks works alone; to "
                   "make them one run, use " OWN_LAUNCHERS);
}

const char *kc_mpi_library(void)
{
    static char name[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(name, &length);
    name[strcspn(name, ",\n")] = '\0';
    return name;
}

kc_status kc_mpi_join(kc_comm **comm, kc_error *error)
{
    static mpi_comm joined = {.comm = {.gather = gather,
                                       .send_segment = send_segment,
                                       .receive_segment = receive_segment,
                                       .send = send_message,
                                       .receive = receive_message,
                                       .is_quiet = is_quiet}};
    int threading;
    kc_launcher launcher = kc_launcher_find();
    *comm = kc_comm_solo();
    if (!launcher.has_other_tasks)
        return KC_OK;
    if (!(UNDERSTOOD & 1 << launcher.kind)) {
        warn_of_foreign_launcher();
        return KC_OK;
    }
    /* On one machine, looking for fabrics only costs time. A user's own choice stands. */
    if (launcher.is_on_one_machine && !getenv("OMPI_MCA_mtl"))
        setenv("OMPI_MCA_pml", "ob1", 0);
    if (MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &threading) != MPI_SUCCESS ||
        threading < MPI_THREAD_SERIALIZED)
        return kc_fail(error, "MPI did not start with support for threads; check its installation");
    *comm = &joined.comm;
    MPI_Comm_rank(MPI_COMM_WORLD, &joined.comm.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &joined.comm.ranks);
    if (joined.comm.ranks == 1) /* as with an MPICH that was built without PMIx */
        warn_of_foreign_launcher();
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &joined.node);
    MPI_Comm_rank(joined.node, &joined.comm.node_rank);
    MPI_Comm_size(joined.node, &joined.comm.node_ranks);
    joined.comm.node = joined.comm.rank;
    MPI_Bcast(&joined.comm.node, 1, MPI_INT, 0, joined.node);
    return KC_OK;
}

kc_status kc_mpi_leave(kc_comm *comm, kc_status status, kc_error *error)
{
    if (comm == kc_comm_solo())
        return status;
    if (status != KC_OK && error->message[0])
        kc_log_error("%s", error->message);
    *error = (kc_error){""};
    if (comm->has_lost_ranks)
        MPI_Abort(MPI_COMM_WORLD, (int)status);
    MPI_Comm_free(&((mpi_comm *)comm)->node);
    MPI_Finalize();
    return status;
}
