#include "simulate/tables.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <libdeflate.h>
#include <math.h>
#include <string.h>

#define GENE_NAME "gene%06d"
#define SAMPLE_NAME "sample%05d"
#define CONDITION_NAME "condition%d"

enum {
    BLOCK_CELLS = 1 << 17,
    BLOCKS_A_THREAD = 4,
    FIELD_BYTES = 24, /* holds any name or value, with its separator */
    DECIMALS = 5,
    DECIMAL_SCALE = 100000,
};

/* Blocks of rows that are made in parallel, then written in order. */
typedef struct {
    const kc_simulation *simulation;
    bool gzip;
    int64_t block_rows, first_block;
    kc_bytes *blocks;
} block_batch;

/* With printf, the text would be most of the work. */
static char *put_value(char *text, double value)
{
    if (isnan(value))
        return stpcpy(text, "NA");
    uint32_t scaled = (uint32_t)lrint(fabs(value) * DECIMAL_SCALE);
    if (value < 0 && scaled > 0)
        *text++ = '-';
    int whole_digits = 1;
    for (uint32_t rest = scaled / DECIMAL_SCALE; rest >= 10; rest /= 10)
        whole_digits++;
    for (int i = whole_digits + DECIMALS; i > whole_digits; i--, scaled /= 10)
        text[i] = (char)('0' + scaled % 10);
    text[whole_digits] = '.';
    for (int i = whole_digits - 1; i >= 0; i--, scaled /= 10)
        text[i] = (char)('0' + scaled % 10);
    return text + whole_digits + 1 + DECIMALS;
}

static char *put_header(char *text, int32_t samples)
{
    text = stpcpy(text, "gene");
    for (int32_t sample = 0; sample < samples; sample++)
        text += snprintf(text, FIELD_BYTES, "\t" SAMPLE_NAME, sample + 1);
    return stpcpy(text, "\n");
}

static char *put_row(char *text, int32_t gene, const double *values, int32_t samples)
{
    text += snprintf(text, FIELD_BYTES, GENE_NAME, gene + 1);
    for (int32_t sample = 0; sample < samples; sample++) {
        *text++ = '\t';
        text = put_value(text, values[sample]);
    }
    return stpcpy(text, "\n");
}

/* Gzip members may simply follow each other, so each block becomes one. */
static kc_status compress_block(kc_bytes *block, kc_error *error)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    if (!compressor)
        return kc_fail(error, "out of memory for compression");
    kc_bytes packed = {0};
    size_t bound = libdeflate_gzip_compress_bound(compressor, block->length);
    kc_status status = kc_bytes_reserve(&packed, bound, error);
    if (status == KC_OK) {
        packed.length =
            libdeflate_gzip_compress(compressor, block->data, block->length, packed.data, bound);
        kc_bytes_free(block);
        *block = packed;
    }
    libdeflate_free_compressor(compressor);
    return status;
}

static kc_status make_block(void *context, int64_t index, int thread, kc_error *error)
{
    (void)thread;
    const block_batch *batch = context;
    const kc_simulation_params *params = &batch->simulation->params;
    int64_t first = (batch->first_block + index) * batch->block_rows;
    int64_t end = KC_MIN(first + batch->block_rows, params->genes);
    kc_bytes *block = &batch->blocks[index];
    double *values;
    block->length = 0;
    KC_CHECK(
        kc_bytes_reserve(block, (end - first + 1) * (params->samples + 1) * FIELD_BYTES, error));
    KC_CHECK(KC_ALLOCATE(values, params->samples, error));
    char *text = (char *)block->data;
    if (first == 0)
        text = put_header(text, params->samples);
    for (int32_t gene = (int32_t)first; gene < end; gene++) {
        kc_simulation_row(batch->simulation, gene, values);
        text = put_row(text, gene, values, params->samples);
    }
    free(values);
    block->length = (size_t)(text - (char *)block->data);
    return batch->gzip ? compress_block(block, error) : KC_OK;
}

kc_status kc_tables_write_matrix(const kc_simulation *simulation, bool gzip, int threads,
                                 kc_output *output, kc_error *error)
{
    kc_status status = KC_OK;
    block_batch batch = {.simulation = simulation,
                         .gzip = gzip,
                         .block_rows = KC_DIVIDE_UP(BLOCK_CELLS, simulation->params.samples)};
    int64_t blocks = KC_DIVIDE_UP(simulation->params.genes, batch.block_rows);
    int64_t capacity = BLOCKS_A_THREAD * (threads ? threads : kc_parallel_cores());
    KC_CHECK(KC_ALLOCATE(batch.blocks, capacity, error));
    for (; batch.first_block < blocks; batch.first_block += capacity) {
        int64_t count = KC_MIN(capacity, blocks - batch.first_block);
        KC_TRY(kc_parallel_for(threads, count, make_block, &batch, error));
        for (int64_t i = 0; i < count; i++)
            KC_TRY(kc_output_write(output, batch.blocks[i].data, batch.blocks[i].length, error));
    }
cleanup:
    for (int64_t i = 0; i < capacity; i++)
        kc_bytes_free(&batch.blocks[i]);
    free(batch.blocks);
    return status;
}

static void print_membership(const kc_simulation *simulation, int32_t gene, FILE *stream)
{
    int32_t module = simulation->module_of[gene];
    if (module == KC_SIMULATION_NONE) {
        fputs("\tNA\tNA\tNA", stream);
        return;
    }
    int32_t condition = kc_simulation_module_condition(simulation, module);
    fprintf(stream, "\tmodule%d\t", module + 1);
    if (condition == KC_SIMULATION_NONE)
        fputs("all", stream);
    else
        fprintf(stream, CONDITION_NAME, condition + 1);
    fputs(kc_simulation_is_repressed(simulation, gene) ? "\t-1" : "\t1", stream);
}

static void print_outliers(const kc_simulation *simulation, int32_t gene, FILE *stream)
{
    int found = 0;
    int32_t candidates = simulation->params.outliers > 0 ? simulation->params.samples : 0;
    for (int32_t sample = 0; sample < candidates; sample++) {
        kc_cell_kind kind = kc_simulation_cell(simulation, gene, sample);
        if (kind == KC_CELL_HIGH || kind == KC_CELL_LOW)
            fprintf(stream, "%c" SAMPLE_NAME, found++ ? ',' : '\t', sample + 1);
    }
    if (!found)
        fputs("\tNA", stream);
}

void kc_tables_print_truth(const kc_simulation *simulation, FILE *stream)
{
    fputs("gene\tmodule\tcondition\tsign\toutliers\n", stream);
    for (int32_t gene = 0; gene < simulation->params.genes; gene++) {
        fprintf(stream, GENE_NAME, gene + 1);
        print_membership(simulation, gene, stream);
        print_outliers(simulation, gene, stream);
        fputc('\n', stream);
    }
}

void kc_tables_print_annotations(const kc_simulation *simulation, FILE *stream)
{
    fputs("sample\tcondition\tbatch\n", stream);
    for (int32_t sample = 0; sample < simulation->params.samples; sample++)
        fprintf(stream, SAMPLE_NAME "\t" CONDITION_NAME "\tbatch%d\n", sample + 1,
                kc_simulation_sample_condition(simulation, sample) + 1,
                kc_simulation_batch(simulation, sample) + 1);
}
