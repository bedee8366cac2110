/* similarity: the engine with KINC's mixture model, and a sink that writes a .ccm and a .cmx.
 */
#include "cli/kinc/analytic.h"

#include "analysis/kinc/scored.h"
#include "cli/kinc/science.h"
#include "engine/merge.h"
#include "engine/progress.h"
#include "engine/similarity.h"
#include "io/journal/job.h"
#include "io/kinc/origin.h"

typedef struct {
    const char *input, *ccm, *cmx;
    kc_similarity request;
    kc_run_resources resources;
    int32_t ignored;
} similarity_settings;
#define SETTINGS similarity_settings

static const kc_option options[] = {
    KC_KINC_FILE("input", input, "IN.emx", "the matrix"),
    KC_KINC_FILE("ccm", ccm, "OUT.ccm", "the edges' samples"),
    KC_KINC_FILE("cmx", cmx, "OUT.cmx", "their correlations"),
    KC_KINC_SCIENCE_FLAGS(request.task.params),
    KC_KINC_FLAG("bsize", LONG, resources.bsize, .placeholder = "N", .max = INFINITY,
                 .initial = "0", .help = "most pairs in a piece of work; 0 follows the pace"),
    KC_KINC_COUNT("gsize", ignored, 1, INFINITY, "4096", "has no effect"),
    KC_KINC_COUNT("lsize", ignored, 1, INFINITY, "32", "has no effect"),
    {0},
};

static const kc_option own_options[] = {
    KC_KINC_TEXT("backend", resources.backends, "NAME[,...]", "auto",
                 "auto, serial, cpu, cuda or opencl"),
    KC_KINC_FLAG("max-memory", SIZE, resources.max_memory, .placeholder = "SIZE",
                 .help = "most memory on each machine, such as 8G"),
    KC_KINC_FLAG("progress", CHOICE, resources.progress, .choices = kc_progress_names,
                 .initial = "auto", .help = "auto draws a bar on a terminal, else prints lines"),
    {0},
};

typedef struct {
    const similarity_settings *settings;
    const kc_kinc_call *call;
    kc_kinc_file emx;
    kc_matrix matrix;
    kc_kinc_scored scored;
    kc_kinc_writer both[2];
} edge_files;

static void discard(edge_files *self)
{
    kc_kinc_writer_close(&self->both[0]);
    kc_kinc_writer_close(&self->both[1]);
}

/* The shares agree with each other by now; KINC's flags, which merge repeats, must too. */
static kc_status check_shares(const edge_files *self, const kc_network_header *header,
                              kc_error *error)
{
    kc_run_job found =
        kc_run_job_describe(header->matrix, &header->params, header->selection, 0, 1);
    kc_run_job asked = kc_run_job_describe(&self->matrix, &self->settings->request.task.params,
                                           (kc_selection){0}, 0, 1);
    const char *difference = kc_run_job_difference(&found, &asked);
    if (difference)
        return kc_fail(error, "the shares were %s; give merge the flags that chunkrun had",
                       difference);
    return KC_OK;
}

static kc_status open_files(void *context, const kc_network_header *header,
                            kc_network_resources resources, kc_error *error)
{
    edge_files *self = context;
    const kc_params *params = &self->settings->request.task.params;
    kc_kinc_edge_files files = {self->settings->ccm, self->settings->cmx,
                                &self->emx.genes,    &self->emx.samples,
                                params->maxclus,     kc_corrmethod_names[params->corrmethod],
                                self->call->origin};
    discard(self);
    if (self->call->verb == KC_KINC_MERGE)
        KC_CHECK(check_shares(self, header, error));
    if (!self->scored.table)
        KC_CHECK(kc_kinc_scored_prepare(&self->scored, header->matrix, &header->params,
                                        resources.threads, error));
    return kc_kinc_writer_open_edges(self->both, &files, error);
}

static kc_status append_edges(void *context, const kc_edges *edges, kc_error *error)
{
    edge_files *self = context;
    return kc_kinc_scored_write(&self->scored, edges, self->both, error);
}

static kc_status commit_files(void *context, kc_network_summary *summary, kc_error *error)
{
    edge_files *self = context;
    KC_CHECK(kc_kinc_writer_commit(self->both, 2, error));
    *summary = (kc_network_summary){.edges = self->both[1].records,
                                    .file_bytes = self->both[0].bytes + self->both[1].bytes};
    return KC_OK;
}

static kc_status read_matrix(edge_files *self, kc_error *error)
{
    const char *path = self->settings->input;
    KC_CHECK(kc_kinc_file_open(&self->emx, path, KC_KINC_EMX, error));
    KC_CHECK(kc_kinc_file_matrix(&self->emx, &self->matrix, error));
    return kc_kinc_origin_add_input(self->call->origin, path, self->emx.system, self->emx.user,
                                    error);
}

static kc_status merge(edge_files *self, const kc_task *like, kc_error *error)
{
    kc_status status = KC_OK;
    const kc_kinc_call *call = self->call;
    kc_outcome outcome;
    char **paths;
    KC_CHECK(KC_ALLOCATE(paths, call->parts, error));
    for (int32_t part = 0; part < call->parts; part++)
        KC_TRY((paths[part] = kc_kinc_chunk_path(call, part, error)) ? KC_OK : KC_FAILED);
    kc_merge_request request = {.parts = paths,
                                .part_count = call->parts,
                                .output = like->output,
                                .sink = like->sink,
                                .threads = call->threads,
                                .max_memory = self->settings->resources.max_memory,
                                .progress = self->settings->resources.progress};
    KC_TRY(kc_merge_run(&request, &outcome, error));
cleanup:
    for (int32_t part = 0; part < call->parts; part++)
        free(paths[part]);
    free(paths);
    return status;
}

static kc_status score(kc_engine *engine, void *context, kc_error *error)
{
    edge_files *self = context;
    kc_similarity request = self->settings->request;
    kc_engine_start_devices(engine);
    KC_CHECK(read_matrix(self, error));
    request.task.matrix = &self->matrix;
    return kc_similarity_run(engine, &request, error);
}

static kc_status run(void *untyped, const kc_kinc_call *call, kc_error *error)
{
    kc_status status;
    similarity_settings *settings = untyped;
    kc_task *task = &settings->request.task;
    edge_files self = {.settings = settings, .call = call};
    kc_edge_sink sink = {open_files, append_edges, commit_files, &self};
    char *share = NULL;
    task->params.gmm_model = KC_MODEL_KINC;
    settings->resources.threads = call->threads;
    settings->resources.audit = true;
    settings->request.input = settings->input;
    task->output = settings->cmx;
    task->sink = &sink;
    KC_TRY(kc_params_check(&task->params, error));
    if (call->verb == KC_KINC_CHUNKRUN) {
        task->output = share = kc_kinc_chunk_path(call, call->part, error);
        task->part = call->part;
        task->parts = call->parts;
        task->sink = NULL;
        KC_TRY(share ? KC_OK : KC_FAILED);
    }
    if (call->verb == KC_KINC_MERGE) {
        KC_TRY(read_matrix(&self, error));
        KC_TRY(merge(&self, task, error));
    } else {
        kc_run_job job = kc_run_job_describe(&(kc_matrix){0}, &task->params, task->selection,
                                             task->part, task->parts);
        kc_run_job_vary(&job, task->output, strlen(task->output));
        KC_TRY(kc_engine_launch(&settings->resources, job.checksum, score, &self, error));
    }
cleanup:
    discard(&self);
    kc_kinc_file_close(&self.emx);
    kc_matrix_free(&self.matrix);
    kc_kinc_scored_free(&self.scored);
    free(share);
    return status;
}

const kc_kinc_analytic kc_kinc_similarity = {
    .name = "similarity",
    .title = KC_KINC_SIMILARITY,
    .summary = "score every gene pair into a .ccm and a .cmx",
    .advice = "kincc similarity has a faster mixture model that finds more modes, and writes one "
              "small file",
    .options = options,
    .own_options = own_options,
    .settings_size = sizeof(similarity_settings),
    .runs_in_chunks = true,
    .runs_on_every_rank = true,
    .run = run,
};
