/* Sums run in fixed lanes, so the width of the processor's vectors changes no bit. */
#include "analysis/preserve/statistics.h"

#include "analysis/modules/eigengene.h"
#include "core/random.h"
#include "core/wide.h"

#include <math.h>

enum { LANES = KC_CORRELATION_LANES, MOST_STEPS = 100 };
enum { ROOM = KC_ROUND_UP(KC_PATTERN_MOST_GENES, LANES) };

#define SETTLED 1e-5 /* the eigenvalue's growth in a step, as a share */

typedef float lanes __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int32_t lane_bits __attribute__((vector_size(4 * LANES)));

#define AT(values, index) (*(const lanes *)((values) + (index)))
#define TOTAL(sums)                                                                                \
    ((double)((((sums)[0] + (sums)[1]) + ((sums)[2] + (sums)[3])) +                                \
              (((sums)[4] + (sums)[5]) + ((sums)[6] + (sums)[7]))))

/* Each gene's r with the first principal component, by the power method. Returns its eigenvalue. */
KC_ALSO_WIDE static double find_memberships(const kc_correlations *correlations, int32_t genes,
                                            double *memberships)
{
    float axis[ROOM] = {0};
    double eigenvalue = 0, length = 0;
    kc_random random = {0};
    for (int32_t g = 0; g < genes; g++) {
        memberships[g] = kc_random_unit(&random) - 0.25;
        length += memberships[g] * memberships[g];
    }
    for (int step = 0; step < MOST_STEPS; step++) {
        double before = eigenvalue, scale = 1 / sqrt(length);
        for (int32_t g = 0; g < genes; g++)
            axis[g] = (float)(memberships[g] * scale);
        length = 0;
        for (int32_t g = 0; g < genes; g++) {
            const float *row = kc_correlations_row(correlations, g);
            lanes even = {0}, odd = {0};
            int32_t i = 0;
            for (; i + LANES < genes; i += 2 * LANES) {
                even += AT(row, i) * AT(axis, i);
                odd += AT(row, i + LANES) * AT(axis, i + LANES);
            }
            if (i < genes)
                even += AT(row, i) * AT(axis, i);
            even += odd;
            memberships[g] = axis[g] + TOTAL(even);
            length += memberships[g] * memberships[g];
        }
        eigenvalue = sqrt(length);
        if (step > 2 && eigenvalue - before <= SETTLED * eigenvalue)
            break;
    }
    for (int32_t g = 0; g < genes; g++)
        memberships[g] /= sqrt(eigenvalue);
    return eigenvalue;
}

typedef struct {
    double sum, squares, products, aligned; /* the last has the signs of the pattern's */
} pair_sums;

/* Over both halves of the matrix. A gene's connectivity is the sum of its r to the sixth. */
KC_ALSO_WIDE static pair_sums sum_pairs(const kc_correlations *pattern,
                                        const kc_correlations *other, double *connectivities)
{
    float inside[ROOM] = {0};
    pair_sums all = {0};
    for (int32_t g = 0; g < pattern->genes; g++)
        inside[g] = 1;
    for (int32_t g = 0; g < pattern->genes; g++) {
        const float *own = kc_correlations_row(pattern, g), *row = kc_correlations_row(other, g);
        lanes sum = {0}, squares = {0}, products = {0}, aligned = {0}, sixths = {0};
        for (int32_t i = 0; i < pattern->genes; i += LANES) {
            lanes r = AT(row, i) * AT(inside, i), square = r * r;
            sum += r;
            squares += square;
            sixths += square * square * square;
            products += r * AT(own, i);
            aligned += (lanes)((lane_bits)r ^ ((lane_bits)AT(own, i) & INT32_MIN));
        }
        all.sum += TOTAL(sum);
        all.squares += TOTAL(squares);
        all.products += TOTAL(products);
        all.aligned += TOTAL(aligned);
        connectivities[g] = TOTAL(sixths);
    }
    return all;
}

kc_status kc_module_pattern_finish(kc_module_pattern *pattern, kc_error *error)
{
    const kc_correlations *own = &pattern->correlations;
    KC_CHECK(KC_ALLOCATE(pattern->memberships, own->genes, error));
    KC_CHECK(KC_ALLOCATE(pattern->connectivities, own->genes, error));
    find_memberships(own, own->genes, pattern->memberships);
    pair_sums sums = sum_pairs(own, own, pattern->connectivities);
    pattern->sum = sums.sum;
    pattern->squares = sums.squares;
    return KC_OK;
}

void kc_module_pattern_compare(const kc_module_pattern *pattern, const kc_correlations *other,
                               double statistics[KC_PRESERVED_STATISTICS])
{
    int32_t genes = pattern->correlations.genes, both;
    double memberships[ROOM], connectivities[ROOM], aligned = 0, adjacency = 0;
    double pairs = (double)genes * (genes - 1);
    statistics[KC_PRESERVED_VARIANCE] = find_memberships(other, genes, memberships) / genes;
    pair_sums sums = sum_pairs(&pattern->correlations, other, connectivities);
    for (int32_t g = 0; g < genes; g++) {
        aligned += pattern->memberships[g] < 0 ? -memberships[g] : memberships[g];
        adjacency += connectivities[g];
    }
    statistics[KC_PRESERVED_MEMBERSHIP] = fabs(aligned) / genes;
    statistics[KC_PRESERVED_CORRELATION] = sums.aligned / pairs;
    statistics[KC_PRESERVED_ADJACENCY] = adjacency / pairs;
    statistics[KC_PRESERVED_CONNECTIVITIES] =
        kc_eigengene_correlate(pattern->connectivities, connectivities, genes, &both);
    statistics[KC_PRESERVED_MEMBERSHIPS] =
        fabs(kc_eigengene_correlate(pattern->memberships, memberships, genes, &both));
    /* Under this, a variance is only the rounding of floats. */
    double least = 1e-6 * pairs, own = pattern->squares - pattern->sum * pattern->sum / pairs;
    double others = sums.squares - sums.sum * sums.sum / pairs;
    statistics[KC_PRESERVED_CORRELATIONS] =
        own > least && others > least
            ? (sums.products - pattern->sum * sums.sum / pairs) / sqrt(own * others)
            : NAN;
}

void kc_module_pattern_free(kc_module_pattern *pattern)
{
    free(pattern->correlations.values);
    free(pattern->memberships);
    free(pattern->connectivities);
    *pattern = (kc_module_pattern){0};
}
