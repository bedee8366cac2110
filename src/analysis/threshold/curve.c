#include "analysis/threshold/curve.h"

#include "analysis/edge_pass/derive.h"
#include "core/model/exact.h"
#include "io/text/number.h"
#include "io/text/table.h"

typedef struct {
    const kc_gene_table *table;
    double threshold;
} cut;

static kc_status keep_strong(void *context, kc_pass_batch *batch, kc_error *error)
{
    const cut *self = context;
    for (size_t i = 0; i < batch->edges.count; i++)
        batch->keep[i] = kc_exact_within(self->table, &batch->edges.items[i], batch->labels[i],
                                         self->threshold, 1);
    (void)error;
    return KC_OK;
}

kc_status kc_curve_cut(kc_pass_input *input, const char *output, double threshold,
                       const char *command, kc_threshold_sweep_range range, int32_t reduction,
                       kc_network_summary *summary, kc_error *error)
{
    KC_CHECK(kc_pass_load_table(input, error));
    char *history = kc_memory_printf(
        error, "%s --tstart %s --tstep %s --tstop %s --reduction %s: |r| >= %s", command,
        kc_number_brief(range.start).text, kc_number_brief(range.step).text,
        kc_number_brief(KC_MAX(range.stop, input->info->params.mincorr)).text,
        kc_reduction_names[reduction], kc_number_brief(threshold).text);
    if (!history)
        return KC_FAILED;
    cut self = {input->table, threshold};
    kc_params params = input->info->params;
    params.mincorr = threshold;
    kc_pass_plan plan = {.history = history, .params = &params, .pass = {&self, keep_strong}};
    kc_status status = kc_pass_derive(input, output, &plan, summary, error);
    free(history);
    return status;
}

void kc_curve_print_rmt(const kc_curve *curve, FILE *stream)
{
    kc_table table = {.stream = stream};
    kc_table_put(&table, "threshold\tgenes\tpairs\tlargest_component\teigenvalues\tchi_square\n");
    for (const kc_curve_step *step = curve->steps; step < curve->steps + curve->count; step++)
        KC_TABLE_ROW(&table, KC_CELL_PRINTF("%.12g", step->threshold), KC_CELL_COUNT(step->genes),
                     KC_CELL_COUNT(step->pairs), KC_CELL_COUNT(step->largest),
                     KC_CELL_COUNT(step->distinct), KC_CELL_PRINTF("%.8g", step->score));
}

void kc_curve_print_powerlaw(const kc_curve *curve, FILE *stream)
{
    kc_table table = {.stream = stream};
    kc_table_put(&table, "threshold\tgenes\tpairs\tslope\tfit\n");
    for (const kc_curve_step *step = curve->steps; step < curve->steps + curve->count; step++)
        KC_TABLE_ROW(&table, KC_CELL_PRINTF("%.12g", step->threshold), KC_CELL_COUNT(step->genes),
                     KC_CELL_COUNT(step->pairs), KC_CELL_PRINTF("%.8g", step->slope),
                     KC_CELL_PRINTF("%.8g", step->score));
}
