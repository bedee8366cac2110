#include "cli/kinc/step.h"

#include "core/output.h"
#include "core/parallel.h"
#include "io/kinc/bytes.h"

#include <errno.h>
#include <xxhash.h>

#define SHARE_MAGIC "kinccstp"
enum { SHARE_VERSION = 1, KIND_BYTES = 12, HEAD_BYTES = 28, TASK_EDGES = 512 };
enum { RESULT_BYTES = 16 << 20 };

typedef struct {
    const kc_kinc_step *step;
    const kc_kinc_call *call;
    uint8_t *results;
    uint64_t checksum; /* of the share so far */
} stepper;

static void make_head(const stepper *self, int32_t part, uint8_t head[HEAD_BYTES])
{
    const kc_kinc_set *set = self->step->set;
    const kc_kinc_file *files[] = {&set->ccm, &set->cmx};
    uint64_t hash = self->step->fingerprint;
    for (size_t i = 0; i < KC_COUNT_OF(files); i++) {
        const char *uuid = kc_kinc_meta_text(files[i]->system, "uuid");
        hash = XXH3_64bits_withSeed(uuid, strlen(uuid), hash + (uint64_t)files[i]->records);
    }
    uint8_t *at = kc_kinc_put32(mempcpy(head, SHARE_MAGIC, strlen(SHARE_MAGIC)), SHARE_VERSION);
    at = kc_kinc_put32(kc_kinc_put32(at, (uint32_t)part), (uint32_t)self->call->parts);
    kc_kinc_put64(at, hash);
}

static size_t batch_bytes(const stepper *self)
{
    return self->step->set->batch.count * self->step->result_bytes;
}

/* Edge by edge, so that the size of a batch does not show. */
static void add_to_checksum(stepper *self)
{
    size_t length = self->step->result_bytes;
    for (size_t i = 0; i < self->step->set->batch.count; i++)
        self->checksum = XXH3_64bits_withSeed(self->results + i * length, length, self->checksum);
}

static kc_status compute_some(void *context, int64_t task, int thread, kc_error *error)
{
    const stepper *self = context;
    const kc_kinc_step *step = self->step;
    size_t begin = (size_t)task * TASK_EDGES;
    (void)thread;
    (void)error;
    for (size_t i = begin; i < KC_MIN(begin + TASK_EDGES, step->set->batch.count); i++)
        step->compute(step->context, i, self->results + i * step->result_bytes);
    return KC_OK;
}

/* Gives the results to the step, or to `share` unless that is NULL. */
static kc_status compute_all(stepper *self, kc_output *share, kc_error *error)
{
    const kc_kinc_step *step = self->step;
    for (;;) {
        KC_CHECK(kc_kinc_set_next(step->set, error));
        int64_t tasks = (int64_t)KC_DIVIDE_UP(step->set->batch.count, TASK_EDGES);
        if (tasks == 0)
            return KC_OK;
        KC_CHECK(kc_parallel_for(self->call->threads, tasks, compute_some, self, error));
        if (share)
            add_to_checksum(self);
        KC_CHECK(share ? kc_output_write(share, self->results, batch_bytes(self), error)
                       : step->take(step->context, self->results, error));
    }
}

static kc_status write_share(stepper *self, kc_error *error)
{
    kc_status status;
    const kc_kinc_call *call = self->call;
    kc_output output = {0};
    uint8_t head[HEAD_BYTES], checksum[8];
    char *path = kc_kinc_chunk_path(call, call->part, error);
    KC_TRY(path ? kc_output_open(&output, path, error) : KC_FAILED);
    make_head(self, call->part, head);
    KC_TRY(kc_output_write(&output, head, sizeof head, error));
    KC_TRY(kc_kinc_set_rewind(self->step->set, call->part, call->parts, error));
    KC_TRY(compute_all(self, &output, error));
    kc_kinc_put64(checksum, self->checksum);
    KC_TRY(kc_output_write(&output, checksum, sizeof checksum, error));
    KC_TRY(kc_output_commit(&output, error));
cleanup:
    kc_output_discard(&output);
    free(path);
    return status;
}

/* Sets `*fault` if the share is at fault. */
static kc_status take_share(stepper *self, FILE *stream, int32_t part, const char **fault,
                            kc_error *error)
{
    const kc_kinc_step *step = self->step;
    uint8_t expected[HEAD_BYTES], head[HEAD_BYTES], checksum[9];
    make_head(self, part, expected);
    if (fread(head, sizeof head, 1, stream) != 1 || memcmp(head, expected, KIND_BYTES) != 0)
        *fault = "not a share that kincc chunkrun wrote for this analytic";
    else if (memcmp(head, expected, sizeof head) != 0)
        *fault = "made from other files, with other flags, or as another share";
    if (*fault)
        return KC_FAILED;
    self->checksum = 0;
    KC_CHECK(kc_kinc_set_rewind(step->set, part, self->call->parts, error));
    do {
        KC_CHECK(kc_kinc_set_next(step->set, error));
        if (fread(self->results, 1, batch_bytes(self), stream) != batch_bytes(self))
            break;
        add_to_checksum(self);
        KC_CHECK(step->take(step->context, self->results, error));
    } while (step->set->batch.count > 0);
    if (fread(checksum, 1, sizeof checksum, stream) != 8 ||
        kc_kinc_get64(checksum) != self->checksum)
        *fault = "damaged or cut short";
    return *fault ? KC_FAILED : KC_OK;
}

static kc_status merge_share(stepper *self, int32_t part, kc_error *error)
{
    char *path = kc_kinc_chunk_path(self->call, part, error);
    if (!path)
        return KC_FAILED;
    FILE *stream = fopen(path, "re");
    const char *fault = stream ? NULL : strerror(errno);
    kc_status status = stream ? take_share(self, stream, part, &fault, error) : KC_FAILED;
    if (fault)
        kc_error_set(error, "%s: %s; run kincc chunkrun %d %d with these flags", path, fault, part,
                     self->call->parts);
    if (stream)
        fclose(stream);
    free(path);
    return status;
}

kc_status kc_kinc_step_run(const kc_kinc_step *step, const kc_kinc_call *call, kc_error *error)
{
    kc_status status = KC_OK;
    stepper self = {.step = step, .call = call};
    step->set->batch_edges = KC_MIN(step->set->batch_edges, 1 + RESULT_BYTES / step->result_bytes);
    size_t most_edges = step->set->batch_edges + KC_MAX_CLUSTERS;
    KC_CHECK(KC_ALLOCATE(self.results, most_edges * step->result_bytes, error));
    if (call->verb == KC_KINC_RUN)
        status = compute_all(&self, NULL, error);
    if (call->verb == KC_KINC_CHUNKRUN)
        status = write_share(&self, error);
    for (int32_t part = 0; call->verb == KC_KINC_MERGE && part < call->parts; part++)
        KC_TRY(merge_share(&self, part, error));
cleanup:
    free(self.results);
    return status;
}
