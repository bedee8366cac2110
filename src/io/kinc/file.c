#include "io/kinc/file.h"

#include "core/log.h"
#include "io/kinc/bytes.h"
#include "io/text/clean.h"
#include "kernels/spec.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_magic(FILE *stream)
{
    uint8_t magic[8];
    return fread(magic, sizeof magic, 1, stream) == 1 && kc_kinc_get64(magic) == KC_KINC_MAGIC;
}

bool kc_kinc_file_recognise(const char *path)
{
    struct stat facts;
    FILE *stream = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path, "re") : NULL;
    bool is_known = stream && has_magic(stream);
    if (stream)
        fclose(stream);
    return is_known;
}

static kc_status read_kind(kc_kinc_source *source, kc_kinc_kind *kind, kc_error *error)
{
    uint8_t number[2];
    KC_CHECK(kc_kinc_source_read(source, number, sizeof number, error));
    if (number[0] != 0 || number[1] >= KC_KINC_ANY_KIND)
        return kc_fail(error, "its kind, %d, is not one of KINC 3.4's", number[0] << 8 | number[1]);
    *kind = number[1];
    const char *texts[] = {kc_kinc_facts(*kind).name, kc_kinc_facts(*kind).extension};
    for (size_t i = 0; i < KC_COUNT_OF(texts); i++) {
        KC_CHECK(kc_kinc_meta_read_text(source, error));
        if (strcmp(texts[i], (const char *)source->text.data) != 0)
            return kc_fail(error, "the number and the name of its kind disagree");
    }
    return KC_OK;
}

/* Only in the right byte order is the version of KINC's framework a small whole number. */
static kc_status read_system(kc_kinc_file *file, kc_kinc_source *source, kc_error *error)
{
    int64_t start = source->offset;
    for (int order = 0; order < 2; order++) {
        json_int_t major = 0;
        file->little_floats = source->little_floats = order == 1;
        json_decref(file->system);
        file->system = NULL;
        KC_CHECK(kc_kinc_source_seek(source, start, error));
        KC_CHECK(kc_kinc_meta_read(source, &file->system, error));
        if (json_unpack(file->system, "{s{s{sI}}}", "version", "ace", "major", &major) == 0 &&
            major >= 1 && major < 1000)
            return KC_OK;
    }
    return kc_fail(error, "its metadata gives no version");
}

static kc_status read_matrix_head(kc_kinc_file *file, kc_kinc_source *source, kc_error *error)
{
    uint8_t head[8];
    KC_CHECK(kc_kinc_source_read(source, head, sizeof head, error));
    file->records = file->shape.genes = (int32_t)kc_kinc_get32(head);
    file->shape.samples = (int32_t)kc_kinc_get32(head + 4);
    if (file->shape.genes < 1 || file->shape.samples < 1)
        return kc_fail(error, "it counts %d genes and %d samples", file->shape.genes,
                       file->shape.samples);
    return KC_OK;
}

static kc_status read_pair_head(kc_kinc_file *file, kc_kinc_source *source, kc_error *error)
{
    kc_kinc_shape *shape = &file->shape;
    uint8_t head[KC_KINC_PAIR_HEAD_BYTES + 12], *more = head + KC_KINC_PAIR_HEAD_BYTES;
    int more_bytes = kc_kinc_facts(shape->kind).sub_header_bytes;
    KC_CHECK(
        kc_kinc_source_read(source, head, KC_KINC_PAIR_HEAD_BYTES + (size_t)more_bytes, error));
    shape->genes = (int32_t)kc_kinc_get32(head);
    shape->max_clusters = (int32_t)kc_kinc_get32(head + 4);
    file->records = (int64_t)kc_kinc_get64(head + 20);
    uint64_t samples = shape->kind == KC_KINC_CCM   ? kc_kinc_get32(more)
                       : shape->kind == KC_KINC_CSM ? kc_kinc_get64(more)
                                                    : 0;
    shape->samples = (int32_t)KC_MIN(samples, INT32_MAX);
    shape->tests = shape->kind == KC_KINC_CSM ? (int32_t)kc_kinc_get32(more + 8) : 0;
    if (shape->genes < 1 || shape->max_clusters < 1 || shape->max_clusters > KC_MAX_CLUSTERS ||
        shape->tests < 0 || file->records < 0 || (head[28] << 8 | head[29]) != more_bytes ||
        kc_kinc_get32(head + 8) != kc_kinc_payload_bytes(*shape))
        return kc_fail(error, "the counts in its header are impossible");
    return KC_OK;
}

static kc_status take_names(const json_t *user, const char *key, int32_t count, kc_names *names,
                            kc_error *error)
{
    const json_t *list = json_object_get(user, key);
    if (json_array_size(list) != (size_t)count || count == 0)
        return kc_fail(error, "it counts %d %s and names %zu", count, key, json_array_size(list));
    for (size_t i = 0; i < (size_t)count; i++) {
        const json_t *name = json_array_get(list, i);
        if (!json_is_string(name))
            return kc_fail(error, "the names of its %s are not text", key);
        KC_CHECK(kc_names_add(names, json_string_value(name), json_string_length(name), error));
    }
    return KC_OK;
}

static kc_status read_user(kc_kinc_file *file, kc_kinc_source *source, kc_error *error)
{
    int64_t record_bytes = (int64_t)kc_kinc_record_bytes(file->shape);
    int64_t room = (source->size - source->offset) / record_bytes;
    if (file->records > room)
        return kc_fail(error, "it ends early, after %" PRId64 " of %" PRId64 " records", room,
                       file->records);
    file->records_offset = source->offset;
    KC_CHECK(kc_kinc_source_seek(source, source->offset + file->records * record_bytes, error));
    KC_CHECK(kc_kinc_meta_read(source, &file->user, error));
    KC_CHECK(take_names(file->user, "genes", file->shape.genes, &file->genes, error));
    if (file->shape.kind == KC_KINC_EMX || file->shape.kind == KC_KINC_CCM)
        KC_CHECK(take_names(file->user, "samples", file->shape.samples, &file->samples, error));
    if (source->offset < source->size)
        return kc_fail(error, "%" PRId64 " stray bytes follow its end",
                       source->size - source->offset);
    return KC_OK;
}

static kc_status read_frame(kc_kinc_file *file, kc_kinc_source *source, kc_error *error)
{
    file->records = -1;
    KC_CHECK(read_kind(source, &file->shape.kind, error));
    KC_CHECK(read_system(file, source, error));
    KC_CHECK(file->shape.kind == KC_KINC_EMX ? read_matrix_head(file, source, error)
                                             : read_pair_head(file, source, error));
    return read_user(file, source, error);
}

static kc_status open_stream(kc_kinc_file *file, int64_t *size, kc_error *error)
{
    struct stat facts;
    /* Before it is opened, as opening a pipe waits for its writer. */
    if (stat(file->path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return kc_fail(error,
                       "%s: not a regular file; KINC's files keep their names at the end, "
                       "so cannot come from a pipe",
                       file->path);
    if (!(file->stream = fopen(file->path, "re")) || fstat(fileno(file->stream), &facts) != 0)
        return kc_fail(error, "%s: cannot read: %s; check the path and its permissions", file->path,
                       strerror(errno));
    *size = facts.st_size;
    if (*size == 0)
        return kc_fail(error,
                       "%s: empty, as KINC leaves the outputs of an interrupted run; run "
                       "the command that writes it again",
                       file->path);
    if (!has_magic(file->stream))
        return kc_fail(error,
                       "%s: not one of KINC's binary files; kincc run import-emx, import-cmx "
                       "and kincc convert make those from text and networks",
                       file->path);
    return KC_OK;
}

kc_status kc_kinc_file_open(kc_kinc_file *file, const char *path, kc_kinc_kind kind,
                            kc_error *error)
{
    kc_kinc_source source = {.offset = 8};
    *file = (kc_kinc_file){.path = path};
    KC_CHECK(open_stream(file, &source.size, error));
    source.stream = file->stream;
    kc_status status = read_frame(file, &source, error);
    kc_bytes_free(&source.text);
    if (status != KC_OK && (file->records == 0 || (file->user && file->genes.count == 0)))
        return kc_fail(error,
                       "%s: left by an interrupted KINC run: it lacks the counts or names "
                       "that KINC writes last; run the command that writes it again",
                       path);
    if (status != KC_OK)
        return kc_fail(error,
                       "%s: damaged, or cut short by an interrupted run or copy: %s; copy "
                       "it again, or make it anew",
                       path, error->message);
    if (kind != KC_KINC_ANY_KIND && kind != file->shape.kind)
        return kc_fail(error, "%s: a .%s (%s), where a .%s is needed; check the order of the flags",
                       path, kc_kinc_facts(file->shape.kind).extension,
                       kc_kinc_facts(file->shape.kind).name, kc_kinc_facts(kind).extension);
    return KC_OK;
}

kc_status kc_kinc_file_read(const kc_kinc_file *file, int64_t row, size_t count, void *records,
                            kc_error *error)
{
    size_t record_bytes = kc_kinc_record_bytes(file->shape);
    int64_t start = file->records_offset + row * (int64_t)record_bytes;
    for (size_t done = 0, wanted = count * record_bytes; done < wanted;) {
        ssize_t got = pread(fileno(file->stream), (char *)records + done, wanted - done,
                            start + (int64_t)done);
        if (got <= 0 && (got == 0 || errno != EINTR))
            return kc_fail(error, "%s: cannot read: %s", file->path,
                           got ? strerror(errno) : "it shrank while it was open");
        done += (size_t)KC_MAX(got, 0);
    }
    return KC_OK;
}

kc_status kc_kinc_file_gene(const kc_kinc_file *emx, int32_t gene, float *values, kc_error *error)
{
    KC_CHECK(kc_kinc_file_read(emx, gene, 1, values, error));
    for (int32_t s = 0; s < emx->shape.samples; s++)
        values[s] = kc_kinc_get_float((const uint8_t *)&values[s], emx->little_floats);
    return KC_OK;
}

kc_status kc_kinc_file_matrix(const kc_kinc_file *emx, kc_matrix *matrix, kc_error *error)
{
    int64_t infinite = 0;
    *matrix = (kc_matrix){0};
    KC_CHECK(kc_names_copy(&matrix->genes, &emx->genes, error));
    KC_CHECK(kc_names_copy(&matrix->samples, &emx->samples, error));
    KC_CHECK(kc_clean_rename_repeats(&matrix->genes, error));
    KC_CHECK(kc_clean_rename_repeats(&matrix->samples, error));
    KC_CHECK(KC_ALLOCATE(matrix->values, (int64_t)emx->shape.genes * emx->shape.samples, error));
    for (int32_t gene = 0; gene < emx->shape.genes; gene++) {
        float *values = kc_matrix_row(matrix, gene);
        KC_CHECK(kc_kinc_file_gene(emx, gene, values, error));
        for (int32_t s = 0; s < emx->shape.samples; s++)
            if (!isfinite(values[s])) {
                infinite += !isnan(values[s]);
                values[s] = NAN;
            }
    }
    if (infinite > 0)
        kc_log_warning("%s: %" PRId64
                       " infinite values count as missing, which in KINC they do not",
                       emx->path, infinite);
    return KC_OK;
}

void kc_kinc_file_close(kc_kinc_file *file)
{
    if (file->stream)
        fclose(file->stream);
    json_decref(file->system);
    json_decref(file->user);
    kc_names_free(&file->genes);
    kc_names_free(&file->samples);
    *file = (kc_kinc_file){0};
}
