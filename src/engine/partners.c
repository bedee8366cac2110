#include "engine/partners.h"

#include "engine/state.h"

/* A sink for some of the partners, in order, which gives each its score and rank. */
typedef struct {
    kc_nearest *nearest;
    kc_file_sink file;
    kc_names columns;
    kc_edges batch; /* of partners; their r is the score */
    const int32_t *ranks;
    size_t next;
    int32_t next_source;
    kc_bytes values;
} ranker;

static kc_status open_ranked(void *context, const kc_network_header *header,
                             kc_network_resources resources, kc_error *error)
{
    ranker *self = context;
    kc_network_header with_columns = *header;
    with_columns.extras = &self->columns;
    self->next = self->batch.count = 0;
    self->next_source = 0;
    return kc_sink_choose(NULL, &self->file).open(&self->file, &with_columns, resources, error);
}

static kc_status move_to(ranker *self, const kc_edge *edge, kc_error *error)
{
    for (;; self->next++) {
        if (self->next == self->batch.count) {
            self->next = 0;
            KC_CHECK(kc_nearest_next(self->nearest, &self->next_source, &self->batch, &self->ranks,
                                     error));
        }
        if (self->batch.count == 0)
            return kc_fail(error,
                           "a device gave an edge that was not asked for; use another --backend");
        if (kc_edge_same_pair(edge, &self->batch.items[self->next]))
            return KC_OK;
    }
}

static kc_status append_ranked(void *context, const kc_edges *edges, kc_error *error)
{
    ranker *self = context;
    KC_CHECK(kc_bytes_reserve(&self->values, (2 * edges->count + 1) * sizeof(double), error));
    double *values = (double *)self->values.data;
    for (size_t i = 0; i < edges->count; i++) {
        KC_CHECK(move_to(self, &edges->items[i], error));
        values[2 * i] = self->batch.items[self->next].r;
        values[2 * i + 1] = self->ranks[self->next];
    }
    return kc_network_writer_append_extras(self->file.writer, edges, values, error);
}

static kc_status commit_ranked(void *context, kc_network_summary *summary, kc_error *error)
{
    return kc_network_writer_commit(((ranker *)context)->file.writer, summary, error);
}

static kc_status list_pairs(ranker *self, kc_scratch *list, kc_error *error)
{
    while (self->next_source < self->nearest->genes) {
        KC_CHECK(
            kc_nearest_next(self->nearest, &self->next_source, &self->batch, &self->ranks, error));
        KC_CHECK(kc_bytes_reserve(&self->values, (self->batch.count + 1) * sizeof(kc_pair), error));
        kc_pair *pairs = (kc_pair *)self->values.data;
        for (size_t i = 0; i < self->batch.count; i++)
            pairs[i] = (kc_pair){self->batch.items[i].source, self->batch.items[i].target};
        KC_CHECK(kc_scratch_append(list, pairs, self->batch.count * sizeof *pairs, error));
    }
    return KC_OK;
}

static kc_status correlate(kc_engine *engine, kc_task task, ranker *self, kc_outcome *outcome,
                           kc_error *error)
{
    kc_status status;
    kc_output place = {.path = (char *)task.output, .temporary = (char *)task.output};
    kc_scratch list = {.output = &place};
    kc_outcome listed;
    KC_TRY(kc_names_printf(&self->columns, error, KC_SCORE_COLUMN));
    KC_TRY(kc_names_printf(&self->columns, error, KC_RANK_COLUMN));
    KC_TRY(list_pairs(self, &list, error));
    task.nearest = NULL;
    task.title = NULL;
    task.list = &list;
    task.pairs = (kc_pair_set){KC_PAIRS_LIST, .count = list.length / (int64_t)sizeof(kc_pair)};
    task.sink = &(kc_edge_sink){open_ranked, append_ranked, commit_ranked, self};
    KC_TRY(kc_engine_run(engine, &task, &listed, error));
    outcome->file = listed.file;
    outcome->borderline = listed.borderline;
    outcome->peak_memory = KC_MAX(outcome->peak_memory, listed.peak_memory);
cleanup:
    kc_scratch_free(&list);
    return status;
}

static kc_status copy(const kc_engine *engine, const kc_task *task, ranker *self,
                      kc_outcome *outcome, kc_error *error)
{
    kc_network_header header = {task->matrix, task->params, task->selection, .is_selected = true};
    kc_network_resources resources = {engine->threads, engine->order.budget.writer_bytes};
    KC_CHECK(kc_network_writer_open(&self->file.writer, task->output, &header, resources, error));
    while (self->next_source < self->nearest->genes) {
        KC_CHECK(
            kc_nearest_next(self->nearest, &self->next_source, &self->batch, &self->ranks, error));
        KC_CHECK(kc_network_writer_append(self->file.writer, &self->batch, error));
    }
    KC_CHECK(kc_network_writer_commit(self->file.writer, &outcome->file, error));
    outcome->peak_memory = KC_MAX(outcome->peak_memory, kc_machine_memory_use().peak);
    return KC_OK;
}

kc_status kc_partners_write(kc_engine *engine, const kc_task *task, kc_outcome *outcome,
                            kc_error *error)
{
    ranker self = {task->nearest, .file.path = task->output,
                   .batch = kc_edges_empty(task->matrix->samples.count)};
    KC_CHECK(kc_nearest_index(task->nearest, error));
    kc_status status = task->selection.rank_by == KC_TOP_BY_SCORE
                           ? correlate(engine, *task, &self, outcome, error)
                           : copy(engine, task, &self, outcome, error);
    kc_network_writer_close(self.file.writer);
    kc_names_free(&self.columns);
    kc_edges_free(&self.batch);
    kc_bytes_free(&self.values);
    return status;
}
