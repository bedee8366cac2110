#include "engine/device_set.h"

#include "core/launcher.h"
#include "core/log.h"
#include "core/parallel.h"
#include "engine/placement.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

/* An OpenCL device on the host's cores has no bus to hide, so small slices cost it little. */
enum { HOST_DEVICE_BYTES = 64 << 20 };

typedef struct {
    int count;
    kc_offer offers[KC_MAX_DEVICES];
    kc_device *opened[KC_MAX_DEVICES];
    kc_error refusals[KC_MAX_DEVICES];
} candidates;

static kc_status offer_backend(candidates *mine, kc_backend_kind backend, kc_isa isa, int rank,
                               bool is_automatic, kc_error *error)
{
    kc_device_list found;
    bool has_gpu = false;
    KC_CHECK(kc_device_find(backend, isa, &found, error));
    for (int i = 0; i < found.count; i++)
        has_gpu |= !found.items[i].is_host_cpu;
    for (int i = 0; i < found.count; i++) {
        /* OpenCL on the host's cores would only hold a GPU back. */
        if (has_gpu && found.items[i].is_host_cpu)
            continue;
        if (mine->count == KC_MAX_DEVICES)
            return kc_fail(error, "over %d devices for one rank; use more ranks", KC_MAX_DEVICES);
        mine->offers[mine->count++] =
            (kc_offer){.rank = rank, .info = found.items[i], .is_automatic = is_automatic};
    }
    return KC_OK;
}

/* With fewer ranks than entries, a rank takes several. */
static kc_backend_list own_backends(const kc_backend_list *all, const kc_comm *comm)
{
    kc_backend_list own = {0};
    for (int entry = comm->rank % all->count; entry < all->count; entry += comm->ranks)
        own.items[own.count++] = all->items[entry];
    return own;
}

static kc_status find_devices(candidates *mine, kc_backend_list own, kc_isa isa, int rank,
                              kc_error *error)
{
    for (int i = 0; i < own.count; i++) {
        bool is_automatic = own.items[i] == KC_BACKEND_AUTO;
        KC_CHECK(offer_backend(mine, own.items[i], isa, rank, is_automatic, error));
        if (is_automatic && !mine->offers[mine->count - 1].info.is_host_cpu)
            KC_CHECK(offer_backend(mine, KC_BACKEND_CPU, isa, rank, true, error));
    }
    return KC_OK;
}

static kc_status keep_own_share(candidates *mine, kc_comm *comm, kc_error *error)
{
    kc_bytes all = {0};
    KC_CHECK(comm->gather(comm, KC_COMM_NODE, mine->offers, (size_t)mine->count * sizeof(kc_offer),
                          &all, error));
    kc_offer *offers = (kc_offer *)all.data;
    int count = (int)(all.length / sizeof *offers);
    kc_placement_deal_devices(offers, count);
    mine->count = 0;
    for (int i = 0; i < count; i++)
        if (offers[i].rank == comm->rank && offers[i].is_taken)
            mine->offers[mine->count++] = offers[i];
    kc_bytes_free(&all);
    return KC_OK;
}

static kc_status try_opening(void *context, int64_t i, int thread, kc_error *error)
{
    candidates *mine = context;
    (void)thread;
    (void)error;
    if (kc_device_open(&mine->opened[i], &mine->offers[i].info, &mine->refusals[i]) != KC_OK)
        mine->opened[i] = NULL;
    return KC_OK;
}

static bool has_stand_in(const candidates *mine, const kc_offer *refused)
{
    for (int i = 0; i < mine->count; i++)
        if (mine->opened[i] &&
            (refused->is_automatic || mine->offers[i].info.backend == refused->info.backend))
            return true;
    return false;
}

/* The same for one device in a later run, so that its faults void what it did before. */
static uint64_t author_of(const kc_set_device *member, int node_rank, int number)
{
    char text[512];
    int length = snprintf(text, sizeof text, "%s %d %d %s %d", member->host.text,
                          member->info.backend, member->info.isa, member->info.identity,
                          member->info.is_host_cpu ? node_rank * KC_MAX_DEVICES + number : 0);
    return XXH3_64bits(text, (size_t)length);
}

static kc_status open_devices(kc_local_devices *local, candidates *mine, const kc_comm *comm,
                              kc_error *error)
{
    kc_status status = kc_parallel_for(mine->count, mine->count, try_opening, mine, error);
    for (int i = 0; i < mine->count; i++) {
        if (mine->opened[i]) {
            kc_set_device *member = &local->members[local->count];
            *member = (kc_set_device){
                .info = mine->offers[i].info, .rank = comm->rank, .host = kc_machine_name()};
            member->author = author_of(member, comm->node_rank, i);
            local->devices[local->count++] = mine->opened[i];
        } else if (status == KC_OK && has_stand_in(mine, &mine->offers[i])) {
            kc_comm_name_rank(comm, &mine->refusals[i]);
            kc_log_warning("%s; going on without it", mine->refusals[i].message);
        } else if (status == KC_OK) {
            status = kc_fail(error, "%s", mine->refusals[i].message);
        }
    }
    return status;
}

static kc_claim empty_claim(void)
{
    kc_claim claim = {0};
    int cores = kc_parallel_cores();
    if (sched_getaffinity(0, sizeof claim.allowed, &claim.allowed) != 0)
        for (int cpu = 0; cpu < KC_MIN(cores, CPU_SETSIZE); cpu++)
            CPU_SET(cpu, &claim.allowed);
    claim.quota = cores < CPU_COUNT(&claim.allowed) ? cores : 0;
    return claim;
}

static void add_to_claim(kc_claim *claim, kc_backend_kind backend, bool is_host_cpu)
{
    claim->gpus += !is_host_cpu;
    claim->serials += backend == KC_BACKEND_SERIAL;
    claim->teams += is_host_cpu && backend != KC_BACKEND_SERIAL;
}

/* Collective: `all` gets the settled claims of this machine's ranks. */
static kc_status deal_cores(kc_claim claim, kc_comm *comm, kc_bytes *all, kc_error *error)
{
    KC_CHECK(comm->gather(comm, KC_COMM_NODE, &claim, sizeof claim, all, error));
    kc_placement_deal_cores((kc_claim *)all->data, comm->node_ranks);
    return KC_OK;
}

static int team_threads(const kc_run_resources *resources, const kc_claim *claim, int team)
{
    return resources->threads > 0 ? resources->threads : kc_placement_team_threads(claim, team);
}

static kc_status limit_pocl(const kc_run_resources *resources, const kc_backend_list *own,
                            kc_comm *comm, kc_error *error)
{
    kc_claim claim = empty_claim();
    kc_bytes all = {0};
    int opencl_team = -1;
    for (int i = 0; i < own->count; i++) {
        if (own->items[i] == KC_BACKEND_OPENCL)
            opencl_team = claim.teams;
        add_to_claim(&claim, own->items[i], own->items[i] != KC_BACKEND_CUDA);
    }
    KC_CHECK(deal_cores(claim, comm, &all, error));
    if (opencl_team >= 0) {
        char threads[16];
        snprintf(threads, sizeof threads, "%d",
                 team_threads(resources, (kc_claim *)all.data + comm->node_rank, opencl_team));
        /* Its name before PoCL 4, and since. A user's own choice under either stands. */
        if (!getenv("POCL_MAX_PTHREAD_COUNT") && !getenv("POCL_CPU_MAX_CU_COUNT")) {
            setenv("POCL_MAX_PTHREAD_COUNT", threads, 0);
            setenv("POCL_CPU_MAX_CU_COUNT", threads, 0);
        }
    }
    kc_bytes_free(&all);
    return KC_OK;
}

kc_status kc_device_set_start_drivers(const kc_run_resources *resources,
                                      const kc_backend_list *backends, kc_comm *comm,
                                      kc_error *error)
{
    kc_backend_list own = own_backends(backends, comm);
    kc_device_list found;
    kc_status status = limit_pocl(resources, &own, comm, error);
    for (int i = 0; i < own.count && status == KC_OK; i++)
        if (own.items[i] != KC_BACKEND_AUTO)
            status = kc_device_find(own.items[i], resources->isa, &found, error);
    return kc_comm_agree(comm, status, error);
}

static size_t memory_for(const kc_device_info *info, const kc_run_resources *resources)
{
    if (resources->device_memory > 0)
        return resources->device_memory;
    return info->is_host_cpu ? HOST_DEVICE_BYTES : resources->max_memory;
}

/* mpirun binds each of two ranks to one core. */
static void warn_of_narrow_binding(const kc_claim *claims, int count)
{
    cpu_set_t usable;
    CPU_ZERO(&usable);
    for (int r = 0; r < count; r++)
        CPU_OR(&usable, &usable, &claims[r].allowed);
    int unbound = kc_launcher_unbound_cpus();
    if (CPU_COUNT(&usable) < unbound)
        kc_log_info("mpirun bound this run to %d of the %d CPUs that it has on %s; with --bind-to "
                    "none it would use them all",
                    CPU_COUNT(&usable), unbound, kc_machine_name().text);
}

static kc_status set_options(kc_local_devices *local, const kc_run_resources *resources,
                             kc_comm *comm, kc_error *error)
{
    kc_claim claim = empty_claim();
    kc_bytes all = {0};
    for (int i = 0; i < local->count; i++)
        add_to_claim(&claim, local->members[i].info.backend, local->members[i].info.is_host_cpu);
    KC_CHECK(deal_cores(claim, comm, &all, error));
    const kc_claim *claims = (const kc_claim *)all.data;
    int gpus = 0, team = 0;
    for (int r = 0; r < comm->node_ranks; r++)
        gpus += claims[r].gpus;
    for (int i = 0; i < local->count; i++) {
        kc_set_device *member = &local->members[i];
        int threads = 1;
        if (member->info.is_host_cpu && member->info.backend != KC_BACKEND_SERIAL)
            threads = team_threads(resources, &claims[comm->node_rank], team++);
        member->is_courteous = member->info.is_host_cpu && gpus > 0;
        member->options = (kc_device_options){.threads = threads,
                                              .device_memory = memory_for(&member->info, resources),
                                              .audit = resources->audit};
    }
    if (comm->rank == 0 && resources->threads == 0)
        warn_of_narrow_binding(claims, comm->node_ranks);
    kc_bytes_free(&all);
    return KC_OK;
}

kc_status kc_device_set_open(kc_local_devices *local, const kc_run_resources *resources,
                             const kc_backend_list *backends, kc_comm *comm, kc_error *error)
{
    candidates *mine;
    kc_status status = KC_ALLOCATE(mine, 1, error);
    if (status == KC_OK)
        status =
            find_devices(mine, own_backends(backends, comm), resources->isa, comm->rank, error);
    KC_TRY(kc_comm_agree(comm, status, error));
    KC_TRY(keep_own_share(mine, comm, error));
    KC_TRY(kc_comm_agree(comm, open_devices(local, mine, comm, error), error));
    KC_TRY(set_options(local, resources, comm, error));
cleanup:
    free(mine);
    return status;
}

typedef struct {
    kc_local_devices *local;
    const kc_gene_table *table;
} loading;

static kc_status load_device(void *context, int64_t i, int thread, kc_error *error)
{
    const loading *work = context;
    kc_set_device *member = &work->local->members[i];
    kc_device **device = &work->local->devices[i];
    (void)thread;
    member->plan = (kc_device_plan){0};
    if (work->local->has_failed[i])
        return KC_OK;
    if (!*device)
        KC_CHECK(kc_device_open(device, &member->info, error));
    return kc_device_load(*device, work->table, &member->options, &member->plan, error);
}

kc_status kc_device_set_load(kc_local_devices *local, const kc_gene_table *table, kc_error *error)
{
    return kc_parallel_for(local->count, local->count, load_device, &(loading){local, table},
                           error);
}

void kc_device_set_close(kc_local_devices *local)
{
    for (int i = 0; i < local->count; i++)
        kc_device_close(local->devices[i]);
    local->count = 0;
}

kc_status kc_device_set_gather(kc_device_set *device_set, const kc_local_devices *local,
                               kc_comm *comm, kc_error *error)
{
    kc_bytes all = {0};
    KC_CHECK(comm->gather(comm, KC_COMM_WORLD, local->members,
                          (size_t)local->count * sizeof(kc_set_device), &all, error));
    *device_set =
        (kc_device_set){(kc_set_device *)all.data, (int)(all.length / sizeof(kc_set_device)), 0};
    for (int i = 0; i < device_set->count; i++)
        device_set->first_local += device_set->members[i].rank < comm->rank;
    return KC_OK;
}

/* Adds the devices that have the name of number `first`, unless an earlier one has it too. */
static void describe_kind(const kc_device_set *device_set, int first, kc_error *line)
{
    const kc_device_info *info = &device_set->members[first].info;
    int devices = 0, slots = 0;
    for (int i = 0; i < device_set->count; i++) {
        if (strcmp(device_set->members[i].info.name, info->name) != 0)
            continue;
        if (i < first)
            return;
        devices++;
        slots += device_set->members[i].plan.slots;
    }
    kc_error_set(line, "%s%s%s", line->message, first > 0 ? ", " : "", info->name);
    if (info->backend == KC_BACKEND_CPU)
        kc_error_set(line, "%s with %d thread%s", line->message, slots, slots > 1 ? "s" : "");
    else if (devices > 1)
        kc_error_set(line, "%s x %d", line->message, devices);
}

void kc_device_set_announce(const kc_device_set *device_set, const kc_backend_list *backends,
                            int ranks)
{
    kc_error line = {""};
    int busy_ranks = 0;
    bool has_gpu = false;
    for (int i = 0; i < device_set->count; i++) {
        describe_kind(device_set, i, &line);
        has_gpu |= !device_set->members[i].info.is_host_cpu;
        busy_ranks += i == 0 || device_set->members[i].rank != device_set->members[i - 1].rank;
    }
    if (ranks > 1)
        kc_error_set(&line, "%s, on %d ranks", line.message, ranks);
    if (busy_ranks < ranks)
        kc_error_set(&line, "%s (%d idle: there are fewer %s than ranks)", line.message,
                     ranks - busy_ranks, has_gpu ? "GPUs" : "devices");
    bool is_automatic = backends->count == 1 && backends->items[0] == KC_BACKEND_AUTO;
    kc_log_info("%s %s", is_automatic ? "--backend auto chose" : "using", line.message);
}
