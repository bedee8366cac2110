#include "core/model/exact.h"

#include "core/model/table_layout.h"
#include "kernels/measures.h"

#define ON_THE_BOUND 1e-12

static bool has_label(const uint8_t *bitmap, int sample)
{
    return bitmap[sample / 8] >> (sample % 8) & 1;
}

static kc_gene_pair genes_of(const kc_gene_table *table, kc_pair pair)
{
    return kc_genes_of(&table->job, kc_gene_table_records(table), pair);
}

static bool both_have(kc_gene_pair genes, int mask_offset, int place)
{
    return kc_gene_table_has_bit(KC_GENE_ARRAY(kc_word, genes.x, mask_offset), place) &&
           kc_gene_table_has_bit(KC_GENE_ARRAY(kc_word, genes.y, mask_offset), place);
}

int kc_exact_usable(const kc_gene_table *table, kc_pair pair, const uint8_t *labels,
                    kc_word *usable, kc_word *scratch)
{
    if (kc_exact_has_preout(&table->params, labels) == table->job.preout)
        return kc_mask_usable(&table->job, genes_of(table, pair), usable, scratch);
    kc_job with_outliers = table->job;
    with_outliers.preout = false;
    return kc_mask_usable(&with_outliers, genes_of(table, pair), usable, scratch);
}

void kc_exact_codes(const kc_gene_table *table, kc_pair pair, const uint8_t *labels, char *codes)
{
    const kc_job *job = &table->job;
    kc_gene_pair genes = genes_of(table, pair);
    kc_word usable[KC_MAX_MASK_WORDS], scratch[2 * KC_MAX_MASK_WORDS];
    const unsigned short *columns = kc_gene_table_columns(table);
    kc_exact_usable(table, pair, labels, usable, scratch);

    memset(codes, KC_CODE_MEMBER, (size_t)job->samples);
    if (labels) {
        const uint8_t *removed = labels + KC_DIVIDE_UP(job->samples, 8);
        for (int s = 0; s < job->samples; s++)
            codes[s] = (char)(has_label(removed, s) ? KC_CODE_POST_OUTLIER
                                                    : KC_CODE_OTHER_CLUSTER + has_label(labels, s));
    }
    for (int w = 0; w < job->mask_words; w++)
        for (kc_word left_out = ~usable[w]; left_out; left_out &= left_out - 1) {
            int place = 32 * w + kc_lowest_bit(left_out);
            if (place >= job->samples)
                break;
            codes[columns[place]] = both_have(genes, job->at_present, place)  ? KC_CODE_PRE_OUTLIER
                                    : both_have(genes, job->at_finite, place) ? KC_CODE_OUT_OF_RANGE
                                                                              : KC_CODE_MISSING;
        }
}

double kc_exact_r(const kc_gene_table *table, kc_pair pair, const uint8_t *labels)
{
    const kc_job *job = &table->job;
    kc_gene_pair genes = genes_of(table, pair);
    kc_word members[KC_MAX_MASK_WORDS], scratch[2 * (2 * KC_MAX_MASK_WORDS + 1)];
    int count = kc_exact_usable(table, pair, labels, members, scratch);
    for (int s = 0; labels && s < job->samples; s++) {
        int place = kc_gene_table_places(table)[s];
        if (!has_label(labels, s) && kc_gene_table_has_bit(members, place)) {
            members[place / 32] &= ~(1u << place % 32);
            count--;
        }
    }
    if (count == 0)
        return NAN;
    const kc_measure *measure = kc_measure_of(job->corrmethod);
    double r = measure->careful
                   ? measure->careful(job, genes, members, count)
                   : kc_correlate(job->corrmethod, job, genes, members, count, scratch);
    return r == KC_NO_CORRELATION ? NAN : r;
}

kc_bounds_verdict kc_exact_classify(float r, double mincorr, double maxcorr)
{
    /* Twice the workers' width, so that all they pass on is inside or borderline. */
    double strength = fabsf(r), width = 2 * KC_BORDERLINE_WIDTH;
    if (!(strength >= mincorr - width && strength <= maxcorr + width))
        return KC_BOUNDS_OUTSIDE;
    bool near_min = mincorr > 0 && strength < mincorr + width;
    bool near_max = maxcorr < 1 && strength > maxcorr - width;
    return near_min || near_max ? KC_BOUNDS_BORDERLINE : KC_BOUNDS_INSIDE;
}

bool kc_exact_within(const kc_gene_table *table, const kc_edge *edge, const uint8_t *labels,
                     double mincorr, double maxcorr)
{
    kc_bounds_verdict verdict = kc_exact_classify(edge->r, mincorr, maxcorr);
    if (verdict != KC_BOUNDS_BORDERLINE)
        return verdict == KC_BOUNDS_INSIDE;
    double strength = fabs(kc_exact_r(table, (kc_pair){edge->source, edge->target}, labels));
    return strength >= mincorr - ON_THE_BOUND && strength <= maxcorr + ON_THE_BOUND;
}

void kc_exact_settle(const kc_gene_table *table, kc_edges *edges, kc_borderline_counts *counts)
{
    double mincorr = table->params.mincorr, maxcorr = table->params.maxcorr;
    size_t kept = 0, read_offset = 0, write_offset = 0;
    for (size_t i = 0; i < edges->count; i++) {
        kc_edge edge = edges->items[i];
        const uint8_t *labels = kc_edges_next_labels(edges, &edge, &read_offset);
        if (kc_exact_classify(edge.r, mincorr, maxcorr) != KC_BOUNDS_INSIDE) {
            bool within = kc_exact_within(table, &edge, labels, mincorr, maxcorr);
            counts->kept += within;
            counts->dropped += !within;
            if (!within)
                continue;
        }
        if (labels && kept != i)
            memmove(edges->labels.data + write_offset, labels, edges->label_bytes);
        write_offset += labels ? edges->label_bytes : 0;
        edges->items[kept++] = edge;
    }
    edges->count = kept;
    edges->labels.length = write_offset;
}
