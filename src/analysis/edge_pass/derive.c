#include "analysis/edge_pass/derive.h"

#include "core/allowance.h"
#include "core/output.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { WRITER_SPARE_MEMORY = 64 << 20, WRITER_THREAD_MEMORY = 2 << 20 };

/* A batch's extra columns, as the writer takes them. */
typedef struct {
    double *rows, *column;
    size_t row_capacity, column_capacity;
} kept_values;

typedef struct {
    const kc_pass_plan *plan;
    kc_names history, extras;
    int32_t *inherited, inherited_count, new_count; /* the inherited columns come first */
    kept_values *kept;
    kc_network_writer *writer;
} derivation;

static kc_status extend_history(derivation *self, const kc_network_info *info, kc_error *error)
{
    KC_CHECK(kc_names_copy(&self->history, &info->history, error));
    return kc_names_printf(&self->history, error, "%s (from %s)", self->plan->history,
                           info->digest);
}

static kc_status name_columns(derivation *self, const kc_network_info *info, kc_error *error)
{
    const kc_pass_plan *plan = self->plan;
    self->new_count = plan->columns ? plan->columns->count : 0;
    KC_CHECK(KC_ALLOCATE(self->inherited, info->extras.count + 1, error));
    for (int32_t column = 0; column < info->extras.count; column++) {
        const char *name = kc_names_get(&info->extras, column);
        bool is_replaced = plan->discards && plan->discards[column];
        for (int32_t i = 0; plan->columns && i < self->new_count; i++)
            is_replaced |= strcmp(name, kc_names_get(plan->columns, i)) == 0;
        if (is_replaced)
            continue;
        self->inherited[self->inherited_count++] = column;
        KC_CHECK(kc_names_add(&self->extras, name, strlen(name), error));
    }
    for (int32_t i = 0; plan->columns && i < self->new_count; i++) {
        const char *name = kc_names_get(plan->columns, i);
        KC_CHECK(kc_names_add(&self->extras, name, strlen(name), error));
    }
    return KC_OK;
}

/* Processors differ in the sign of the NaNs that they make. */
static double with_one_nan(double value)
{
    return isnan(value) ? NAN : value;
}

static kc_status gather_rows(const derivation *self, const kc_pass_batch *batch, kept_values *kept,
                             kc_error *error)
{
    size_t count = batch->edges.count, width = (size_t)self->extras.count;
    size_t new_count = (size_t)self->new_count, rows = 0;
    for (size_t i = 0; i < count; i++)
        rows += batch->keep[i];
    KC_CHECK(kc_memory_reserve(&kept->rows, &kept->row_capacity, rows * width + 1, sizeof(double),
                               error));
    KC_CHECK(
        kc_memory_reserve(&kept->column, &kept->column_capacity, count + 1, sizeof(double), error));
    for (int32_t c = 0; c < self->inherited_count && rows > 0; c++) {
        KC_CHECK(kc_network_reader_extra(batch->reader, self->inherited[c], batch->first_row,
                                         batch->first_row + (int64_t)count, kept->column, error));
        for (size_t i = 0, row = 0; i < count; i++)
            if (batch->keep[i])
                kept->rows[row++ * width + (size_t)c] = kept->column[i];
    }
    for (size_t i = 0, row = 0; i < count; row += batch->keep[i++])
        for (size_t c = 0; batch->keep[i] && c < new_count; c++)
            kept->rows[(row + 1) * width - new_count + c] =
                with_one_nan(batch->values[i * new_count + c]);
    return KC_OK;
}

static kc_status decide(void *context, kc_pass_batch *batch, kc_error *error)
{
    const derivation *self = context;
    const kc_edge_pass *pass = &self->plan->pass;
    KC_CHECK(pass->visit(pass->context, batch, error));
    KC_CHECK(gather_rows(self, batch, &self->kept[batch->thread], error));
    kc_pass_drop_unkept(batch, pass);
    return KC_OK;
}

static kc_status write_kept(void *context, kc_pass_batch *batch, kc_error *error)
{
    const derivation *self = context;
    return kc_network_writer_append_extras(self->writer, &batch->edges,
                                           self->kept[batch->thread].rows, error);
}

kc_status kc_pass_open_writer(kc_network_writer **writer, kc_pass_input *input, const char *output,
                              const kc_params *params, const kc_names *history,
                              const kc_names *extras, kc_error *error)
{
    KC_CHECK(kc_pass_load_matrix(input, error));
    const kc_network_info *info = input->info;
    kc_network_header header = {.matrix = &input->matrix,
                                .params = params ? *params : info->params,
                                .selection = info->selection,
                                .is_selected = true,
                                .origin = info->origin,
                                .spec_version = info->spec_version,
                                .history = history,
                                .extras = extras};
    size_t memory = kc_network_writer_least_memory(&header);
    KC_CHECK(kc_allowance_require(memory, error));
    memory +=
        kc_allowance_share(WRITER_SPARE_MEMORY + (size_t)input->threads * WRITER_THREAD_MEMORY);
    return kc_network_writer_open(writer, output, &header,
                                  (kc_network_resources){input->threads, memory}, error);
}

kc_status kc_pass_derive(kc_pass_input *input, const char *output, const kc_pass_plan *plan,
                         kc_network_summary *summary, kc_error *error)
{
    kc_status status;
    derivation self = {.plan = plan};
    KC_TRY(kc_output_check_not_input(output, input->path, error));
    KC_TRY(extend_history(&self, input->info, error));
    KC_TRY(name_columns(&self, input->info, error));
    KC_TRY(KC_ALLOCATE(self.kept, input->threads, error));
    KC_TRY(kc_pass_open_writer(&self.writer, input, output, plan->params, &self.history,
                               &self.extras, error));
    kc_edge_pass pass = {.context = &self,
                         .visit = decide,
                         .in_order = write_kept,
                         .reads = plan->pass.reads,
                         .read_count = plan->pass.read_count,
                         .value_count = self.new_count};
    KC_TRY(kc_pass_scan(input, &pass, error));
    KC_TRY(kc_network_writer_commit(self.writer, summary, error));
cleanup:
    kc_network_writer_close(self.writer);
    for (int thread = 0; self.kept && thread < input->threads; thread++) {
        free(self.kept[thread].rows);
        free(self.kept[thread].column);
    }
    free(self.kept);
    free(self.inherited);
    kc_names_free(&self.history);
    kc_names_free(&self.extras);
    return status;
}
