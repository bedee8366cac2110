#include "io/network/chunk.h"

#include "core/memory.h"

#include <libdeflate.h>
#include <string.h>

enum { LEVEL = 1, STORED_BLOCK_BYTES = 65535, CHECKSUM_BYTES = 4, VECTOR = 32 };

/* Of 256 random bytes, 162 differ on average, give or take 5. */
enum { PROBES = 256, DISTINCT_IN_NOISE = 140 };

/* With a constant `size`, the compiler vectorises the loops over VECTOR. */
static inline __attribute__((always_inline)) void
transpose(uint8_t *restrict to, const uint8_t *restrict from, size_t count, size_t size, bool split)
{
    uint8_t tile[8][VECTOR];
    size_t i = 0;
    for (; i + VECTOR <= count; i += VECTOR) {
        for (size_t b = 0; !split && b < size; b++)
            memcpy(tile[b], from + b * count + i, VECTOR);
        for (size_t v = 0; v < VECTOR; v++) {
#pragma GCC unroll 8
            for (size_t b = 0; b < size; b++)
                if (split)
                    tile[b][v] = from[(i + v) * size + b];
                else
                    to[(i + v) * size + b] = tile[b][v];
        }
        for (size_t b = 0; split && b < size; b++)
            memcpy(to + b * count + i, tile[b], VECTOR);
    }
    for (; i < count; i++)
        for (size_t b = 0; b < size; b++)
            to[split ? b * count + i : i * size + b] = from[split ? i * size + b : b * count + i];
}

static inline __attribute__((always_inline)) void
shuffle(uint8_t *restrict to, const uint8_t *restrict from, kc_chunk_shape shape, bool split)
{
    if (shape.shuffle == 2)
        transpose(to, from, shape.bytes / 2, 2, split);
    else if (shape.shuffle == 4)
        transpose(to, from, shape.bytes / 4, 4, split);
    else
        transpose(to, from, shape.bytes / 8, 8, split);
}

static uint32_t fold(uint64_t sum)
{
    return sum ? (uint32_t)((sum - 1) % 65535 + 1) : 0;
}

/* Over big-endian 16-bit words, as HDF5 has it. A chunk is too short to overflow the sums. */
static uint32_t fletcher32(const uint8_t *data, size_t length)
{
    uint64_t low = 0, high = 0;
    for (size_t i = 0; i + 1 < length; i += 2) {
        low += (unsigned)data[i] << 8 | data[i + 1];
        high += low;
    }
    if (length % 2) {
        low += (unsigned)data[length - 1] << 8;
        high += low;
    }
    return fold(high) << 16 | fold(low);
}

static bool is_noise(const uint8_t *plane, size_t length)
{
    bool seen[256] = {false};
    int distinct = 0;
    for (size_t probe = 0; probe < PROBES; probe++) {
        uint8_t byte = plane[probe * length / PROBES];
        distinct += !seen[byte];
        seen[byte] = true;
    }
    return distinct >= DISTINCT_IN_NOISE;
}

/* Deflate's uncompressed blocks (RFC 1951, 3.2.4), none of them marked as the last. */
static uint8_t *store(uint8_t *out, const uint8_t *data, size_t length)
{
    for (size_t done = 0; done < length; done += STORED_BLOCK_BYTES) {
        uint16_t part = (uint16_t)KC_MIN(length - done, STORED_BLOCK_BYTES);
        uint16_t header[] = {part, (uint16_t)~part};
        *out++ = 0;
        memcpy(out, header, sizeof header);
        memcpy(out + sizeof header, data + done, part);
        out += sizeof header + part;
    }
    return out;
}

static kc_status prepare(kc_chunk_codec *codec, bool to_pack, kc_error *error)
{
    if (!codec->planes)
        KC_CHECK(KC_ALLOCATE(codec->planes, KC_CHUNK_BYTES, error));
    if (to_pack && !codec->compressor)
        codec->compressor = libdeflate_alloc_compressor(LEVEL);
    if (!to_pack && !codec->decompressor)
        codec->decompressor = libdeflate_alloc_decompressor();
    if (to_pack ? !codec->compressor : !codec->decompressor)
        return kc_fail(error, "out of memory for compression; free some or use fewer threads");
    return KC_OK;
}

kc_status kc_chunk_pack(kc_chunk_codec *codec, kc_chunk_shape shape, const uint8_t *raw,
                        uint8_t *packed, size_t *packed_bytes, kc_error *error)
{
    static const uint8_t zlib_header[] = {0x78, 0x01};
    KC_CHECK(prepare(codec, true, error));
    if (shape.shuffle > 1) {
        shuffle(codec->planes, raw, shape, true);
        raw = codec->planes;
    }
    /* Deflate is slowest on what it cannot shrink, so noisy low bytes go past it. */
    size_t plane = shape.bytes / shape.shuffle, noise = 0;
    while (shape.is_real && noise + plane < shape.bytes && is_noise(raw + noise, plane))
        noise += plane;

    memcpy(packed, zlib_header, sizeof zlib_header);
    uint8_t *out = store(packed + sizeof zlib_header, raw, noise);
    size_t room = KC_CHUNK_PACKED_BYTES - (size_t)(out - packed) - 2 * CHECKSUM_BYTES;
    size_t deflated =
        libdeflate_deflate_compress(codec->compressor, raw + noise, shape.bytes - noise, out, room);
    if (deflated == 0)
        return kc_fail(error, "libdeflate overran its stated bound; please report this");
    out += deflated;
    uint32_t adler = __builtin_bswap32(libdeflate_adler32(1, raw, shape.bytes));
    memcpy(out, &adler, CHECKSUM_BYTES);
    out += CHECKSUM_BYTES;
    uint32_t checksum = fletcher32(packed, (size_t)(out - packed));
    memcpy(out, &checksum, CHECKSUM_BYTES);
    *packed_bytes = (size_t)(out - packed) + CHECKSUM_BYTES;
    return KC_OK;
}

kc_status kc_chunk_unpack(kc_chunk_codec *codec, kc_chunk_shape shape, const uint8_t *packed,
                          size_t packed_bytes, uint8_t *raw, bool *intact, kc_error *error)
{
    KC_CHECK(prepare(codec, false, error));
    *intact = false;
    if (packed_bytes < CHECKSUM_BYTES)
        return KC_OK;
    size_t length = packed_bytes - CHECKSUM_BYTES;
    uint32_t stated;
    memcpy(&stated, packed + length, CHECKSUM_BYTES);
    *intact = stated == fletcher32(packed, length) &&
              libdeflate_zlib_decompress(codec->decompressor, packed, length,
                                         shape.shuffle > 1 ? codec->planes : raw, shape.bytes,
                                         NULL) == LIBDEFLATE_SUCCESS;
    if (*intact && shape.shuffle > 1)
        shuffle(raw, codec->planes, shape, false);
    return KC_OK;
}

void kc_chunk_codec_free(kc_chunk_codec *codec)
{
    libdeflate_free_compressor(codec->compressor);
    libdeflate_free_decompressor(codec->decompressor);
    free(codec->planes);
    *codec = (kc_chunk_codec){0};
}
