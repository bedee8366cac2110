#include "engine/setup.h"

#include "core/machine.h"

#include "core/model/table_layout.h"
#include "core/parallel.h"
#include "core/stop.h"
#include "core/wait.h"
#include "engine/paths.h"
#include "engine/top_bound.h"

#include <malloc.h>
#include <stdio.h>
#include <xxhash.h>

static const double signal_poll_seconds = 0.05;

/* On the heap with copies of its inputs: a read from a pipe can block, and is then left behind. */
typedef struct {
    pthread_t thread;
    char *path;
    kc_read_options options;
    kc_matrix matrix;
    int64_t outgrown[2];
    double seconds;
    kc_status status;
    kc_error error;
} reading;

static void *read_matrix(void *argument)
{
    reading *self = argument;
    double start = kc_clock_now();
    self->status = kc_matrix_read(&self->matrix, self->path, &self->options, &self->error);
    malloc_trim(0); /* so that what is measured next is in use */
    self->seconds = kc_clock_now() - start;
    return NULL;
}

static kc_status start_reading(const kc_setup *setup, reading **started, kc_error *error)
{
    reading *self;
    KC_CHECK(KC_ALLOCATE(self, 1, error));
    self->options = setup->request->read;
    self->options.threads = setup->threads;
    self->options.outgrown = self->outgrown;
    self->options.max_memory = kc_machine_memory_limit(setup->request->resources.max_memory).bytes;
    self->path = kc_memory_printf(error, "%s", setup->request->input);
    if (self->path && kc_wait_start_thread(&self->thread, read_matrix, self, error) == KC_OK) {
        *started = self;
        return KC_OK;
    }
    free(self->path);
    free(self);
    return KC_FAILED;
}

static kc_status finish_reading(kc_setup *setup, reading *self, kc_error *error)
{
    for (;;) {
        struct timespec limit = kc_wait_span(kc_clock_read(CLOCK_REALTIME) + signal_poll_seconds);
        if (pthread_timedjoin_np(self->thread, NULL, &limit) == 0)
            break;
        if (kc_stop_check(setup->request->stop_signal, error) != KC_OK) {
            kc_stop_leave_threads();
            return KC_FAILED;
        }
    }
    kc_status status = self->status;
    *error = self->error;
    setup->own_matrix = self->matrix;
    setup->reading_seconds = self->seconds;
    if (status != KC_OK && self->outgrown[0] > 0) {
        /* The budget will refuse it, and can tell from its shape what would do. */
        setup->own_matrix.genes.count = (int32_t)self->outgrown[0];
        setup->own_matrix.samples.count = (int32_t)self->outgrown[1];
        status = KC_OK;
    }
    free(self->path);
    free(self);
    return status;
}

static kc_status describe_job(kc_setup *setup, kc_error *error)
{
    const kc_run_request *request = setup->request;
    kc_network_header *header = &setup->header;
    *header = (kc_network_header){.matrix = request->matrix ? request->matrix : &setup->own_matrix,
                                  .params = request->params,
                                  .selection = request->selection};
    kc_params_normalise(&header->params);
    kc_status status = kc_params_check_shape(&header->params, header->matrix->genes.count,
                                             header->matrix->samples.count, error);
    if (status != KC_OK && request->input)
        kc_error_prefix(error, "%s", request->input);
    KC_CHECK(status);
    setup->job = kc_run_job_describe(header->matrix, &header->params, request->selection,
                                     request->part, request->parts);
    return KC_OK;
}

static kc_status read_and_open(kc_setup *setup, kc_error *error)
{
    const kc_run_request *request = setup->request;
    bool is_master = setup->comm->rank == 0;
    reading *reader = NULL;
    kc_error read_error = {""};
    kc_status read = KC_OK;
    if (is_master && !request->matrix)
        read = start_reading(setup, &reader, &read_error);
    kc_status opened =
        request->devices
            ? kc_device_set_borrow(&setup->local, request->devices, setup->comm, error)
            : kc_device_set_open(&setup->local, &request->resources, setup->comm, error);
    if (reader)
        read = finish_reading(setup, reader, &read_error);
    KC_CHECK(opened);
    if (is_master && read == KC_OK)
        read = describe_job(setup, &read_error);
    if (read == KC_OK)
        read = kc_stop_check(request->stop_signal, &read_error);
    *error = read_error;
    KC_CHECK(kc_comm_agree(setup->comm, read, error));
    return kc_comm_broadcast(setup->comm, &setup->job, sizeof setup->job, error);
}

/* A launcher can give each rank another program or other flags. */
static kc_status check_ranks_agree(const kc_setup *setup, kc_error *error)
{
    const kc_run_request *request = setup->request;
    kc_run_job shapeless = kc_run_job_describe(&(kc_matrix){0}, &request->params,
                                               request->selection, request->part, request->parts);
    const char *output = request->output ? request->output : "";
    uint64_t layout =
        sizeof(kc_set_device) << 32 | sizeof(kc_gene_table) << 1 | request->resources.no_screen;
    uint64_t mine = XXH3_64bits_withSeed(output, strlen(output), shapeless.checksum ^ layout);
    uint64_t masters = mine;
    KC_CHECK(kc_comm_broadcast(setup->comm, &masters, sizeof masters, error));
    kc_status status = KC_OK;
    if (mine != masters)
        status = kc_fail(error, "its kincc or its options differ from those of rank 0; the ranks "
                                "of a launch make one output together");
    return kc_comm_agree(setup->comm, status, error);
}

static kc_status plan_memory(kc_setup *setup, const kc_gene_table *bare_table, kc_error *error)
{
    KC_CHECK(
        kc_comm_agree(setup->comm, kc_device_set_plan(&setup->local, bare_table, error), error));
    KC_CHECK(kc_device_set_gather(&setup->device_set, &setup->local, setup->comm, error));
    if (setup->device_set.workers == 0) /* every rank sees this */
        return setup->comm->rank == 0
                   ? kc_fail(error, "no device is left to go on with; use another --backend")
                   : KC_FAILED;
    kc_budget_question question = {.request = setup->request,
                                   .device_set = &setup->device_set,
                                   .genes = setup->job.genes,
                                   .table_bytes = kc_gene_table_size(bare_table),
                                   .header = setup->comm->rank == 0 ? &setup->header : NULL,
                                   .writer_threads = setup->threads};
    return kc_budget_make(&setup->budget, &question, setup->comm, error);
}

/* The header alone, of whichever table may come that takes the most memory. */
static kc_gene_table largest_table(const kc_setup *setup, kc_params params, kc_gene_table_kind kind)
{
    if (kc_top_bound_is_useful(setup))
        params.mincorr = params.maxcorr;
    kc_gene_table bare = kc_gene_table_plan(&params, setup->job.genes, setup->job.samples, kind);
    bare.screen = bare.job.at_levels ? KC_SCREEN_MASKED : KC_SCREEN_OFF;
    return bare;
}

static kc_status prepare(kc_setup *setup, kc_error *error)
{
    kc_comm *comm = setup->comm;
    kc_params params = kc_run_job_params(&setup->job);
    kc_gene_table_kind kind =
        setup->request->resources.no_screen ? KC_GENE_TABLE_PLAIN : KC_GENE_TABLE_SCREENED;
    kc_gene_table bare = largest_table(setup, params, kind);
    KC_CHECK(plan_memory(setup, &bare, error));
    kc_status status = KC_OK;
    if (comm->rank == 0 && !setup->header.matrix->values)
        status = kc_fail(error, "the matrix does not fit in memory; raise --max-memory");
    else if (comm->rank == 0 && kc_top_bound_is_useful(setup))
        status = kc_top_bound_raise(setup, &params.mincorr, error);
    KC_CHECK(kc_comm_agree(comm, status, error));
    KC_CHECK(kc_segment_create(&setup->table, comm, kc_gene_table_size(&bare), error));
    if (comm->rank == 0)
        status = kc_gene_table_fill(setup->table.data, setup->header.matrix, &params, kind,
                                    setup->threads, error);
    KC_CHECK(kc_comm_agree(comm, status, error));
    KC_CHECK(kc_segment_spread(&setup->table, comm, error));
    KC_CHECK(
        kc_comm_agree(comm, kc_device_set_load(&setup->local, setup->table.data, error), error));
    return kc_device_set_gather(&setup->device_set, &setup->local, comm, error);
}

static kc_status check_request(const kc_setup *setup, kc_error *error)
{
    const kc_run_request *request = setup->request;
    KC_CHECK(kc_params_check(&request->params, error));
    if (setup->comm->rank == 0 && request->output)
        KC_CHECK(kc_paths_check_output(request->output, request->input, error));
    return KC_OK;
}

kc_status kc_setup_open(kc_setup *setup, const kc_run_request *request, kc_error *error)
{
    int threads = request->resources.threads;
    *setup = (kc_setup){.request = request,
                        .comm = request->comm ? request->comm : kc_comm_solo(),
                        .threads = threads > 0 ? threads : kc_parallel_cores(),
                        .started_at = kc_clock_now()};
    KC_CHECK(kc_comm_agree(setup->comm, check_request(setup, error), error));
    KC_CHECK(check_ranks_agree(setup, error));
    if (!request->devices) /* else their drivers have started */
        KC_CHECK(kc_device_set_limit_drivers(&request->resources, setup->comm, error));
    KC_CHECK(read_and_open(setup, error));
    setup->startup_seconds = kc_clock_now() - setup->started_at;
    KC_CHECK(prepare(setup, error));
    setup->preparing_seconds = kc_clock_now() - setup->started_at - setup->startup_seconds;
    if (setup->comm->rank == 0)
        kc_device_set_announce(&setup->device_set, &request->resources, setup->comm->ranks);
    return KC_OK;
}

void kc_setup_close(kc_setup *setup)
{
    kc_device_set_close(&setup->local);
    kc_segment_free(&setup->table);
    kc_matrix_free(&setup->own_matrix);
    free(setup->device_set.members);
}
