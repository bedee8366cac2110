/* Each file in targets/ defines one target with KC_FUZZ_TARGET. $KINCC_FUZZ_TARGET chooses. */
#ifndef KC_TESTS_FUZZ_FUZZ_H
#define KC_TESTS_FUZZ_FUZZ_H

#include "io/matrix/read.h"

#include <assert.h>

typedef void kc_fuzz_target(const uint8_t *data, size_t size);

void kc_fuzz_register(const char *name, kc_fuzz_target *target);

#define KC_FUZZ_TARGET(name)                                                                       \
    static kc_fuzz_target fuzz;                                                                    \
    __attribute__((constructor)) static void register_target(void)                                 \
    {                                                                                              \
        kc_fuzz_register(#name, fuzz);                                                             \
    }                                                                                              \
    static void fuzz(const uint8_t *data, size_t size)

/* Writes a scratch file and returns its path, which is valid until the next call. */
const char *kc_fuzz_file(const char *name, const void *data, size_t size);

/* Takes the text before the next `separator` from the front of `rest`. */
kc_span kc_fuzz_take(kc_span *rest, char separator);

/* Reads a matrix. Aborts if it breaks a promise of kc_dataset, or does not survive being written
 * and read again. */
void kc_fuzz_read_matrix(const char *path, kc_read_options options);

void kc_fuzz_check_annotations(const kc_annotations *annotations, int32_t samples);

/* libFuzzer's entry, which replay.c calls too. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
