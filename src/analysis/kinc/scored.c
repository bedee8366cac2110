#include "analysis/kinc/scored.h"

typedef struct {
    const kc_strings *strings;
    const kc_edge *edges;
    const uint8_t **labels; /* of each edge */
} batch;

kc_status kc_kinc_scored_prepare(kc_kinc_scored *scored, const kc_matrix *matrix,
                                 const kc_params *params, int threads, kc_error *error)
{
    *scored = (kc_kinc_scored){.threads = threads};
    KC_CHECK(
        kc_gene_table_create(&scored->table, matrix, params, KC_GENE_TABLE_PLAIN, threads, error));
    return kc_strings_create(&scored->strings, scored->table, threads, error);
}

static void write_codes(const void *context, size_t index, char *codes)
{
    const batch *self = context;
    const kc_edge *edge = &self->edges[index];
    kc_strings_write(self->strings, (kc_pair){edge->source, edge->target}, self->labels[index],
                     codes);
}

kc_status kc_kinc_scored_write(const kc_kinc_scored *scored, const kc_edges *edges,
                               kc_kinc_writer both[2], kc_error *error)
{
    batch self = {scored->strings, edges->items, NULL};
    size_t offset = 0;
    KC_CHECK(KC_ALLOCATE(self.labels, edges->count, error));
    for (size_t i = 0; i < edges->count; i++)
        self.labels[i] = kc_edges_next_labels(edges, &edges->items[i], &offset);
    kc_status status = kc_kinc_writer_add_edges(both, edges->items, edges->count, write_codes,
                                                &self, scored->threads, error);
    free(self.labels);
    return status;
}

void kc_kinc_scored_free(kc_kinc_scored *scored)
{
    kc_strings_free(scored->strings);
    free(scored->table);
    *scored = (kc_kinc_scored){0};
}
