#include "analysis/threshold/power.h"

#include "analysis/edge_pass/derive.h"
#include "core/stats/elementary.h"
#include "core/stats/tails.h"
#include "io/text/number.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>

double kc_power_critical_z(int32_t n, double alpha)
{
    return kc_stats_atanh(kc_tail_critical_correlation(kc_stats_log(alpha), n));
}

static double normal_below(double z)
{
    return kc_stats_exp(kc_tail_normal(-z));
}

double kc_power_of(double r, int32_t n, double critical_z, bool as_kinc)
{
    if (n < 4)
        return NAN;
    double z = kc_stats_atanh(fabs(r)) + fabs(r) / (2 * (n - 1)), scale = sqrt(n - 3);
    double near = (z - critical_z) * scale, far_tail = normal_below(-(z + critical_z) * scale);
    return as_kinc ? normal_below(near + far_tail) : KC_MIN(1, normal_below(near) + far_tail);
}

typedef struct {
    const kc_power_options *options;
    _Atomic double *critical_z; /* by size; 0 until it is needed */
    atomic_llong untested;
} filter;

static kc_status judge(void *context, kc_pass_batch *batch, kc_error *error)
{
    filter *self = context;
    const kc_power_options *options = self->options;
    for (size_t i = 0; i < batch->edges.count; i++) {
        const kc_edge *edge = &batch->edges.items[i];
        if (self->critical_z[edge->size] == 0)
            self->critical_z[edge->size] = kc_power_critical_z(edge->size, options->alpha);
        double power =
            kc_power_of(edge->r, edge->size, self->critical_z[edge->size], options->as_kinc);
        batch->values[i] = power;
        batch->keep[i] = power >= options->power || options->power == 0;
        if (isnan(power))
            self->untested++;
    }
    (void)error;
    return KC_OK;
}

kc_status kc_power_filter(kc_pass_input *input, const char *output, const kc_power_options *options,
                          kc_power_outcome *outcome, kc_error *error)
{
    kc_status status;
    kc_names columns = {0};
    filter self = {.options = options};
    char history[160];
    snprintf(history, sizeof history, "corrpower --alpha %s --power %s%s",
             kc_number_brief(options->alpha).text, kc_number_brief(options->power).text,
             options->as_kinc ? ", by KINC's formula" : "");
    KC_TRY(KC_ALLOCATE(self.critical_z, input->info->samples.count + 1, error));
    KC_TRY(kc_names_add(&columns, KC_POWER_COLUMN, sizeof KC_POWER_COLUMN - 1, error));
    kc_pass_plan plan = {.history = history, .columns = &columns, .pass = {&self, judge}};
    KC_TRY(kc_pass_derive(input, output, &plan, &outcome->file, error));
    outcome->untested = self.untested;
cleanup:
    kc_names_free(&columns);
    free((void *)self.critical_z);
    return status;
}
