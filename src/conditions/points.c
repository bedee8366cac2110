#include "conditions/points.h"

#include "kernels/masks.h"
#include "model/layout.h"

kc_status kc_points_create(kc_points *points, int32_t samples, kc_error *error)
{
    *points = (kc_points){0};
    KC_CHECK(KC_ALLOCATE(points->members, samples + 1, error));
    return KC_ALLOCATE(points->others, samples + 1, error);
}

void kc_points_gather(kc_points *points, const kc_table *table, kc_pair pair, const uint8_t *labels)
{
    const kc_job *job = &table->job;
    kc_gene_pair genes = kc_genes_of(job, kc_layout_records(table), pair);
    int32_t members = 0, others = 0;
    points->x = KC_GENE_ARRAY(float, genes.x, job->at_values);
    points->y = KC_GENE_ARRAY(float, genes.y, job->at_values);
    kc_word usable[KC_MAX_MASK_WORDS], scratch[2 * KC_MAX_MASK_WORDS];
    const unsigned short *columns = kc_layout_columns(table);
    const uint8_t *removed = labels ? labels + KC_DIVIDE_UP(job->samples, 8) : NULL;
    kc_mask_usable(job, genes, usable, scratch);
    for (int w = 0; w < job->mask_words; w++)
        for (kc_word bits = usable[w]; bits; bits &= bits - 1) {
            int place = 32 * w + kc_lowest_bit(bits), sample = columns[place];
            int is_member = !labels || (labels[sample / 8] >> sample % 8 & 1);
            int is_outlier = removed && (removed[sample / 8] >> sample % 8 & 1);
            points->members[members] = points->others[others] = (uint16_t)place;
            members += is_member;
            others += !is_member & !is_outlier;
        }
    points->member_count = members;
    points->other_count = others;
}

void kc_points_free(kc_points *points)
{
    free(points->members);
    free(points->others);
    *points = (kc_points){0};
}
