#include "analysis/conditions/points.h"

#include "core/model/exact.h"
#include "core/model/table_layout.h"
#include "kernels/masks.h"

kc_status kc_points_create(kc_points *points, int32_t samples, kc_error *error)
{
    *points = (kc_points){0};
    KC_CHECK(KC_ALLOCATE(points->members, samples + 1, error));
    KC_CHECK(KC_ALLOCATE(points->masks, 3 * KC_DIVIDE_UP(samples, 32), error));
    return KC_ALLOCATE(points->others, samples + 1, error);
}

static bool has_bit(const uint8_t *bitmap, int sample)
{
    return bitmap[sample / 8] >> sample % 8 & 1;
}

/* Moves the samples of other clusters out of the members, and drops the outliers. */
static void part_by_cluster(kc_points *points, const kc_gene_table *table, const uint8_t *labels)
{
    const unsigned short *columns = kc_gene_table_columns(table);
    const uint8_t *removed = labels + KC_DIVIDE_UP(table->job.samples, 8);
    int32_t members = 0, others = 0;
    for (int32_t i = 0; i < points->member_count; i++) {
        uint16_t place = points->members[i];
        int is_member = has_bit(labels, columns[place]),
            is_outlier = has_bit(removed, columns[place]);
        points->members[members] = points->others[others] = place;
        members += is_member;
        others += !is_member & !is_outlier;
    }
    points->member_count = members;
    points->other_count = others;
}

void kc_points_gather(kc_points *points, const kc_gene_table *table, kc_pair pair,
                      const uint8_t *labels)
{
    const kc_job *job = &table->job;
    kc_gene_pair genes = kc_genes_of(job, kc_gene_table_records(table), pair);
    int32_t count = 0;
    points->x = KC_GENE_ARRAY(float, genes.x, job->at_values);
    points->y = KC_GENE_ARRAY(float, genes.y, job->at_values);
    kc_exact_usable(table, pair, labels, points->masks, points->masks + job->mask_words);
    for (int w = 0; w < job->mask_words; w++)
        for (kc_word bits = points->masks[w]; bits; bits &= bits - 1)
            points->members[count++] = (uint16_t)(32 * w + kc_lowest_bit(bits));
    points->member_count = count;
    points->other_count = 0;
    if (labels)
        part_by_cluster(points, table, labels);
}

void kc_points_free(kc_points *points)
{
    free(points->members);
    free(points->others);
    free(points->masks);
    *points = (kc_points){0};
}
