/* Numbers in KINC's files. Integers are big-endian; floats are too, or little-endian where the
 * writer's Qt did not swap them. */
#ifndef KC_IO_KINC_BYTES_H
#define KC_IO_KINC_BYTES_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline uint32_t kc_kinc_get32(const uint8_t *at)
{
    uint32_t bits;
    memcpy(&bits, at, sizeof bits);
    return be32toh(bits);
}

static inline uint64_t kc_kinc_get64(const uint8_t *at)
{
    return (uint64_t)kc_kinc_get32(at) << 32 | kc_kinc_get32(at + 4);
}

static inline float kc_kinc_get_float(const uint8_t *at, bool little)
{
    uint32_t bits = little ? __builtin_bswap32(kc_kinc_get32(at)) : kc_kinc_get32(at);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline double kc_kinc_get_double(const uint8_t *at, bool little)
{
    uint64_t bits = little ? __builtin_bswap64(kc_kinc_get64(at)) : kc_kinc_get64(at);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* These return the end. */
static inline uint8_t *kc_kinc_put32(uint8_t *at, uint32_t value)
{
    value = htobe32(value);
    memcpy(at, &value, sizeof value);
    return at + sizeof value;
}

static inline uint8_t *kc_kinc_put64(uint8_t *at, uint64_t value)
{
    return kc_kinc_put32(kc_kinc_put32(at, (uint32_t)(value >> 32)), (uint32_t)value);
}

static inline uint8_t *kc_kinc_put_float(uint8_t *at, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return kc_kinc_put32(at, bits);
}

static inline uint8_t *kc_kinc_put_double(uint8_t *at, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return kc_kinc_put64(at, bits);
}

#endif
