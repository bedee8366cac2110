/* Every difference as a line of tab-separated text. */
#include "analysis/inspect/diff/diff.h"
#include "core/output.h"
#include "io/text/table.h"

#include <errno.h>
#include <math.h>

void kc_diff_list_header(FILE *stream)
{
    fputs("Source\tTarget\tChange\tClass\tCluster_A\tSize_A\tR_A\tCluster_B\tSize_B\tR_B\t"
          "Samples_Moved\n",
          stream);
}

kc_status kc_diff_list_entry(kc_diff *diff, const kc_diff_entry *entry, FILE *stream,
                             kc_error *error)
{
    const kc_difference *difference = &entry->difference;
    const kc_names *genes = &diff->genes.names;
    kc_table_cell cells[11] = {KC_CELL_TEXT(kc_names_get(genes, entry->pair.source)),
                               KC_CELL_TEXT(kc_names_get(genes, entry->pair.target)),
                               KC_CELL_TEXT(kc_change_names[difference->change]),
                               KC_CELL_TEXT(kc_cause_names[difference->cause])};
    size_t count = 4;
    for (int side = 0; side < 2; side++) {
        const kc_edge *edge = &entry->edges[side];
        cells[count++] = KC_CELL_COUNT(edge->cluster > 0 ? edge->cluster : -1);
        cells[count++] = KC_CELL_COUNT(edge->size > 0 ? edge->size : -1);
        cells[count++] = KC_CELL_PRINTF("%.9g", difference->edge[side] >= 0 ? edge->r : NAN);
    }
    cells[count++] = KC_CELL_COUNT(difference->moved);
    kc_table_row(&(kc_table){.stream = stream}, cells, count);
    return ferror(stream) ? kc_output_fail(diff->options->list_path, errno, error) : KC_OK;
}
