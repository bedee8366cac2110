#include "io/kinc/writer.h"

#include "core/model/sample_strings.h"
#include "core/parallel.h"
#include "io/kinc/bytes.h"

#include <errno.h>
#include <unistd.h>
#include <xxhash.h>

enum { FLUSH_BYTES = 256 << 10, TASK_EDGES = 2048 };

static kc_status append_counts(const kc_kinc_writer *writer, kc_bytes *out, kc_error *error)
{
    kc_kinc_shape shape = writer->shape;
    uint8_t head[KC_KINC_PAIR_HEAD_BYTES + 12] = {0};
    uint8_t *at = kc_kinc_put32(head, (uint32_t)shape.genes);
    if (shape.kind == KC_KINC_EMX) {
        kc_kinc_put32(at, (uint32_t)shape.samples);
        return kc_bytes_append(out, head, 8, error);
    }
    uint8_t more_bytes = (uint8_t)kc_kinc_facts(shape.kind).sub_header_bytes;
    at = kc_kinc_put32(at, (uint32_t)shape.max_clusters);
    at = kc_kinc_put32(at, (uint32_t)kc_kinc_payload_bytes(shape));
    at = kc_kinc_put64(kc_kinc_put64(at, (uint64_t)writer->pairs), (uint64_t)writer->records);
    at[1] = more_bytes;
    if (shape.kind == KC_KINC_CCM)
        kc_kinc_put32(at + 2, (uint32_t)shape.samples);
    if (shape.kind == KC_KINC_CSM)
        kc_kinc_put32(kc_kinc_put64(at + 2, (uint64_t)shape.samples), (uint32_t)shape.tests);
    return kc_bytes_append(out, head, KC_KINC_PAIR_HEAD_BYTES + (size_t)more_bytes, error);
}

/* KINC draws the uuid at random. Ours is a hash of the file, marked as version 8. */
static kc_status append_head(kc_kinc_writer *writer, kc_error *error)
{
    XXH128_hash_t hash = XXH3_128bits_digest(writer->hash);
    unsigned long long high = hash.high64, low = hash.low64;
    json_t *uuid = json_sprintf("{%08llx-%04llx-8%03llx-8%03llx-%012llx}", high >> 32,
                                high >> 16 & 0xffff, high & 0xfff, low >> 52, low & 0xffffffffffff);
    if (json_object_set_new(writer->system, "uuid", uuid) != 0)
        return kc_fail(error, "out of memory");
    kc_bytes *out = &writer->pending;
    uint8_t start[10] = {[9] = (uint8_t)writer->shape.kind};
    kc_kinc_put64(start, KC_KINC_MAGIC);
    KC_CHECK(kc_bytes_append(out, start, sizeof start, error));
    KC_CHECK(kc_kinc_meta_append_text(out, kc_kinc_facts(writer->shape.kind).name, error));
    KC_CHECK(kc_kinc_meta_append_text(out, kc_kinc_facts(writer->shape.kind).extension, error));
    KC_CHECK(kc_kinc_meta_append(out, writer->system, error));
    return append_counts(writer, out, error);
}

static kc_status flush(kc_kinc_writer *writer, kc_error *error)
{
    size_t length = writer->pending.length;
    writer->pending.length = 0;
    XXH3_128bits_update(writer->hash, writer->pending.data, length);
    kc_output_count_bytes(&writer->output, length);
    return kc_output_write(&writer->output, writer->pending.data, length, error);
}

kc_status kc_kinc_writer_open(kc_kinc_writer *writer, const char *path, kc_kinc_shape shape,
                              json_t *origin, json_t *user, kc_error *error)
{
    *writer = (kc_kinc_writer){
        .shape = shape, .system = json_copy(origin), .user = user, .hash = XXH3_createState()};
    if (!writer->system || !writer->user || !writer->hash)
        return kc_fail(error, "out of memory");
    XXH3_128bits_reset(writer->hash);
    KC_CHECK(kc_output_open(&writer->output, path, error));
    if (writer->output.stream == stdout || ftello(writer->output.stream) < 0)
        return kc_fail_usage(error, "%s: a .%s cannot go to a pipe; name a file",
                             writer->output.path, kc_kinc_facts(shape.kind).extension);
    return append_head(writer, error);
}

static kc_status extend(kc_kinc_writer *writer, size_t records, uint8_t **start, kc_error *error)
{
    size_t length = records * kc_kinc_record_bytes(writer->shape);
    if (writer->pending.length >= FLUSH_BYTES)
        KC_CHECK(flush(writer, error));
    KC_CHECK(kc_bytes_reserve(&writer->pending, length + KC_KINC_KEY_BYTES, error));
    *start = writer->pending.data + writer->pending.length;
    writer->pending.length += length;
    writer->records += (int64_t)records;
    return KC_OK;
}

kc_status kc_kinc_writer_add(kc_kinc_writer *writer, const kc_edge *edges, size_t count,
                             uint8_t **payloads, kc_error *error)
{
    uint8_t *record;
    size_t record_bytes = kc_kinc_record_bytes(writer->shape);
    KC_CHECK(extend(writer, count, &record, error));
    *payloads = record + KC_KINC_KEY_BYTES;
    kc_pair last = writer->last;
    int32_t cluster = writer->cluster;
    int64_t pairs = 0;
    for (size_t i = 0; i < count; i++, record += record_bytes) {
        bool is_new = edges[i].source != last.source || edges[i].target != last.target;
        last = (kc_pair){edges[i].source, edges[i].target};
        cluster = is_new ? 0 : cluster + 1;
        pairs += is_new;
        *kc_kinc_put32(kc_kinc_put32(record, (uint32_t)last.source), (uint32_t)last.target) =
            (uint8_t)cluster;
    }
    writer->last = last;
    writer->cluster = cluster;
    writer->pairs += pairs;
    return KC_OK;
}

/* Puts all of it on the disk, still under a temporary name. */
static kc_status finish(kc_kinc_writer *writer, kc_error *error)
{
    kc_output *output = &writer->output;
    if (!writer->user)
        return KC_OK;
    KC_CHECK(kc_kinc_meta_append(&writer->pending, writer->user, error));
    json_decref(writer->user);
    writer->user = NULL;
    KC_CHECK(flush(writer, error));
    writer->bytes = ftello(output->stream);
    if (fseeko(output->stream, 0, SEEK_SET) != 0)
        return kc_output_fail(output->path, errno, error);
    KC_CHECK(append_head(writer, error));
    KC_CHECK(flush(writer, error));
    KC_CHECK(kc_output_flush(output, error));
    if (output->temporary && fsync(fileno(output->stream)) != 0)
        return kc_output_fail(output->path, errno, error);
    return KC_OK;
}

kc_status kc_kinc_writer_commit(kc_kinc_writer *writers, int count, kc_error *error)
{
    for (int i = 0; i < count; i++)
        KC_CHECK(finish(&writers[i], error));
    for (int i = 0; i < count; i++)
        if (writers[i].output.stream)
            KC_CHECK(kc_output_commit(&writers[i].output, error));
    return KC_OK;
}

void kc_kinc_writer_close(kc_kinc_writer *writer)
{
    kc_output_discard(&writer->output);
    json_decref(writer->system);
    json_decref(writer->user);
    kc_bytes_free(&writer->pending);
    XXH3_freeState(writer->hash);
    *writer = (kc_kinc_writer){0};
}

static json_t *name_both(const kc_names *genes, const kc_names *samples)
{
    return json_pack("{so so}", "genes", kc_json_names(genes), "samples", kc_json_names(samples));
}

kc_status kc_kinc_writer_open_matrix(kc_kinc_writer *writer, const char *path,
                                     const kc_matrix *matrix, json_t *origin, kc_error *error)
{
    kc_kinc_shape shape = {KC_KINC_EMX, matrix->genes.count, .samples = matrix->samples.count};
    KC_CHECK(kc_kinc_writer_open(writer, path, shape, origin,
                                 name_both(&matrix->genes, &matrix->samples), error));
    for (int32_t gene = 0; gene < shape.genes; gene++) {
        uint8_t *at;
        KC_CHECK(extend(writer, 1, &at, error));
        for (int32_t s = 0; s < shape.samples; s++)
            at = kc_kinc_put_float(at, kc_matrix_row(matrix, gene)[s]);
    }
    return KC_OK;
}

kc_status kc_kinc_writer_open_edges(kc_kinc_writer both[2], const kc_kinc_edge_files *files,
                                    kc_error *error)
{
    kc_kinc_shape ccm = {KC_KINC_CCM, files->genes->count, files->samples->count,
                         .max_clusters = files->max_clusters};
    kc_kinc_shape cmx = {KC_KINC_CMX, ccm.genes, .max_clusters = ccm.max_clusters};
    KC_CHECK(kc_kinc_writer_open(&both[0], files->ccm, ccm, files->origin,
                                 name_both(files->genes, files->samples), error));
    json_t *user = json_pack("{ss so}", "correlation", files->correlation, "genes",
                             kc_json_names(files->genes));
    return kc_kinc_writer_open(&both[1], files->cmx, cmx, files->origin, user, error);
}

typedef struct {
    kc_kinc_codes_of codes_of;
    const void *context;
    size_t first, count, samples, record_bytes;
    uint8_t *payloads;
} packing;

static void pack_codes(const char *restrict codes, size_t samples, uint8_t *restrict out)
{
    size_t s = 0;
    for (; s + 8 <= samples; s += 8) {
        uint64_t eight;
        memcpy(&eight, codes + s, sizeof eight);
        eight = le64toh(eight) & 0x0f0f0f0f0f0f0f0fu;
        eight = (eight | eight >> 4) & 0x00ff00ff00ff00ffu;
        eight = (eight | eight >> 8) & 0x0000ffff0000ffffu;
        uint32_t four = htole32((uint32_t)(eight | eight >> 16));
        memcpy(out + s / 2, &four, sizeof four);
    }
    for (; s < samples; s += 2)
        out[s / 2] = (uint8_t)((codes[s] & 15) | (s + 1 < samples ? codes[s + 1] & 15 : 0) << 4);
}

static kc_status pack_task(void *context, int64_t task, int thread, kc_error *error)
{
    const packing *work = context;
    char codes[KC_MAX_SAMPLES + KC_STRINGS_SLACK];
    size_t begin = (size_t)task * TASK_EDGES, end = KC_MIN(begin + TASK_EDGES, work->count);
    (void)thread;
    (void)error;
    for (size_t i = begin; i < end; i++) {
        work->codes_of(work->context, work->first + i, codes);
        pack_codes(codes, work->samples, work->payloads + i * work->record_bytes);
    }
    return KC_OK;
}

kc_status kc_kinc_writer_add_edges(kc_kinc_writer both[2], const kc_edge *edges, size_t count,
                                   kc_kinc_codes_of codes_of, const void *context, int threads,
                                   kc_error *error)
{
    packing work = {codes_of, context, .samples = (size_t)both[0].shape.samples,
                    .record_bytes = kc_kinc_record_bytes(both[0].shape)};
    size_t most = 4 * (size_t)TASK_EDGES * (size_t)KC_MAX(threads, 1);
    for (; work.first < count; work.first += work.count) {
        const kc_edge *some = edges + work.first;
        uint8_t *values;
        work.count = KC_MIN(most, count - work.first);
        KC_CHECK(kc_kinc_writer_add(&both[0], some, work.count, &work.payloads, error));
        KC_CHECK(kc_kinc_writer_add(&both[1], some, work.count, &values, error));
        for (size_t i = 0; i < work.count; i++)
            kc_kinc_put_float(values + i * kc_kinc_record_bytes(both[1].shape), some[i].r);
        KC_CHECK(kc_parallel_for(threads, (int64_t)KC_DIVIDE_UP(work.count, TASK_EDGES), pack_task,
                                 &work, error));
    }
    return KC_OK;
}
