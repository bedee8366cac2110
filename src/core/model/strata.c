#include "core/model/strata.h"

#include "core/memory.h"

#include <math.h>

kc_status kc_strata_create(kc_strata **strata, int32_t minsamp, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(*strata, 1, error));
    int32_t *starts = (*strata)->band_starts;
    starts[0] = KC_MIN(KC_MAX(minsamp, 1), KC_MAX_SAMPLES);
    for (int band = 0; band < KC_STRATA_BANDS; band++) {
        starts[band + 1] = KC_MIN(starts[band] + KC_MAX(starts[band] / 4, 1), KC_MAX_SAMPLES + 1);
        for (int32_t size = starts[band]; size < starts[band + 1]; size++)
            (*strata)->band_of_size[size] = (uint8_t)band;
    }
    return KC_OK;
}

int32_t kc_strata_cell(const kc_strata *strata, const kc_edge *edge)
{
    int32_t stratum = 2 * strata->band_of_size[edge->size] + (edge->clusters > 1);
    int32_t bin = (int32_t)((double)fabsf(edge->r) * KC_STRATA_BINS);
    return stratum * KC_STRATA_BINS + KC_MIN(bin, KC_STRATA_BINS - 1);
}

int64_t kc_strata_sum(const kc_strata *strata, int32_t first, int32_t count)
{
    int64_t sum = 0;
    for (int32_t cell = first; cell < first + count; cell++)
        sum += strata->counts[cell];
    return sum;
}
