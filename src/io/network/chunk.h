/* HDF5's shuffle, deflate and Fletcher32 filters, done outside the library so that threads can. */
#ifndef KC_IO_NETWORK_CHUNK_H
#define KC_IO_NETWORK_CHUNK_H

#include "core/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { KC_CHUNK_BYTES = 128 << 10, KC_CHUNK_PACKED_BYTES = KC_CHUNK_BYTES + 1024 }; /* at most */

typedef struct {
    size_t bytes;
    size_t shuffle; /* bytes in a number: 2, 4 or 8; 1 for no shuffle */
    bool is_real;   /* its low bytes may be noise */
} kc_chunk_shape;

/* One thread's working memory. A zeroed one is ready. */
typedef struct {
    struct libdeflate_compressor *compressor;
    struct libdeflate_decompressor *decompressor;
    uint8_t *planes;
} kc_chunk_codec;

kc_status kc_chunk_pack(kc_chunk_codec *codec, kc_chunk_shape shape, const uint8_t *raw,
                        uint8_t *packed, size_t *packed_bytes, kc_error *error) KC_MUST_USE;

/* Clears `*intact` if a checksum or the length is wrong. */
kc_status kc_chunk_unpack(kc_chunk_codec *codec, kc_chunk_shape shape, const uint8_t *packed,
                          size_t packed_bytes, uint8_t *raw, bool *intact,
                          kc_error *error) KC_MUST_USE;

void kc_chunk_codec_free(kc_chunk_codec *codec);

#endif
