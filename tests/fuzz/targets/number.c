/* One cell: both paths of the parser against the C library, and the printer against both. */
#include "../fuzz.h"

#include "io/text/number.h"

#include <math.h>

static bool same(float a, float b)
{
    return a == b && signbit(a) == signbit(b);
}

KC_FUZZ_TARGET(number)
{
    char text[1024] = "", printed[KC_NUMBER_TEXT_BYTES + 1] = "", *end;
    float value, fast;
    if (size + 16 > sizeof text || memchr(data, '\t', size))
        return;
    memcpy(text, data, size);
    kc_span cell = {text, size};
    kc_number_parse(cell, (kc_number_style){size % 2, true}, &value);
    kc_number_kind kind = kc_number_parse(cell, (kc_number_style){0}, &value);
    const char *at = text;
    if (kc_number_parse_run(&at, text + size, '\t', '.', &fast, 1))
        assert(kind == KC_NUMBER_MISSING ? isnan(fast)
                                         : kind == KC_NUMBER_FINITE && same(fast, value));
    if (kind != KC_NUMBER_FINITE)
        return;
    float expected = strtof(text, &end);
    assert(strpbrk(text, "−\u00a0'") || (end == text + size && same(value, expected)));
    kc_number_format(value, printed);
    assert(same(value, strtof(printed, NULL)) && same(value, (float)strtod(printed, NULL)));
}
