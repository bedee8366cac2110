#include "engine/estimate.h"

#include "core/clock.h"
#include "core/model/ranges.h"
#include "core/output.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* One thread reads the journal and feeds the writer, however many compress. */
static const double serial_share_of_writing = 0.25;
static const double usual_edge_bytes = 8; /* for when the sample has too few to measure */
/* Between every selected edge being chosen by both of its genes, and by one. */
static const double edges_per_choice = 0.75;
enum { FEW_EDGES = 1000, TOO_FEW_EDGES = 25 };

typedef struct {
    double bytes, cpu_seconds;
} cost;

/* The costs of a network apart from its edges, and of each edge. */
typedef struct {
    cost fixed, edge;
} writing_costs;

static double cpu_clock(void)
{
    return kc_clock_read(CLOCK_PROCESS_CPUTIME_ID);
}

/* `edges_cost` leaves out the time that the matrix takes. */
static kc_status write_trial(const kc_setup *setup, const char *path, const kc_edges *edges,
                             cost *edges_cost, double *opening_seconds, kc_error *error)
{
    kc_status status;
    kc_network_header header = {.matrix = setup->header.matrix, .params = setup->header.params};
    kc_network_resources resources = {
        setup->threads,
        KC_MAX(setup->budget.writer_bytes, kc_network_writer_least_memory(&header))};
    kc_network_writer *writer = NULL;
    kc_network_summary summary;
    double start = cpu_clock();
    KC_TRY(kc_network_writer_open(&writer, path, &header, resources, error));
    *opening_seconds = cpu_clock() - start;
    KC_TRY(kc_network_writer_append(writer, edges, error));
    KC_TRY(kc_network_writer_commit(writer, &summary, error));
    *edges_cost = (cost){(double)summary.file_bytes, cpu_clock() - start - *opening_seconds};
cleanup:
    kc_network_writer_close(writer);
    return status;
}

/* The first edges pay for structures that the later ones share, so it compares few with all. */
static kc_status compare_trials(const kc_setup *setup, const char *path, const kc_edges *sample,
                                writing_costs *costs, kc_error *error)
{
    kc_edges few = *sample;
    few.count = KC_MIN(sample->count / 4, FEW_EDGES);
    few.labels.length = 0;
    for (size_t i = 0; i < few.count; i++)
        few.labels.length += kc_edge_has_labels(&few.items[i]) ? few.label_bytes : 0;
    cost with_few, with_all;
    double opening_seconds;
    KC_CHECK(write_trial(setup, path, &few, &with_few, &opening_seconds, error));
    costs->edge = (cost){usual_edge_bytes, 0};
    if (few.count > TOO_FEW_EDGES) {
        KC_CHECK(write_trial(setup, path, sample, &with_all, &opening_seconds, error));
        double further = (double)(sample->count - few.count);
        costs->edge = (cost){(with_all.bytes - with_few.bytes) / further,
                             fmax(0, with_all.cpu_seconds - with_few.cpu_seconds) / further};
    }
    costs->fixed = (cost){with_few.bytes - (double)few.count * costs->edge.bytes,
                          with_few.cpu_seconds + opening_seconds};
    return KC_OK;
}

static kc_status measure_writing(const kc_setup *setup, const kc_probe *probe, writing_costs *costs,
                                 kc_error *error)
{
    kc_status status;
    const char *folder = getenv("TMPDIR");
    kc_edges sample = kc_edges_empty(setup->job.samples);
    char *path =
        kc_memory_printf(error, "%s/kincc-trial-XXXXXX", folder && *folder ? folder : "/tmp");
    KC_TRY(path ? kc_probe_edges(setup, probe, &sample, error) : KC_FAILED);
    int file = mkstemp(path);
    if (file >= 0) {
        close(file);
        status = compare_trials(setup, path, &sample, costs, error);
        unlink(path);
    } else {
        status = kc_output_fail(path, errno, error);
    }
    if (status != KC_OK)
        kc_error_prefix(error, "a dry run writes a small trial network in TMPDIR");
cleanup:
    kc_edges_free(&sample);
    free(path);
    return status;
}

static double selected_edges(const kc_run_job *job, double edges)
{
    if (job->top_n > 0)
        return fmin(edges, (double)job->top_n);
    return job->top_k > 0 ? fmin(edges, edges_per_choice * job->top_k * job->genes) : edges;
}

static void estimate_disk(kc_estimate *estimate, const kc_setup *setup, double found_edges,
                          double *journal_edges)
{
    double edges = 0, bytes = 0;
    for (int i = 0; i < setup->device_set.count; i++) {
        edges += (double)estimate->probes[i].edges;
        bytes += (double)estimate->probes[i].record_bytes;
    }
    /* Of n edges in random order, k (1 + ln(n / k)) are among the best k when they come. */
    double kept = selected_edges(&setup->job, found_edges),
           share = found_edges / setup->device_set.count;
    *journal_edges =
        share > kept ? setup->device_set.count * kept * (1 + log(share / kept)) : found_edges;
    estimate->edges = setup->job.parts > 0 ? *journal_edges : kept;
    estimate->journal_bytes = *journal_edges * (edges > 0 ? bytes / edges : usual_edge_bytes);
}

static kc_status conclude(kc_estimate *estimate, const kc_setup *setup, kc_error *error)
{
    const kc_run_job *job = &setup->job;
    double density, journal_edges, rate = 0, local_host_rate = 0;
    kc_ranges work = {0};
    kc_status status = kc_ranges_add_part(&work, job->genes, job->part, job->parts, error);
    estimate->pairs = work.pairs;
    kc_ranges_free(&work);
    KC_CHECK(status);
    KC_CHECK(kc_probe_density(setup, estimate->probes, &density, &estimate->sampled_pairs, error));
    estimate_disk(estimate, setup, density * (double)estimate->pairs, &journal_edges);
    for (int i = 0; i < setup->device_set.count; i++) {
        rate += estimate->probes[i].rate;
        if (i < setup->local.count && setup->local.members[i].info.is_host_cpu)
            local_host_rate += estimate->probes[i].rate;
    }
    double scoring = (double)estimate->pairs / rate;
    estimate->scoring_seconds = setup->preparing_seconds + scoring;
    estimate->total_seconds = setup->startup_seconds + estimate->scoring_seconds;
    if (job->parts > 0) {
        estimate->output_bytes =
            estimate->journal_bytes + sizeof *job +
            (job->part == 0 ? (double)setup->budget.parts[KC_MEMORY_MATRIX] : 0);
        estimate->journal_bytes = 0;
        return KC_OK;
    }
    writing_costs costs = {0};
    KC_CHECK(measure_writing(setup, estimate->probes, &costs, error));
    estimate->output_bytes = costs.fixed.bytes + estimate->edges * costs.edge.bytes;
    double writing = costs.fixed.cpu_seconds + estimate->edges * costs.edge.cpu_seconds;
    /* The writer runs alongside, on cores that it takes from the master's own CPU workers. */
    double sharing_cores = scoring + writing / setup->threads * local_host_rate / rate;
    double writer_alone = writing * fmax(1.0 / setup->threads, serial_share_of_writing);
    estimate->total_seconds += fmax(sharing_cores, writer_alone) - scoring;
    return KC_OK;
}

kc_status kc_estimate_make(kc_estimate *estimate, const kc_setup *setup, kc_error *error)
{
    kc_comm *comm = setup->comm;
    kc_probe probes[KC_MAX_DEVICES];
    kc_bytes all = {0};
    *estimate = (kc_estimate){0};
    KC_CHECK(kc_comm_agree(comm, kc_probe_devices(setup, probes, error), error));
    KC_CHECK(comm->gather(comm, KC_COMM_WORLD, probes, (size_t)setup->local.count * sizeof *probes,
                          &all, error));
    estimate->probes = (kc_probe *)all.data;
    return kc_comm_agree(comm, comm->rank == 0 ? conclude(estimate, setup, error) : KC_OK, error);
}
