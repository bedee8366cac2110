#include "io/text/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_POWER = 60, MAX_EXACT_DIGITS = 19, MAX_NUMBER_BYTES = 1100 };

/* clang-format off */
static const double powers[2][MAX_POWER] = {
    {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14,
     1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22, 1e23, 1e24, 1e25, 1e26, 1e27, 1e28, 1e29,
     1e30, 1e31, 1e32, 1e33, 1e34, 1e35, 1e36, 1e37, 1e38, 1e39, 1e40, 1e41, 1e42, 1e43, 1e44,
     1e45, 1e46, 1e47, 1e48, 1e49, 1e50, 1e51, 1e52, 1e53, 1e54, 1e55, 1e56, 1e57, 1e58, 1e59},
    {1e0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-11, 1e-12, 1e-13,
     1e-14, 1e-15, 1e-16, 1e-17, 1e-18, 1e-19, 1e-20, 1e-21, 1e-22, 1e-23, 1e-24, 1e-25, 1e-26,
     1e-27, 1e-28, 1e-29, 1e-30, 1e-31, 1e-32, 1e-33, 1e-34, 1e-35, 1e-36, 1e-37, 1e-38, 1e-39,
     1e-40, 1e-41, 1e-42, 1e-43, 1e-44, 1e-45, 1e-46, 1e-47, 1e-48, 1e-49, 1e-50, 1e-51, 1e-52,
     1e-53, 1e-54, 1e-55, 1e-56, 1e-57, 1e-58, 1e-59},
};
/* clang-format on */

static const uint32_t whole_powers[] = {1,      10,      100,      1000,     10000,
                                        100000, 1000000, 10000000, 100000000};

static inline bool is_digit(char byte)
{
    return (unsigned char)(byte - '0') < 10;
}

static inline double times_power(double value, int exponent)
{
    return value * powers[exponent < 0][abs(exponent)];
}

/* The float64 product below has three roundings, so it is within 4 units of its last place of the
 * true value. Unless a midpoint between two floats is as near, both round to the same float. */
static inline bool round_safely(uint64_t digits, int exponent, float *value)
{
    const uint64_t dropped = (1u << 29) - 1, midpoint = 1u << 28, margin = 8;
    if (abs(exponent) >= MAX_POWER)
        return false;
    double product = times_power((double)digits, exponent);
    uint64_t bits;
    memcpy(&bits, &product, sizeof bits);
    if ((bits & dropped) - (midpoint - margin) <= 2 * margin)
        return false;
    if (product > FLT_MAX || ((product < FLT_MIN) & (digits != 0)))
        return false;
    *value = (float)product;
    return true;
}

/* The next eight bytes, with each digit replaced by its value. */
static inline uint64_t load_digits(const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word ^ 0x3030303030303030u;
}

/* How many of the next eight bytes are digits before any is not. */
static inline int count_digits(const char *at)
{
    uint64_t word = load_digits(at);
    uint64_t others = ((word + 0x7676767676767676u) | word) & 0x8080808080808080u;
    return others ? __builtin_ctzll(others) >> 3 : 8;
}

/* Appends those digits to a number, all at once, and returns how many they are. */
static inline int take_digits(const char *at, uint64_t *digits)
{
    uint64_t word = load_digits(at);
    int count = count_digits(at);
    word = word << (32 - 4 * count) << (32 - 4 * count);
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ffu;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffffu;
    word = (word * 10000 + (word >> 32)) & 0xffffffffu;
    *digits = *digits * whole_powers[count] + word;
    return count;
}

/* Returns the byte after a plain number, or NULL if it needs the slow path. */
static inline __attribute__((always_inline)) const char *scan(const char *at, char mark,
                                                              float *value)
{
    uint32_t negative = *at == '-', bits;
    at += negative;
    uint64_t digits = 0;
    const char *first = at;
    for (; is_digit(*at); at++)
        digits = digits * 10 + (uint64_t)(*at - '0');
    int count = (int)(at - first), exponent = 0;
    if (*at == mark) {
        const char *fraction = ++at;
        do
            at += take_digits(at, &digits);
        while (is_digit(*at));
        exponent = -(int)(at - fraction);
        count -= exponent;
    }
    if (count == 0)
        return NULL;
    for (; count > MAX_EXACT_DIGITS; first++) { /* leading zeros do not overflow */
        if (*first != '0' && *first != mark)
            return NULL;
        count -= *first == '0';
    }
    if ((*at | 0x20) == 'e') {
        int sign = at[1] == '-' ? -1 : 1, written = 0;
        at += 1 + (at[1] == '-' || at[1] == '+');
        if (!is_digit(*at))
            return NULL;
        for (; is_digit(*at) && written < 1000; at++)
            written = written * 10 + (*at - '0');
        exponent += sign * written;
    }
    float size;
    if (!round_safely(digits, exponent, &size))
        return NULL;
    memcpy(&bits, &size, sizeof bits);
    bits |= negative << 31;
    memcpy(value, &bits, sizeof bits);
    return at;
}

int32_t kc_number_parse_run(const char **at, const char *end, char delimiter, char mark,
                            float *values, int32_t count)
{
    const char *cell = *at;
    int32_t done = 0;
    for (; done < count && cell <= end; done++) {
        /* Counts are short and of any length, so a loop over their digits would be mispredicted. */
        uint64_t whole = 0;
        int length = count_digits(cell);
        if (length > 0 && cell[length] == delimiter) {
            take_digits(cell, &whole);
            values[done] = (float)(int32_t)whole;
            cell += length + 1;
            continue;
        }
        const char *after = scan(cell, mark, &values[done]);
        if (!after) {
            after = cell[0] == 'N' && cell[1] == 'A' ? cell + 2 : cell;
            if (after == cell && delimiter == ' ')
                break;
            values[done] = NAN;
        }
        if (*after != delimiter && after != end)
            break;
        cell = after + 1;
    }
    *at = cell;
    return done;
}

/* Empty, infinite, or one of the spellings in kincc-formats(7). */
static bool is_missing(kc_span cell)
{
    /* clang-format off */
    static const char *const signable[] = {
        "na", "nan", "inf", "infinity", "nan(ind)", "1.#inf", "1.#ind", "1.#qnan", "∞", NULL};
    static const char *const others[] = {
        "", "n/a", "n.a.", "<na>", "null", "none", "missing", "-", "--", "---", ".", "?", "–", "—",
        "\x96", "\x97", "\\N", "#n/a", "#na", "#n/a n/a", "#div/0!", "#value!", "#num!", "#ref!",
        "#name?", "#null!", "#nv", "#wert!", "#zahl!", "#n/d", "#n/b", "#valeur!", "#nombre!", NULL};
    /* clang-format on */
    size_t sign = cell.length && (cell.data[0] == '-' || cell.data[0] == '+');
    return kc_span_among(kc_span_after(cell, sign), signable) || kc_span_among(cell, others);
}

static size_t copy_digits(kc_span *cell, char **out)
{
    size_t count = 0;
    while (count < cell->length && is_digit(cell->data[count]))
        *(*out)++ = cell->data[count++];
    *cell = kc_span_after(*cell, count);
    return count;
}

static bool take(kc_span *cell, const char *prefix)
{
    bool found = kc_span_starts(*cell, prefix);
    if (found)
        *cell = kc_span_after(*cell, strlen(prefix));
    return found;
}

static void copy_sign(kc_span *cell, char **out)
{
    if (take(cell, "-") || take(cell, "−"))
        *(*out)++ = '-';
    else
        take(cell, "+");
}

/* No-break spaces and apostrophes can mean nothing else. */
static bool take_group_mark(kc_span *cell, kc_number_style style)
{
    if (cell->length == 0 || cell->data[0] == (style.comma ? ',' : '.'))
        return false;
    return (style.grouped && take(cell, style.comma ? "." : ",")) || take(cell, "\u00a0") ||
           take(cell, "\u202f") || take(cell, "\xa0") || take(cell, "'");
}

/* Rewrites a cell as C spells numbers. False if it is not one. */
static bool normalise(kc_span cell, kc_number_style style, char *out)
{
    if (cell.length >= MAX_NUMBER_BYTES)
        return false;
    copy_sign(&cell, &out);
    size_t count = copy_digits(&cell, &out);
    if (count >= 1 && count <= 3 && *(out - count) != '0')
        while (take_group_mark(&cell, style))
            if (copy_digits(&cell, &out) != 3)
                return false;
    if (take(&cell, style.comma ? "," : ".")) {
        *out++ = '.';
        count += copy_digits(&cell, &out);
    }
    if (count && (take(&cell, "e") || take(&cell, "E"))) {
        *out++ = 'e';
        copy_sign(&cell, &out);
        count = copy_digits(&cell, &out);
    }
    memset(out, 0, 9);
    return count && cell.length == 0;
}

kc_number_kind kc_number_parse(kc_span cell, kc_number_style style, float *value)
{
    char text[MAX_NUMBER_BYTES + 9];
    *value = NAN;
    if (!normalise(cell, style, text))
        return is_missing(cell) ? KC_NUMBER_MISSING : KC_NUMBER_WORD;
    const char *after = scan(text, '.', value);
    if (!after || *after)
        *value = strtof(text, NULL);
    if (isfinite(*value))
        return KC_NUMBER_FINITE;
    *value = NAN;
    return KC_NUMBER_TOO_LARGE;
}

kc_number_kind kc_number_parse_double(kc_span cell, kc_number_style style, double *value)
{
    char text[MAX_NUMBER_BYTES + 9];
    *value = NAN;
    if (!normalise(cell, style, text))
        return is_missing(cell) ? KC_NUMBER_MISSING : KC_NUMBER_WORD;
    double parsed = strtod(text, NULL);
    if (!isfinite(parsed))
        return KC_NUMBER_TOO_LARGE;
    *value = parsed;
    return KC_NUMBER_FINITE;
}

bool kc_number_underflowed(kc_span cell)
{
    for (size_t i = 0; i < cell.length && (cell.data[i] | 0x20) != 'e'; i++)
        if (is_digit(cell.data[i]) && cell.data[i] != '0')
            return true;
    return false;
}

bool kc_number_parse_count(kc_span cell, int64_t *count)
{
    *count = 0;
    if (cell.length == 0 || cell.length > 18)
        return false;
    for (size_t i = 0; i < cell.length; i++) {
        if (!is_digit(cell.data[i]))
            return false;
        *count = *count * 10 + (cell.data[i] - '0');
    }
    return true;
}

/* Writes digits x 10^exponent, with no exponent where that is short. */
static size_t spell(uint64_t digits, int exponent, char *out)
{
    char reversed[20], *at = out;
    int count = 0;
    for (; digits && digits % 10 == 0; digits /= 10)
        exponent++;
    do
        reversed[count++] = (char)('0' + digits % 10);
    while (digits /= 10);
    int whole = count + exponent;
    bool scientific = whole < -4 || whole > 12;
    int before_mark = scientific ? 1 : whole;
    if (before_mark <= 0)
        *at++ = '0';
    for (int i = before_mark < 0 ? before_mark : 0; i < count || i < before_mark; i++) {
        if (i == before_mark)
            *at++ = '.';
        *at++ = i >= 0 && i < count ? reversed[count - 1 - i] : '0';
    }
    if (scientific)
        at += sprintf(at, "e%+03d", whole - 1);
    return (size_t)(at - out);
}

size_t kc_number_format(float value, char *out)
{
    if (isnan(value)) {
        out[0] = 'N';
        out[1] = 'A';
        return 2;
    }
    size_t sign = signbit(value) != 0;
    float size = fabsf(value), back;
    out[0] = '-';
    if (size < 0x1p32f && size == (float)(uint32_t)size)
        return sign + spell((uint32_t)size, 0, out + sign);
    /* 0.30103 is log10(2), so this is the leading digit's place or the one below it. */
    int leading = (ilogbf(size) * 30103 + 5000000) / 100000 - 50;
    for (int exponent = leading - 4; size >= FLT_MIN && exponent >= leading - 8; exponent--) {
        uint64_t digits = (uint64_t)llrint(times_power(size, -exponent));
        if (round_safely(digits, exponent, &back) && back == size)
            return sign + spell(digits, exponent, out + sign);
    }
    /* Subnormal, or its digits lie on a midpoint. */
    for (int digits = 1;; digits++) {
        int length = snprintf(out, KC_NUMBER_TEXT_BYTES, "%.*g", digits, value);
        if (strtof(out, NULL) == value && (float)strtod(out, NULL) == value)
            return (size_t)length;
    }
}

/* Returns the digits that it took. */
static int put_exact(double value, int digits, char *out)
{
    for (;; digits++) {
        snprintf(out, KC_NUMBER_TEXT_BYTES, "%.*g", digits, value);
        if (digits == DBL_DECIMAL_DIG || strtod(out, NULL) == value)
            return digits;
    }
}

size_t kc_number_format_double(double value, char *out)
{
    put_exact(value, DBL_DIG, out);
    return strlen(out);
}

kc_number_text kc_number_brief(double value)
{
    kc_number_text brief;
    put_exact(value, 6, brief.text);
    return brief;
}

int kc_number_precision(double value)
{
    char text[KC_NUMBER_TEXT_BYTES];
    return put_exact(value, DBL_DIG, text) == DBL_DIG ? DBL_DIG : DBL_DECIMAL_DIG;
}
