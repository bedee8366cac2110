/* A nameless file on the output's disk, for what does not fit in memory. It is made only when its
 * buffer first overflows, and vanishes with the process. */
#ifndef KC_CORE_SCRATCH_H
#define KC_CORE_SCRATCH_H

#include "core/memory.h"
#include "core/output.h"

#include <stdint.h>

enum { KC_SCRATCH_MEMORY = 512 << 10 };

/* Start with {.output = ...}. */
typedef struct {
    const kc_output *output;
    kc_status (*fail)(const char *path, int error_number,
                      kc_error *error); /* NULL: kc_output_fail */
    int64_t length;                     /* of all that was appended */
    kc_bytes tail;                      /* its end, not yet in the file */
    bool has_file;
    int file;
} kc_scratch;

kc_status kc_scratch_append(kc_scratch *scratch, const void *data, size_t length,
                            kc_error *error) KC_MUST_USE;

/* Safe on many threads while nothing is appended. */
kc_status kc_scratch_read(const kc_scratch *scratch, int64_t offset, void *data, size_t length,
                          kc_error *error) KC_MUST_USE;

void kc_scratch_free(kc_scratch *scratch);

/* For work that has no output to lie beside: TMPDIR, or /tmp. */
const char *kc_scratch_folder(void);

#endif
