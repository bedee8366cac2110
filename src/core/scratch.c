#include "core/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static kc_status fail(const kc_scratch *scratch, int cause, kc_error *error)
{
    return (scratch->fail ? scratch->fail : kc_output_fail)(scratch->output->path, cause, error);
}

/* Named like the output's temporary file, so that the next run clears it if we die in here. */
static kc_status create_file(kc_scratch *scratch, kc_error *error)
{
    char *name = kc_memory_printf(error, "%s-XXXXXX", scratch->output->temporary);
    if (!name)
        return KC_FAILED;
    scratch->file = mkostemp(name, O_CLOEXEC);
    scratch->has_file = scratch->file >= 0;
    int cause = errno;
    if (scratch->has_file)
        unlink(name);
    free(name);
    return scratch->has_file ? KC_OK : fail(scratch, cause, error);
}

static kc_status write_tail(kc_scratch *scratch, kc_error *error)
{
    if (!scratch->has_file)
        KC_CHECK(create_file(scratch, error));
    for (size_t done = 0; done < scratch->tail.length;) {
        ssize_t part = write(scratch->file, scratch->tail.data + done, scratch->tail.length - done);
        if (part < 0 && errno != EINTR)
            return fail(scratch, errno, error);
        done += (size_t)KC_MAX(part, 0);
    }
    scratch->tail.length = 0;
    return KC_OK;
}

kc_status kc_scratch_append(kc_scratch *scratch, const void *data, size_t length, kc_error *error)
{
    KC_CHECK(kc_bytes_reserve(&scratch->tail, KC_SCRATCH_MEMORY - scratch->tail.length, error));
    for (size_t done = 0; done < length;) {
        if (scratch->tail.length == KC_SCRATCH_MEMORY)
            KC_CHECK(write_tail(scratch, error));
        size_t part = KC_MIN(length - done, KC_SCRATCH_MEMORY - scratch->tail.length);
        KC_CHECK(kc_bytes_append(&scratch->tail, (const char *)data + done, part, error));
        scratch->length += (int64_t)part;
        done += part;
    }
    return KC_OK;
}

kc_status kc_scratch_read(const kc_scratch *scratch, int64_t offset, void *data, size_t length,
                          kc_error *error)
{
    int64_t in_file = scratch->length - (int64_t)scratch->tail.length;
    int64_t end = offset + (int64_t)length, file_end = KC_MIN(end, in_file);
    char *out = data;
    while (offset < file_end) {
        ssize_t part = pread(scratch->file, out, (size_t)(file_end - offset), offset);
        if (part < 0 && errno == EINTR)
            continue;
        if (part <= 0)
            return kc_fail(error, "%s: cannot read back a temporary file: %s; check the disk",
                           scratch->output->path, strerror(part < 0 ? errno : EIO));
        out += part;
        offset += part;
    }
    if (offset < end)
        memcpy(out, scratch->tail.data + (offset - in_file), (size_t)(end - offset));
    return KC_OK;
}

void kc_scratch_free(kc_scratch *scratch)
{
    if (scratch->has_file)
        close(scratch->file);
    kc_bytes_free(&scratch->tail);
    *scratch = (kc_scratch){.output = scratch->output};
}

const char *kc_scratch_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}
