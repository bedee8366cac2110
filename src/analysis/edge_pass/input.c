#include "analysis/edge_pass/input.h"

#include "core/allowance.h"
#include "core/parallel.h"

#include <string.h>

kc_status kc_pass_open(kc_pass_input *input, const char *path, int threads, kc_error *error)
{
    *input = (kc_pass_input){.path = path, .threads = threads > 0 ? threads : kc_parallel_cores()};
    KC_CHECK(kc_network_reader_open(&input->reader, path, error));
    input->info = kc_network_reader_info(input->reader);
    return KC_OK;
}

void kc_pass_close(kc_pass_input *input)
{
    free(input->table);
    if (!input->is_matrix_lent)
        kc_matrix_free(&input->matrix);
    kc_network_reader_close(input->reader);
    *input = (kc_pass_input){0};
}

kc_status kc_pass_load_matrix(kc_pass_input *input, kc_error *error)
{
    if (input->matrix.values)
        return KC_OK;
    return kc_network_reader_matrix(input->reader, input->threads, &input->matrix, error);
}

kc_status kc_pass_load_table(kc_pass_input *input, kc_error *error)
{
    if (input->table)
        return KC_OK;
    KC_CHECK(kc_pass_load_matrix(input, error));
    KC_CHECK(kc_allowance_require(
        kc_gene_table_bytes(&input->matrix, &input->info->params, KC_GENE_TABLE_PLAIN), error));
    return kc_gene_table_create(&input->table, &input->matrix, &input->info->params,
                                KC_GENE_TABLE_PLAIN, input->threads, error);
}

kc_status kc_pass_require_every_edge(const kc_pass_input *input, const char *command,
                                     kc_error *error)
{
    if (!kc_selection_is_set(input->info->selection))
        return KC_OK;
    char kind = input->info->selection.top_k ? 'k' : 'n';
    return kc_fail(error,
                   "%s holds only the edges that --top-%c selected, and %s needs every edge above "
                   "a bound; run kincc network with --edges all, or kincc similarity with "
                   "--mincorr in place of --top-%c",
                   input->path, kind, command, kind);
}

int32_t kc_pass_find_column(const kc_pass_input *input, const char *name)
{
    for (int32_t column = 0; column < input->info->extras.count; column++)
        if (strcmp(kc_names_get(&input->info->extras, column), name) == 0)
            return column;
    return -1;
}
