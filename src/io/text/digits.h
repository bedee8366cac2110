/* Numbers as text, many times faster than printf. Each returns the end, and adds no zero byte. */
#ifndef KC_IO_TEXT_DIGITS_H
#define KC_IO_TEXT_DIGITS_H

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { KC_DIGITS_ROOM = 24 }; /* that any of these may write on */

static inline char *kc_digits_count(char *out, uint64_t value)
{
    char *end = out + 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10)
        end++;
    for (char *at = end; at > out; value /= 10)
        *--at = (char)('0' + value % 10);
    return end;
}

/* The eight digits of a number below 1e8, one a byte, with the first in the lowest. */
static inline uint64_t kc_digits_spread(uint32_t value)
{
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007fu;
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000fu;
    return tens | (twos - 10 * tens) << 8;
}

/* Exactly what "%.8g" prints, as KINC's files have it. */
static inline char *kc_digits_real(char *out, float value)
{
    static const double scales[] = {1e8, 1e9, 1e10, 1e11};
    double size = fabsf(value);
    int zeros = (size < 0.1) + (size < 0.01) + (size < 0.001);
    /* The product is exact, as 5^11 has 26 bits; adding 2^52 rounds it to even, as printf does. */
    double scaled = (size * scales[zeros] + 0x1p52) - 0x1p52;
    if (!(size >= 1e-4 && scaled < 1e8))
        return out + snprintf(out, KC_DIGITS_ROOM, "%.8g", value);
    *out = '-';
    out += value < 0;
    memcpy(out, "0.000", sizeof "0.000");
    out += 2 + zeros;
    uint64_t digits = kc_digits_spread((uint32_t)scaled), text = digits + 0x3030303030303030u;
    memcpy(out, &text, sizeof text);
    return out + sizeof text - __builtin_clzll(digits) / 8;
}

#endif
