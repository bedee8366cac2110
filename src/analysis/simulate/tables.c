#include "analysis/simulate/tables.h"

#include "core/memory.h"
#include "io/text/blocks.h"
#include "io/text/digits.h"
#include "io/text/table.h"
#include "kernels/spec.h"

#include <math.h>
#include <string.h>

#define GENE_NAME "gene%06d"
#define SAMPLE_NAME "sample%05d"
#define CONDITION_NAME "condition%d"

enum {
    BLOCK_CELLS = 1 << 17,
    FIELD_BYTES = 24, /* holds any name or value, with its separator */
    DECIMALS = 5,
    DECIMAL_SCALE = 100000,
};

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

static char *put_row(char *text, int32_t gene, const double *values,
                     const kc_simulation_params *params)
{
    text += snprintf(text, FIELD_BYTES, GENE_NAME, gene + 1);
    for (int32_t sample = 0; sample < params->samples; sample++) {
        *text++ = '\t';
        text = params->counts && !isnan(values[sample])
                   ? kc_digits_count(text, (uint64_t)values[sample])
                   : put_value(text, values[sample]);
    }
    return stpcpy(text, "\n");
}

static int64_t block_rows(const kc_simulation_params *params)
{
    return KC_DIVIDE_UP(BLOCK_CELLS, params->samples);
}

static kc_status make_block(const void *context, int64_t index, kc_bytes *block, kc_error *error)
{
    const kc_simulation *simulation = context;
    const kc_simulation_params *params = &simulation->params;
    int64_t first = index * block_rows(params);
    int64_t end = KC_MIN(first + block_rows(params), params->genes);
    double *values;
    KC_CHECK(
        kc_bytes_reserve(block, (end - first + 1) * (params->samples + 1) * FIELD_BYTES, error));
    KC_CHECK(KC_ALLOCATE(values, params->samples, error));
    char *text = (char *)block->data;
    if (first == 0)
        text = put_header(text, params->samples);
    for (int32_t gene = (int32_t)first; gene < end; gene++) {
        kc_simulation_row(simulation, gene, values);
        text = put_row(text, gene, values, params);
    }
    free(values);
    block->length = (size_t)(text - (char *)block->data);
    return KC_OK;
}

kc_status kc_tables_write_matrix(const kc_simulation *simulation, bool gzip, int threads,
                                 kc_output *output, kc_error *error)
{
    int64_t blocks = KC_DIVIDE_UP(simulation->params.genes, block_rows(&simulation->params));
    return kc_blocks_write(make_block, simulation, blocks, gzip, threads, output, error);
}

typedef struct {
    char text[FIELD_BYTES];
} name;

/* NA for KC_SIMULATION_NONE. */
static name name_of(const char *format, int32_t number)
{
    name made = {"NA"};
    if (number != KC_SIMULATION_NONE)
        snprintf(made.text, sizeof made.text, format, number + 1);
    return made;
}

static const char *list_outliers(const kc_simulation *simulation, int32_t gene, char *list)
{
    char *end = list;
    int32_t candidates = simulation->params.outliers > 0 ? simulation->params.samples : 0;
    for (int32_t sample = 0; sample < candidates; sample++) {
        kc_cell_kind kind = kc_simulation_cell(simulation, gene, sample);
        if (kind == KC_CELL_HIGH || kind == KC_CELL_LOW)
            end += snprintf(end, FIELD_BYTES, "," SAMPLE_NAME, sample + 1);
    }
    return end > list ? list + 1 : "NA";
}

void kc_tables_print_truth(const kc_simulation *simulation, FILE *stream)
{
    char outliers[KC_MAX_SAMPLES * sizeof ",sample00000"];
    kc_table table = {.stream = stream};
    kc_table_put(&table, "gene\tmodule\tcondition\tsign\toutliers\n");
    for (int32_t gene = 0; gene < simulation->params.genes; gene++) {
        int32_t module = simulation->module_of[gene], condition = KC_SIMULATION_NONE;
        double sign = NAN;
        if (module != KC_SIMULATION_NONE) {
            condition = kc_simulation_module_condition(simulation, module);
            sign = kc_simulation_is_repressed(simulation, gene) ? -1 : 1;
        }
        bool is_in_all = module != KC_SIMULATION_NONE && condition == KC_SIMULATION_NONE;
        KC_TABLE_ROW(&table, KC_CELL_TEXT(name_of(GENE_NAME, gene).text),
                     KC_CELL_TEXT(name_of("module%d", module).text),
                     KC_CELL_TEXT(is_in_all ? "all" : name_of(CONDITION_NAME, condition).text),
                     KC_CELL_REAL(sign), KC_CELL_TEXT(list_outliers(simulation, gene, outliers)));
    }
}

void kc_tables_print_annotations(const kc_simulation *simulation, FILE *stream)
{
    fputs("sample\tcondition\tbatch", stream);
    for (int32_t trait = 0; trait < simulation->params.traits; trait++)
        fprintf(stream, "\ttrait%d", trait + 1);
    for (int32_t sample = 0; sample < simulation->params.samples; sample++) {
        fprintf(stream, "\n" SAMPLE_NAME "\t" CONDITION_NAME "\tbatch%d", sample + 1,
                kc_simulation_sample_condition(simulation, sample) + 1,
                kc_simulation_batch(simulation, sample) + 1);
        for (int32_t trait = 0; trait < simulation->params.traits; trait++)
            fprintf(stream, "\t%.3f", kc_simulation_trait(simulation, trait, sample));
    }
    fputc('\n', stream);
}
