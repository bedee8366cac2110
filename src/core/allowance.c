#include "core/allowance.h"

#include "core/memory.h"
#include "core/units.h"

#include <malloc.h>

enum { MIB = 1 << 20, SLACK_BYTES = 4 * MIB, LEAST_SHARE = MIB, SHARES = 6 };

static kc_memory_limit bound;

void kc_allowance_set(kc_memory_limit limit)
{
    bound = limit;
}

static size_t taken_bytes(void)
{
    kc_memory_use use = kc_machine_memory_use();
    return use.own + use.shared + SLACK_BYTES;
}

/* Only where `wanted` is in doubt is it worth having the allocator give back what it keeps. */
static size_t spare_bytes(size_t wanted)
{
    if (bound.bytes == 0)
        return SIZE_MAX;
    size_t taken = taken_bytes();
    if (taken + wanted > bound.bytes / 2) {
        malloc_trim(0);
        taken = taken_bytes();
    }
    return bound.bytes - KC_MIN(taken, bound.bytes);
}

size_t kc_allowance_share(size_t wanted)
{
    size_t share = spare_bytes(wanted) / SHARES;
    return KC_MIN(wanted, KC_MAX(share, LEAST_SHARE));
}

kc_status kc_allowance_require(size_t bytes, kc_error *error)
{
    if (bytes <= spare_bytes(bytes))
        return KC_OK;
    size_t least = taken_bytes() + bytes;
    return kc_fail(
        error, "not enough memory: %s allows %s, and this step needs at least --max-memory %zuM",
        bound.source, kc_units_bytes((double)bound.bytes).text, (least + least / 2) / MIB + 1);
}

kc_status kc_allowance_fit_threads(int *threads, size_t bytes, kc_error *error)
{
    size_t fitting = spare_bytes((size_t)*threads * bytes) / 2 / bytes;
    *threads = (int)KC_MAX(1, KC_MIN((size_t)*threads, fitting));
    return fitting > 0 ? KC_OK : kc_allowance_require(bytes, error);
}
