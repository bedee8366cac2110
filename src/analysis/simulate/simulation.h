/* An expression matrix with planted modules. kincc-simulate(1) gives the model. */
#ifndef KC_ANALYSIS_SIMULATE_SIMULATION_H
#define KC_ANALYSIS_SIMULATE_SIMULATION_H

#include "core/error.h"

#include <stdbool.h>
#include <stdint.h>

enum { KC_SIMULATION_NONE = -1 };

typedef struct {
    int32_t genes, samples, conditions;
    int32_t modules, module_size;
    int32_t specific; /* how many of the modules act in one condition only */
    double correlation, shift;
    double missing, outliers; /* shares of the cells */
    int64_t seed;
    int32_t cohort; /* from 1; each has other samples of the same genes */
    int32_t traits; /* how many of the modules a number follows */
    bool counts;
} kc_simulation_params;

/* A zeroed one may be freed. */
typedef struct {
    kc_simulation_params params;
    int32_t *module_of; /* by gene; KC_SIMULATION_NONE for noise */
    double *activity;   /* by module, then by sample */
} kc_simulation;

typedef enum { KC_CELL_PLAIN, KC_CELL_MISSING, KC_CELL_HIGH, KC_CELL_LOW } kc_cell_kind;

/* The modules must fit among the genes. Free the simulation, also after a failure. */
kc_status kc_simulation_plant(kc_simulation *simulation, const kc_simulation_params *params,
                              kc_error *error) KC_MUST_USE;
void kc_simulation_free(kc_simulation *simulation);

int32_t kc_simulation_sample_condition(const kc_simulation *simulation, int32_t sample);

/* KC_SIMULATION_NONE if the module acts in every condition. */
int32_t kc_simulation_module_condition(const kc_simulation *simulation, int32_t module);

/* 0 or 1: a label that has no effect on expression. */
int kc_simulation_batch(const kc_simulation *simulation, int32_t sample);

/* A number that goes with a module's activity. */
double kc_simulation_trait(const kc_simulation *simulation, int32_t module, int32_t sample);

/* Whether the gene falls as its module's activity rises. */
bool kc_simulation_is_repressed(const kc_simulation *simulation, int32_t gene);

kc_cell_kind kc_simulation_cell(const kc_simulation *simulation, int32_t gene, int32_t sample);

/* One value a sample, NaN where missing. Rows may be made in any order, from any thread. */
void kc_simulation_row(const kc_simulation *simulation, int32_t gene, double *values);

#endif
