/* Every difference as a line of tab-separated text. */
#include "inspect/diff/diff.h"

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

void kc_diff_list_entry(const kc_diff *diff, const kc_diff_entry *entry, FILE *stream)
{
    const kc_difference *difference = &entry->difference;
    fprintf(stream, "%s\t%s\t%s\t%s", kc_names_get(&diff->genes.names, entry->pair.source),
            kc_names_get(&diff->genes.names, entry->pair.target),
            kc_change_names[difference->change], kc_cause_names[difference->cause]);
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
}
