/* Every difference as a line of tab-separated text. */
#include "analysis/inspect/diff/diff.h"
#include "core/output.h"
#include "io/text/escape.h"

#include <errno.h>

void kc_diff_list_header(FILE *stream)
{
    fputs("Source\tTarget\tChange\tClass\tCluster_A\tSize_A\tR_A\tCluster_B\tSize_B\tR_B\t"
          "Samples_Moved\n",
          stream);
}

static void print_count(int count, bool known, FILE *stream)
{
    if (known)
        fprintf(stream, "\t%d", count);
    else
        fputs("\tNA", stream);
}

kc_status kc_diff_list_entry(kc_diff *diff, const kc_diff_entry *entry, FILE *stream,
                             kc_error *error)
{
    const kc_difference *difference = &entry->difference;
    const int32_t genes[] = {entry->pair.source, entry->pair.target};
    diff->escaped.length = 0;
    for (int i = 0; i < 2; i++) {
        KC_CHECK(kc_escape_append(&diff->escaped, kc_names_get(&diff->genes.names, genes[i]),
                                  KC_ESCAPE_TSV, true, error));
        KC_CHECK(kc_bytes_append(&diff->escaped, "\t", 1, error));
    }
    fwrite(diff->escaped.data, 1, diff->escaped.length, stream);
    fprintf(stream, "%s\t%s", kc_change_names[difference->change],
            kc_cause_names[difference->cause]);
    for (int side = 0; side < 2; side++) {
        const kc_edge *edge = &entry->edges[side];
        print_count(edge->cluster, edge->cluster > 0, stream);
        print_count(edge->size, edge->size > 0, stream);
        if (difference->edge[side] >= 0)
            fprintf(stream, "\t%.9g", edge->r);
        else
            fputs("\tNA", stream);
    }
    print_count(difference->moved, difference->moved >= 0, stream);
    fputc('\n', stream);
    return ferror(stream) ? kc_output_fail(diff->options->list_path, errno, error) : KC_OK;
}
