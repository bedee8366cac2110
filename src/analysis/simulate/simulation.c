#include "analysis/simulate/simulation.h"

#include "core/memory.h"
#include "core/stats/elementary.h"
#include "core/stats/normal.h"

#include <math.h>

static const double LOWEST_BASELINE = 4, BASELINE_RANGE = 8;
static const double LOWEST_SCALE = 0.5, SCALE_RANGE = 1;
static const double REPRESSED_SHARE = 0.25;
static const double OUTLIER_DISTANCE = 12; /* in standard deviations */

static const double DEPTH_SPREAD = 0.5; /* in log2 */
static const double MOST_COUNT = 1e9;

typedef enum {
    PLACEMENT,
    ACTIVITY,
    BATCH,
    SIGN,
    EXPRESSION,
    DAMAGE,
    NOISE,
    TRAIT,
    DEPTH,
    READS
} stream_kind;

/* Each purpose has its own stream, so that asking for gaps, say, changes no other cell. */
static kc_random stream(const kc_simulation *simulation, stream_kind kind, int64_t index)
{
    kc_random seed = {(uint64_t)simulation->params.seed};
    if (kind != PLACEMENT && kind != SIGN && kind != EXPRESSION && simulation->params.cohort > 1)
        seed.state = kc_random_next(&seed) + (uint64_t)simulation->params.cohort;
    kc_random purpose = {kc_random_next(&seed) ^ ((uint64_t)kind << 56) ^ (uint64_t)index};
    return (kc_random){kc_random_next(&purpose)};
}

static double draw(const kc_simulation *simulation, stream_kind kind, int64_t index)
{
    kc_random random = stream(simulation, kind, index);
    return kc_random_unit(&random);
}

static double draw_normal(const kc_simulation *simulation, stream_kind kind, int64_t index)
{
    kc_random random = stream(simulation, kind, index);
    double value;
    kc_normal_fill(&random, &value, 1);
    return value;
}

/* Deals the modules' places to the genes, shuffling as it goes (Fisher and Yates). */
static void place_modules(kc_simulation *simulation)
{
    const kc_simulation_params *params = &simulation->params;
    kc_random random = stream(simulation, PLACEMENT, 0);
    int64_t planted = (int64_t)params->modules * params->module_size;
    for (int32_t gene = 0; gene < params->genes; gene++) {
        int64_t other = kc_random_below(&random, gene + 1);
        simulation->module_of[gene] = simulation->module_of[other];
        simulation->module_of[other] =
            gene < planted ? gene / params->module_size : KC_SIMULATION_NONE;
    }
}

kc_status kc_simulation_plant(kc_simulation *simulation, const kc_simulation_params *params,
                              kc_error *error)
{
    *simulation = (kc_simulation){.params = *params};
    KC_CHECK(KC_ALLOCATE(simulation->module_of, params->genes, error));
    KC_CHECK(KC_ALLOCATE(simulation->activity, (int64_t)params->modules * params->samples, error));
    place_modules(simulation);
    for (int64_t module = 0; module < params->modules; module++) {
        kc_random random = stream(simulation, ACTIVITY, module);
        kc_normal_fill(&random, simulation->activity + module * params->samples, params->samples);
    }
    return KC_OK;
}

void kc_simulation_free(kc_simulation *simulation)
{
    free(simulation->module_of);
    free(simulation->activity);
    *simulation = (kc_simulation){0};
}

int32_t kc_simulation_sample_condition(const kc_simulation *simulation, int32_t sample)
{
    return sample % simulation->params.conditions;
}

int32_t kc_simulation_module_condition(const kc_simulation *simulation, int32_t module)
{
    const kc_simulation_params *params = &simulation->params;
    int32_t general = params->modules - params->specific;
    return module < general ? KC_SIMULATION_NONE : (module - general) % params->conditions;
}

int kc_simulation_batch(const kc_simulation *simulation, int32_t sample)
{
    return draw(simulation, BATCH, sample) < 0.5;
}

double kc_simulation_trait(const kc_simulation *simulation, int32_t module, int32_t sample)
{
    int64_t index = (int64_t)module * simulation->params.samples + sample;
    return (simulation->activity[index] + draw_normal(simulation, TRAIT, index)) / sqrt(2);
}

bool kc_simulation_is_repressed(const kc_simulation *simulation, int32_t gene)
{
    return draw(simulation, SIGN, gene) < REPRESSED_SHARE;
}

kc_cell_kind kc_simulation_cell(const kc_simulation *simulation, int32_t gene, int32_t sample)
{
    const kc_simulation_params *params = &simulation->params;
    if (params->missing == 0 && params->outliers == 0)
        return KC_CELL_PLAIN;
    double chance = draw(simulation, DAMAGE, (int64_t)gene * params->samples + sample);
    if (chance < params->missing)
        return KC_CELL_MISSING;
    if (chance < 1 - params->outliers)
        return KC_CELL_PLAIN;
    return chance < 1 - params->outliers / 2 ? KC_CELL_LOW : KC_CELL_HIGH;
}

/* Mixes a module's activity into standard noise, in the samples where the module acts. */
static void add_module(const kc_simulation *simulation, int32_t gene, double *values)
{
    const kc_simulation_params *params = &simulation->params;
    int32_t module = simulation->module_of[gene];
    int32_t condition = kc_simulation_module_condition(simulation, module);
    bool general = condition == KC_SIMULATION_NONE;
    const double *activity = simulation->activity + (int64_t)module * params->samples;
    double shared = sqrt(params->correlation), own = sqrt(1 - params->correlation);
    double sign = kc_simulation_is_repressed(simulation, gene) ? -1 : 1;
    double shift = general ? 0 : params->shift;
    for (int32_t sample = 0; sample < params->samples; sample++)
        if (general || kc_simulation_sample_condition(simulation, sample) == condition)
            values[sample] = sign * (shared * activity[sample] + shift) + own * values[sample];
}

/* With Poisson's variance, which at these means is all but normal. */
static double count_reads(const kc_simulation *simulation, int32_t gene, int32_t sample,
                          double value)
{
    double depth = DEPTH_SPREAD * draw_normal(simulation, DEPTH, sample);
    double mean = fmin(kc_stats_exp((value + depth) * KC_STATS_LN_2), MOST_COUNT);
    double noise =
        draw_normal(simulation, READS, (int64_t)gene * simulation->params.samples + sample);
    return fmax(0, floor(mean + sqrt(mean) * noise + 0.5));
}

void kc_simulation_row(const kc_simulation *simulation, int32_t gene, double *values)
{
    static const double damage[] = {
        [KC_CELL_PLAIN] = 0, [KC_CELL_MISSING] = NAN, [KC_CELL_HIGH] = 1, [KC_CELL_LOW] = -1};
    kc_random random = stream(simulation, EXPRESSION, gene);
    double baseline = LOWEST_BASELINE + BASELINE_RANGE * kc_random_unit(&random);
    double scale = LOWEST_SCALE + SCALE_RANGE * kc_random_unit(&random);
    if (simulation->params.cohort > 1)
        random = stream(simulation, NOISE, gene);
    kc_normal_fill(&random, values, simulation->params.samples);
    if (simulation->module_of[gene] != KC_SIMULATION_NONE)
        add_module(simulation, gene, values);
    for (int32_t sample = 0; sample < simulation->params.samples; sample++) {
        double moved = OUTLIER_DISTANCE * damage[kc_simulation_cell(simulation, gene, sample)];
        values[sample] = baseline + scale * (values[sample] + moved);
        if (simulation->params.counts && !isnan(values[sample]))
            values[sample] = count_reads(simulation, gene, sample, values[sample]);
    }
}
