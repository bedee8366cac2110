#include "io/text/print_number.h"

#include "core/stats/elementary.h"
#include "io/text/digits.h"

#include <stdbool.h>

enum { DIGITS = 8, LEAST_PLAIN = -4 };

/* `scaled` lies in [1e7, 1e8]; the number is scaled * 10^(exponent - 7). */
static char *put_scaled(char *out, double scaled, int64_t exponent)
{
    uint32_t whole = (uint32_t)((scaled + 0x1p52) - 0x1p52);
    if (whole >= 100000000) {
        whole /= 10;
        exponent++;
    }
    char digits[DIGITS];
    uint64_t spread = kc_digits_spread(whole), text = spread + 0x3030303030303030u;
    int length = DIGITS - __builtin_clzll(spread) / 8;
    memcpy(digits, &text, sizeof text);
    bool is_plain = exponent >= LEAST_PLAIN && exponent < DIGITS;
    if (is_plain && exponent < 0)
        return mempcpy(mempcpy(out, "0.000", (size_t)(1 - exponent)), digits, (size_t)length);
    int before = is_plain ? (int)exponent + 1 : 1;
    out = mempcpy(out, digits, (size_t)before);
    if (length > before)
        out = mempcpy(stpcpy(out, "."), digits + before, (size_t)(length - before));
    if (is_plain)
        return out;
    out = stpcpy(out, exponent < 0 ? "e-" : "e+");
    exponent = exponent < 0 ? -exponent : exponent;
    return kc_digits_count(exponent < 10 ? stpcpy(out, "0") : out, (uint64_t)exponent);
}

char *kc_numbers_real(char *out, double value)
{
    static const double scales[] = {1e11, 1e10, 1e9, 1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 1e2, 1e1, 1};
    double size = fabs(value);
    if (isnan(value) || size == 0)
        return stpcpy(out, size == 0 ? "0" : "NA");
    if (size < 1e-4 || size >= 1e8)
        return out + snprintf(out, KC_NUMBERS_ROOM, "%.8g", value);
    int step = 0;
    while (size * scales[step] >= 1e8)
        step++;
    *out = '-';
    return put_scaled(out + (value < 0), size * scales[step], step + LEAST_PLAIN);
}

char *kc_numbers_power(char *out, double log10_value)
{
    if (!(fabs(log10_value) < 1e15))
        return kc_numbers_real(out, log10_value < 0 ? 0 : log10_value * INFINITY);
    double exponent = floor(log10_value);
    return put_scaled(out, 1e7 * kc_stats_exp((log10_value - exponent) * KC_STATS_LN_10),
                      (int64_t)exponent);
}
