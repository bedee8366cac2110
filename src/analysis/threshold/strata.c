#include "analysis/threshold/strata.h"

#include "core/memory.h"

#include <math.h>

typedef struct {
    double q;
    int32_t cell;
} ranked_cell;

static int compare_cells(const void *a, const void *b)
{
    const ranked_cell *x = a, *y = b;
    return x->q != y->q ? (x->q > y->q) - (x->q < y->q) : x->cell - y->cell;
}

/* The edges expected by chance at or above each bin, over the real ones; then the least such share
 * of any cut that keeps the bin. Returns whether the stratum has any edge. */
static bool compare_stratum(const kc_strata *real, const kc_strata *shuffled, int32_t first,
                            kc_strata_reading reading, double *q)
{
    double found = 0, by_chance = 0, least = INFINITY;
    double scale = (double)real->pairs / (double)shuffled->pairs;
    for (int32_t cell = first + KC_STRATA_BINS - 1; cell >= first; cell--) {
        found += (double)real->counts[cell];
        by_chance += (double)shuffled->counts[cell];
        double read = KC_MAX(by_chance - reading.deviations * sqrt(by_chance), 0) + reading.unseen;
        q[cell] = real->counts[cell] && cell >= first + reading.first_bin ? read * scale / found
                                                                          : INFINITY;
    }
    for (int32_t cell = first; cell < first + KC_STRATA_BINS; cell++)
        q[cell] = least = KC_MIN(least, q[cell]);
    return found + by_chance > 0;
}

kc_status kc_strata_q_values(const kc_strata *real, const kc_strata *shuffled,
                             kc_strata_reading reading, double *q, kc_error *error)
{
    ranked_cell *ranked;
    size_t count = 0;
    double strata = 0, found = 0, least = 1;
    KC_CHECK(KC_ALLOCATE(ranked, KC_STRATA_CELLS, error));
    for (int32_t first = 0; first < KC_STRATA_CELLS; first += KC_STRATA_BINS)
        strata += compare_stratum(real, shuffled, first, reading, q);
    for (int32_t cell = 0; cell < KC_STRATA_CELLS; cell++)
        if (real->counts[cell]) {
            ranked[count++] = (ranked_cell){q[cell], cell};
            found += (double)real->counts[cell];
        }
    qsort(ranked, count, sizeof *ranked, compare_cells);
    /* At level q each further stratum lets about q false edges in, even if it has no true one. With
     * one edge found this is Bonferroni's factor, and with many it vanishes. */
    while (count-- > 0) {
        least = KC_MIN(least, ranked[count].q * (found + strata - 1) / found);
        q[ranked[count].cell] = least;
        found -= (double)real->counts[ranked[count].cell];
    }
    free(ranked);
    return KC_OK;
}
