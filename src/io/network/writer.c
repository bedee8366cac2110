#include "io/network/writer.h"

#include "io/network/container.h"
#include "io/network/indexer.h"
#include "io/network/rules.h"
#include "io/network/spool.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { HDF5_MEMORY = 6 << 20, MAX_THREADS = 32 };

struct kc_network_writer {
    kc_network_info info; /* without its lists of names */
    int32_t genes, samples;
    int threads;
    size_t spare_memory;
    kc_output output;
    kc_container file;
    int column_count;
    kc_column *columns;
    kc_column_tail *tails;
    kc_packer *packer;
    kc_indexer *indexer;
    kc_spool *spool; /* only with a selection to apply */
    kc_edge last;
    int64_t block_rows; /* in the edge columns' tails */
    int64_t label_rows;
};

static int32_t count_of(const kc_names *names)
{
    return names ? names->count : 0;
}

static bool selects(const kc_network_header *header)
{
    return kc_selection_is_set(header->selection) && !header->is_selected;
}

size_t kc_network_writer_least_memory(const kc_network_header *header)
{
    int32_t genes = header->matrix->genes.count;
    size_t tails = (size_t)(KC_COLUMN_EXTRA + count_of(header->extras)) * KC_CHUNK_BYTES;
    return HDF5_MEMORY + tails + kc_packer_memory(1) + kc_indexer_least_memory(genes) +
           (selects(header) ? kc_spool_least_memory(header->selection, genes) : 0);
}

static kc_status library_status(const kc_network_writer *writer, bool succeeded, kc_error *error)
{
    return succeeded ? KC_OK : kc_output_fail(writer->output.path, errno ? errno : EIO, error);
}

static kc_status write_attribute(kc_network_writer *writer, kc_attribute value, kc_error *error)
{
    return library_status(writer, kc_container_write_attribute(writer->file, &value), error);
}

static kc_status write_description(kc_network_writer *writer, kc_error *error)
{
    kc_attribute format = {"/", "format", KC_ITEM_TEXT, .text = KC_NETWORK_FORMAT};
    kc_attribute version = {
        "/", "format_version", KC_ITEM_INTEGER,
        .integer = kc_selection_first_format(writer->info.selection, &writer->info.params)};
    KC_CHECK(write_attribute(writer, format, error));
    KC_CHECK(write_attribute(writer, version, error));
    KC_FOR_OPTIONS (group, option, kc_format_description)
        if (kc_format_has_attribute(&writer->info, group, option))
            KC_CHECK(write_attribute(writer, kc_format_get_attribute(&writer->info, group, option),
                                     error));
    return KC_OK;
}

static size_t longest(const kc_names *names)
{
    size_t bytes = 1;
    for (int32_t i = 0; i < count_of(names); i++)
        bytes = KC_MAX(bytes, strlen(kc_names_get(names, i)));
    return bytes;
}

static kc_status create_columns(kc_network_writer *writer, const kc_names *const *texts,
                                kc_error *error)
{
    int count = KC_COLUMN_EXTRA + count_of(texts[KC_COLUMN_EXTRA_NAMES]);
    KC_CHECK(KC_ALLOCATE(writer->columns, count, error));
    KC_CHECK(KC_ALLOCATE(writer->tails, count, error));
    writer->column_count = count;
    for (int id = 0; id < count; id++) {
        kc_column *column = writer->tails[id].column = &writer->columns[id];
        *column = kc_format_column(id, kc_network_has_mixtures(&writer->info), writer->samples,
                                   id < KC_TEXT_COLUMNS ? longest(texts[id]) : 0);
        if (column->row_bytes > KC_CHUNK_BYTES)
            return kc_fail(error,
                           "%s: an entry of %s has %zu bytes, and the limit is %d; shorten it",
                           writer->output.path, column->path, column->row_bytes, KC_CHUNK_BYTES);
        if (!(writer->tails[id].buffer = kc_memory_zeroed(KC_CHUNK_BYTES, 1, error)))
            return KC_FAILED;
        if (column->present)
            KC_CHECK(
                library_status(writer, kc_container_create_column(writer->file, column), error));
    }
    return KC_OK;
}

static kc_status write_names(kc_network_writer *writer, kc_column_tail *tail, const kc_names *names,
                             kc_error *error)
{
    size_t width = tail->column->row_bytes;
    for (int32_t i = 0; i < count_of(names); i++) {
        strncpy((char *)tail->buffer + (size_t)tail->filled * width, kc_names_get(names, i), width);
        if (++tail->filled == tail->column->chunk_rows)
            KC_CHECK(kc_packer_flush(writer->packer, tail, error));
    }
    return kc_packer_flush(writer->packer, tail, error);
}

static void share_out(kc_network_writer *writer, const kc_network_header *header,
                      kc_network_resources resources)
{
    size_t least = kc_network_writer_least_memory(header);
    size_t spare = resources.memory > least ? resources.memory - least : 0;
    writer->threads = KC_MAX(1, KC_MIN(resources.threads, MAX_THREADS));
    while (kc_packer_memory(writer->threads) - kc_packer_memory(1) > spare)
        writer->threads--;
    writer->spare_memory = spare - (kc_packer_memory(writer->threads) - kc_packer_memory(1));
}

static kc_status start(kc_network_writer *writer, const char *path, const kc_network_header *header,
                       kc_error *error)
{
    const kc_matrix *matrix = header->matrix;
    const kc_names *texts[KC_TEXT_COLUMNS] = {&matrix->genes, &matrix->samples, header->history,
                                              header->extras};
    struct stat existing;
    /* Before it is opened, as opening a pipe waits for its reader. */
    if (strcmp(path, "-") == 0 ||
        (stat(path, &existing) == 0 && !S_ISREG(existing.st_mode) && !S_ISDIR(existing.st_mode)))
        return kc_fail_usage(error, "%s: a network cannot go to a pipe or a device; name a file",
                             path);
    if (count_of(header->extras) > (selects(header) ? 0 : KC_NETWORK_MAX_EXTRAS))
        return kc_fail(error,
                       "%s: too many extra columns: the limit is %d, or none while selecting", path,
                       KC_NETWORK_MAX_EXTRAS);
    KC_CHECK(kc_params_check(&writer->info.params, error));
    KC_CHECK(kc_output_open(&writer->output, path, error));
    KC_CHECK(library_status(writer,
                            kc_container_create(&writer->file, writer->output.temporary,
                                                kc_network_has_mixtures(&writer->info)),
                            error));
    KC_CHECK(write_description(writer, error));
    KC_CHECK(create_columns(writer, texts, error));
    KC_CHECK(kc_indexer_create(&writer->indexer, writer->genes, &writer->output, error));
    if (selects(header))
        KC_CHECK(kc_spool_create(&writer->spool, header->selection, matrix, &writer->output,
                                 writer->spare_memory, error));
    /* From here to the end of the commit, only the packer calls HDF5. */
    KC_CHECK(kc_packer_create(&writer->packer, &writer->output, writer->threads, error));
    for (int id = 0; id < KC_TEXT_COLUMNS; id++)
        KC_CHECK(write_names(writer, &writer->tails[id], texts[id], error));
    kc_column_tail *values = &writer->tails[KC_COLUMN_MATRIX];
    KC_CHECK(kc_packer_put(writer->packer, values, matrix->values, writer->genes, error));
    return kc_packer_flush(writer->packer, values, error);
}

kc_status kc_network_writer_open(kc_network_writer **opened, const char *path,
                                 const kc_network_header *header, kc_network_resources resources,
                                 kc_error *error)
{
    kc_network_writer *writer;
    *opened = NULL;
    KC_CHECK(KC_ALLOCATE(writer, 1, error));
    writer->info = (kc_network_info){.spec_version = header->spec_version ? header->spec_version
                                                                          : KC_SPEC_VERSION,
                                     .origin = header->origin,
                                     .params = header->params,
                                     .selection = header->selection};
    kc_params_normalise(&writer->info.params);
    writer->genes = header->matrix->genes.count;
    writer->samples = header->matrix->samples.count;
    share_out(writer, header, resources);
    kc_status status = start(writer, path, header, error);
    if (status == KC_OK)
        *opened = writer;
    else
        kc_network_writer_close(writer);
    return status;
}

static kc_status flush_block(kc_network_writer *writer, kc_error *error)
{
    kc_column_tail *tails = writer->tails;
    KC_CHECK(kc_indexer_add(writer->indexer, tails[KC_COLUMN_SOURCE].buffer,
                            tails[KC_COLUMN_TARGET].buffer, writer->block_rows, error));
    for (int id = 0; id < writer->column_count; id++) {
        bool by_edge = (id >= KC_COLUMN_SOURCE && id <= KC_COLUMN_MARGIN) || id >= KC_COLUMN_EXTRA;
        if (by_edge && writer->columns[id].present) {
            tails[id].filled = writer->block_rows;
            KC_CHECK(kc_packer_flush(writer->packer, &tails[id], error));
        }
    }
    writer->block_rows = 0;
    return KC_OK;
}

/* Splits edges, all of which fit in the open block, into its columns. */
static void scatter(kc_network_writer *writer, const kc_edge *edges, size_t count,
                    const double *values)
{
    const kc_column_tail *tails = writer->tails;
    int64_t row = writer->block_rows;
    int32_t *sources = (int32_t *)tails[KC_COLUMN_SOURCE].buffer + row;
    int32_t *targets = (int32_t *)tails[KC_COLUMN_TARGET].buffer + row;
    uint8_t *numbers = (uint8_t *)tails[KC_COLUMN_CLUSTER].buffer + row;
    uint16_t *sizes = (uint16_t *)tails[KC_COLUMN_SIZE].buffer + row;
    float *correlations = (float *)tails[KC_COLUMN_R].buffer + row;
    uint8_t *clusters = (uint8_t *)tails[KC_COLUMN_CLUSTERS].buffer + row;
    float *margins = (float *)tails[KC_COLUMN_MARGIN].buffer + row;
    for (size_t i = 0; i < count; i++) {
        kc_edge edge = edges[i];
        sources[i] = edge.source;
        targets[i] = edge.target;
        numbers[i] = edge.cluster;
        sizes[i] = edge.size;
        correlations[i] = edge.r;
        clusters[i] = edge.clusters;
        margins[i] = edge.margin;
    }
    size_t extras = (size_t)(writer->column_count - KC_COLUMN_EXTRA);
    for (size_t extra = 0; values && extra < extras; extra++)
        for (size_t i = 0; i < count; i++)
            ((double *)tails[KC_COLUMN_EXTRA + extra].buffer)[row + (int64_t)i] =
                values[i * extras + extra];
}

/* Moves on `*offset` as kc_edges_next_labels does. */
static kc_status put_labels(kc_network_writer *writer, const kc_edges *edges, size_t begin,
                            size_t count, size_t *offset, kc_error *error)
{
    kc_column_tail *members = &writer->tails[KC_COLUMN_MEMBERS];
    kc_column_tail *outliers = &writer->tails[KC_COLUMN_OUTLIERS];
    size_t width = members->column->row_bytes, rows = 0;
    if (writer->block_rows == 0)
        KC_CHECK(kc_packer_put(writer->packer, &writer->tails[KC_COLUMN_LABEL_OFFSETS],
                               &writer->label_rows, 1, error));
    for (size_t i = begin; i < begin + count; i++)
        rows += kc_edge_has_labels(&edges->items[i]);
    writer->label_rows += (int64_t)rows;
    for (; rows > 0; rows--, *offset += 2 * width) {
        const uint8_t *labels = edges->labels.data + *offset;
        memcpy((char *)members->buffer + (size_t)members->filled++ * width, labels, width);
        memcpy((char *)outliers->buffer + (size_t)outliers->filled++ * width, labels + width,
               width);
        if (members->filled == members->column->chunk_rows) {
            KC_CHECK(kc_packer_flush(writer->packer, members, error));
            KC_CHECK(kc_packer_flush(writer->packer, outliers, error));
        }
    }
    return KC_OK;
}

/* Chunks go to the packer in the order in which single edges would fill them. */
static kc_status store(kc_network_writer *writer, const kc_edges *edges, const double *values,
                       kc_error *error)
{
    size_t extras = (size_t)(writer->column_count - KC_COLUMN_EXTRA), label_offset = 0;
    for (size_t done = 0; done < edges->count;) {
        size_t count = KC_MIN(edges->count - done, (size_t)(KC_BLOCK_ROWS - writer->block_rows));
        scatter(writer, edges->items + done, count, values ? values + done * extras : NULL);
        if (kc_network_has_mixtures(&writer->info))
            KC_CHECK(put_labels(writer, edges, done, count, &label_offset, error));
        done += count;
        writer->block_rows += (int64_t)count;
        if (writer->block_rows == KC_BLOCK_ROWS)
            KC_CHECK(flush_block(writer, error));
    }
    return KC_OK;
}

static kc_status check_edges(kc_network_writer *writer, const kc_edges *edges, kc_error *error)
{
    size_t labelled = 0;
    const kc_edge *before = &writer->last;
    for (size_t i = 0; i < edges->count; before = &edges->items[i++]) {
        const kc_edge *edge = &edges->items[i];
        labelled += kc_edge_has_labels(edge);
        if (!kc_edge_is_sound(edge, before, writer->genes, writer->samples,
                              writer->info.params.is_joined))
            return kc_fail(error,
                           "%s: edge (%d, %d, cluster %d) is out of order or out of range; the "
                           "results given to the writer are damaged",
                           writer->output.path, edge->source, edge->target, edge->cluster);
    }
    if (edges->labels.length != labelled * kc_edges_label_bytes(writer->samples) ||
        (labelled > 0 && !kc_network_has_mixtures(&writer->info)))
        return kc_fail(error, "%s: the labels given to the writer do not match their edges",
                       writer->output.path);
    writer->last = *before;
    return KC_OK;
}

kc_status kc_network_writer_append_extras(kc_network_writer *writer, const kc_edges *edges,
                                          const double *values, kc_error *error)
{
    if (!values && edges->count > 0 && writer->column_count > KC_COLUMN_EXTRA)
        return kc_fail(error, "%s: edges came without their extra columns", writer->output.path);
    KC_CHECK(check_edges(writer, edges, error));
    return writer->spool ? kc_spool_add(writer->spool, edges, error)
                         : store(writer, edges, values, error);
}

kc_status kc_network_writer_append(kc_network_writer *writer, const kc_edges *edges,
                                   kc_error *error)
{
    return kc_network_writer_append_extras(writer, edges, NULL, error);
}

static kc_status store_selected(kc_network_writer *writer, kc_error *error)
{
    for (const kc_edges *edges;;) {
        KC_CHECK(kc_spool_next(writer->spool, &edges, error));
        if (!edges)
            break;
        KC_CHECK(store(writer, edges, NULL, error));
    }
    kc_spool_free(writer->spool);
    writer->spool = NULL;
    return KC_OK;
}

kc_status kc_network_writer_commit(kc_network_writer *writer, kc_network_summary *summary,
                                   kc_error *error)
{
    if (writer->spool)
        KC_CHECK(store_selected(writer, error));
    KC_CHECK(flush_block(writer, error));
    KC_CHECK(kc_indexer_write(writer->indexer, writer->packer, writer->tails, writer->threads,
                              writer->spare_memory, error));
    for (int id = 0; id < writer->column_count; id++)
        KC_CHECK(kc_packer_flush(writer->packer, &writer->tails[id], error));
    KC_CHECK(kc_packer_drain(writer->packer, error));

    kc_attribute digest = {"/", "digest", KC_ITEM_TEXT, .text = ""};
    kc_format_digest(&writer->info, writer->columns, writer->column_count, digest.text);
    KC_CHECK(write_attribute(writer, digest, error));
    KC_CHECK(library_status(
        writer, kc_container_close(&writer->file, writer->columns, writer->column_count), error));
    struct stat written;
    KC_CHECK(library_status(writer, stat(writer->output.temporary, &written) == 0, error));
    summary->edges = writer->columns[KC_COLUMN_SOURCE].rows;
    summary->file_bytes = written.st_size;
    memcpy(summary->digest, digest.text, sizeof summary->digest);
    return kc_output_commit(&writer->output, error);
}

void kc_network_writer_close(kc_network_writer *writer)
{
    if (!writer)
        return;
    kc_packer_free(writer->packer);
    kc_spool_free(writer->spool);
    kc_indexer_free(writer->indexer);
    kc_container_close(&writer->file, writer->columns, writer->column_count);
    kc_output_discard(&writer->output);
    for (int id = 0; id < writer->column_count; id++)
        free(writer->tails[id].buffer);
    free(writer->tails);
    free(writer->columns);
    free(writer);
}
