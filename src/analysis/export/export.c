#include "analysis/export/export.h"

#include "analysis/export/columns.h"
#include "analysis/export/nodes.h"
#include "core/parallel.h"
#include "io/text/blocks.h"

#include <math.h>
#include <string.h>

enum { MAX_THREADS = 64 };

typedef struct {
    const kc_export_style *style;
    kc_export_view view;
    const kc_export_request *request;
    kc_export_columns columns;
    kc_names symbols; /* escaped; empty if the lines have none */
    size_t line_room; /* enough for any edge or node */
    bool counts_while_writing;
    _Atomic int64_t exported;
    kc_bytes texts[MAX_THREADS];
} exporter;

static void count_edges(kc_export_counts *counts, const kc_edges *edges)
{
    for (size_t i = 0; i < edges->count;) {
        int32_t source = edges->items[i].source;
        int64_t degree = 0, pairs = 0;
        for (; i < edges->count && edges->items[i].source == source; i++, degree++) {
            const kc_edge *edge = &edges->items[i];
            counts->degrees[edge->target]++;
            if (degree == 0 || !kc_edge_same_pair(edge, edge - 1)) {
                counts->neighbours[edge->target]++;
                pairs++;
            }
        }
        counts->degrees[source] += degree;
        counts->neighbours[source] += pairs;
        counts->pairs += pairs;
    }
}

static kc_status count_batch(void *context, kc_pass_batch *batch, kc_error *error)
{
    (void)error;
    count_edges(&((exporter *)context)->view.counts, &batch->edges);
    return KC_OK;
}

/* Leaves each pair's strongest edge, the first of equals. The labels no longer fit. */
static void keep_strongest(kc_edges *edges)
{
    size_t kept = 0;
    for (size_t i = 0; i < edges->count; i++) {
        kc_edge edge = edges->items[i];
        if (kept == 0 || !kc_edge_same_pair(&edge, &edges->items[kept - 1]))
            edges->items[kept++] = edge;
        else if (fabsf(edge.r) > fabsf(edges->items[kept - 1].r))
            edges->items[kept - 1] = edge;
    }
    edges->count = kept;
}

/* Where a line may go, or NULL with the error filled. Close it with end_line. */
static inline char *start_line(const exporter *self, kc_bytes *text, kc_error *error)
{
    if (text->capacity - text->length < self->line_room &&
        kc_bytes_reserve(text, self->line_room, error) != KC_OK)
        return NULL;
    return (char *)text->data + text->length;
}

static inline void end_line(kc_bytes *text, const char *end)
{
    text->length = (size_t)(end - (char *)text->data);
}

static inline char *put_symbols(const exporter *self, char *end, const kc_edge *edge)
{
    for (int i = 0; i < 2 && self->symbols.count > 0; i++) {
        const char *symbol = kc_names_get(&self->symbols, i ? edge->target : edge->source);
        end = kc_export_add_cell(end, self->style, 0, symbol, strlen(symbol));
    }
    return end;
}

static kc_status print_with_columns(const exporter *self, const kc_pass_batch *batch,
                                    kc_bytes *text, kc_error *error)
{
    const kc_edges *edges = &batch->edges;
    const kc_export_columns *columns = &self->columns;
    const kc_test_filter *filter = columns->test_names.count ? self->request->filter.tests : NULL;
    for (size_t i = 0; i < edges->count; i++) {
        const double *values = batch->read + i;
        for (int32_t line = 0; line < columns->lines; line++) {
            if (filter && !kc_test_filter_passes(filter, line, values, edges->count))
                continue;
            char *out = start_line(self, text, error);
            if (!out)
                return KC_FAILED;
            out = self->style->put_edge(out, &self->view, &edges->items[i], batch->labels[i]);
            out = kc_export_columns_put(out, columns, line, values, edges->count);
            end_line(text, put_symbols(self, out, &edges->items[i]));
        }
    }
    return KC_OK;
}

static kc_status print_edges(exporter *self, kc_pass_batch *batch, kc_bytes *text, kc_error *error)
{
    kc_edges *edges = &batch->edges;
    self->exported += (int64_t)edges->count;
    if (self->counts_while_writing)
        count_edges(&self->view.counts, edges);
    if (self->style->by_pair)
        keep_strongest(edges);
    if (self->columns.headings.count > 0)
        return print_with_columns(self, batch, text, error);
    for (size_t i = 0; i < edges->count; i++) {
        char *line = start_line(self, text, error);
        if (!line)
            return KC_FAILED;
        line = self->style->put_edge(line, &self->view, &edges->items[i], batch->labels[i]);
        end_line(text, put_symbols(self, line, &edges->items[i]));
    }
    return KC_OK;
}

static kc_status print_batch(void *context, kc_pass_batch *batch, kc_error *error)
{
    exporter *self = context;
    kc_output *output = self->request->edges;
    kc_bytes text = self->texts[batch->thread]; /* a copy, as neighbours share a cache line */
    text.length = 0;
    kc_status status = print_edges(self, batch, &text, error);
    if (status == KC_OK)
        status = kc_blocks_encode(&text, kc_blocks_gzip_level(output), output, error);
    self->texts[batch->thread] = text;
    return status;
}

static kc_status write_batch(void *context, kc_pass_batch *batch, kc_error *error)
{
    const exporter *self = context;
    const kc_bytes *text = &self->texts[batch->thread];
    return kc_output_write(self->request->edges, text->data, text->length, error);
}

static kc_status print_head(const exporter *self, kc_bytes *text, kc_error *error)
{
    const kc_export_style *style = self->style;
    char *line;
    KC_CHECK(kc_export_append_head(text, style, &self->columns.headings,
                                   self->request->guard_formulas, error));
    if (self->symbols.count > 0) {
        static const char headings[] = "\tSource_Symbol\tTarget_Symbol\n";
        text->length--;
        KC_CHECK(kc_bytes_append(text, headings, sizeof headings - 1, error));
    }
    if (style->put_sizes) {
        if (!(line = start_line(self, text, error)))
            return KC_FAILED;
        end_line(text, style->put_sizes(line, &self->view));
    }
    return style->escape == KC_ESCAPE_XML
               ? kc_export_nodes_graphml(text, &self->view, self->request, error)
               : KC_OK;
}

static kc_status write_edges(exporter *self, kc_pass_input input, kc_error *error)
{
    kc_output *output = self->request->edges;
    kc_bytes *text = &self->texts[0];
    kc_edge_pass pass = kc_feed_pass(self->view.feed);
    pass.context = self;
    pass.visit = count_batch;
    if (self->style->needs_counts)
        KC_CHECK(kc_pass_scan(&input, &pass, error));
    KC_CHECK(print_head(self, text, error));
    KC_CHECK(kc_blocks_put(text, output, error));
    pass.visit = print_batch;
    pass.in_order = write_batch;
    KC_CHECK(kc_pass_scan(&input, &pass, error));
    text->length = 0;
    if (self->style->tail)
        KC_CHECK(kc_bytes_append(text, self->style->tail, strlen(self->style->tail), error));
    KC_CHECK(kc_blocks_put(text, output, error));
    return kc_output_flush(output, error);
}

static kc_status write_nodes(exporter *self, const kc_names *genes, kc_error *error)
{
    self->texts[0].length = 0;
    KC_CHECK(kc_export_nodes_table(&self->texts[0], &self->view, genes, self->request, error));
    KC_CHECK(kc_blocks_put(&self->texts[0], self->request->nodes, error));
    return kc_output_flush(self->request->nodes, error);
}

/* Only in the tables for spreadsheets; KINC's formats keep their columns. */
static kc_status escape_symbols(exporter *self, const kc_names *genes, kc_error *error)
{
    kc_status status = KC_OK;
    const kc_gene_info *info = self->request->gene_info;
    kc_names labels = {0};
    size_t longest = 0;
    if (!info || !kc_gene_info_has(info, KC_GENE_SYMBOL) || self->style->separator != '\t' ||
        self->style->escape != KC_ESCAPE_TSV)
        return KC_OK;
    for (int32_t gene = 0; gene < genes->count; gene++) {
        const char *label = kc_gene_info_label(info, kc_names_get(genes, gene));
        KC_TRY(kc_names_add(&labels, label, strlen(label), error));
    }
    KC_TRY(kc_escape_names(&self->symbols, &labels, KC_ESCAPE_TSV, self->request->guard_formulas,
                           &longest, error));
    self->line_room += 2 * (longest + KC_EXPORT_CELL_ROOM);
cleanup:
    kc_names_free(&labels);
    return status;
}

static kc_status escape_names(exporter *self, const kc_names *genes, bool guard, kc_error *error)
{
    size_t longest = 0;
    KC_CHECK(
        kc_escape_names(&self->view.names, genes, self->style->escape, guard, &longest, error));
    self->line_room =
        KC_EXPORT_EDGE_ROOM + self->columns.room + 2 * longest + (size_t)self->view.samples;
    return escape_symbols(self, genes, error);
}

kc_status kc_export(kc_network_reader *reader, const kc_export_request *request, int64_t *exported,
                    kc_error *error)
{
    kc_status status;
    const kc_network_info *info = kc_network_reader_info(reader);
    const kc_export_style *style = &kc_export_styles[request->format];
    int threads = request->threads > 0 ? request->threads : kc_parallel_cores();
    threads = KC_MIN(threads, MAX_THREADS);
    kc_feed *feed = NULL;
    exporter self = {.style = style,
                     .request = request,
                     .view.samples = info->samples.count,
                     .counts_while_writing = request->nodes && !style->needs_counts};
    KC_TRY(kc_export_columns_plan(&self.columns, style, &info->extras, request->guard_formulas,
                                  error));
    KC_TRY(escape_names(&self, &info->genes, request->guard_formulas, error));
    KC_TRY(KC_ALLOCATE(self.view.counts.degrees, info->genes.count, error));
    KC_TRY(KC_ALLOCATE(self.view.counts.neighbours, info->genes.count, error));
    kc_feed_needs needs = {style->has_samples, self.columns.is_read};
    KC_TRY(kc_feed_open(&feed, reader, &request->filter, needs, threads, error));
    self.view.feed = feed;
    KC_TRY(write_edges(&self, kc_pass_borrow(reader, threads), error));
    if (request->nodes)
        KC_TRY(write_nodes(&self, &info->genes, error));
    *exported = self.exported;
cleanup:
    for (int thread = 0; thread < threads; thread++)
        kc_bytes_free(&self.texts[thread]);
    kc_feed_close(feed);
    kc_export_columns_free(&self.columns);
    kc_names_free(&self.view.names);
    kc_names_free(&self.symbols);
    free((void *)self.view.counts.degrees);
    free((void *)self.view.counts.neighbours);
    return status;
}
