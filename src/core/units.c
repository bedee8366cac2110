#include "core/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

kc_quantity kc_units_count(int64_t count)
{
    kc_quantity shown = {""};
    char digits[24], *next = shown.text;
    int length = snprintf(digits, sizeof digits, "%" PRId64, count);
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *next++ = ',';
        *next++ = digits[i];
    }
    return shown;
}

kc_quantity kc_units_bytes(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    kc_quantity shown;
    int unit = 0;
    for (; bytes >= 1000 && unit < 5; unit++)
        bytes /= 1024;
    snprintf(shown.text, sizeof shown.text, "%.*f %s", unit > 0 && bytes < 100, bytes, units[unit]);
    return shown;
}

kc_quantity kc_units_seconds(double seconds)
{
    kc_quantity shown;
    long long whole = llround(fmin(seconds, 1e15));
    if (whole < 60)
        snprintf(shown.text, sizeof shown.text, "%.*f s", seconds < 10 ? 2 : 0, seconds);
    else if (whole < 3600)
        snprintf(shown.text, sizeof shown.text, "%lld min %lld s", whole / 60, whole % 60);
    else
        snprintf(shown.text, sizeof shown.text, "%lld h %lld min", whole / 3600, whole / 60 % 60);
    return shown;
}
