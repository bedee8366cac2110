#include "core/model/sample_strings.h"

#include "core/model/gene.h"
#include "core/parallel.h"
#include "kernels/masks.h"

enum { GENES_PER_TASK = 256, VECTOR = KC_STRINGS_SLACK };

/* A gene's own outliers are the pair's too, if its partner lacks none of its samples. */
enum { OWN_OUTLIER = 1, OUT_OF_RANGE = 2, MISSING = 4 };

struct kc_strings {
    const kc_gene_table *table;
    uint64_t spread[256]; /* a byte's bits, one to a byte */
    size_t stride;
    uint8_t *flags; /* for each gene and sample, in the user's order */
    size_t *gap_starts;
    unsigned short
        *gaps; /* each gene's samples that are not present; quicker to walk than a mask */
};

/* Marks the gene's outliers among the `count` samples that `sorted` has, as kc_mask_outliers
 * finds them, and any other sample that lies as far out. */
KC_INLINE void mark_outliers(const kc_gene_table *table, const kc_gene *gene, const kc_word *sorted,
                             int count, uint8_t *marks, uint8_t mark)
{
    const float *values = KC_GENE_ARRAY(float, gene, table->job.at_values);
    const unsigned short *order = KC_GENE_ARRAY(unsigned short, gene, table->job.at_order);
    const unsigned short *columns = kc_gene_table_columns(table);
    float lower, upper;
    kc_mask_fences(&table->job, gene, sorted, count, &lower, &upper);
    for (int place = 0; values[order[place]] < lower; place++)
        marks[columns[order[place]]] = mark;
    for (int place = gene->present - 1; values[order[place]] > upper; place--)
        marks[columns[order[place]]] = mark;
}

static kc_status flag_genes(void *context, int64_t task, int thread, kc_error *error)
{
    kc_strings *strings = context;
    const kc_gene_table *table = strings->table;
    const kc_job *job = &table->job;
    kc_word all[KC_MAX_MASK_WORDS];
    memset(all, 0xff, sizeof all);
    for (int64_t number = task * GENES_PER_TASK;
         number < KC_MIN((task + 1) * GENES_PER_TASK, table->genes); number++) {
        const kc_gene *gene = kc_gene_table_gene(table, (int32_t)number);
        const kc_word *present = KC_GENE_ARRAY(kc_word, gene, job->at_present);
        const kc_word *finite = KC_GENE_ARRAY(kc_word, gene, job->at_finite);
        uint8_t *flags = strings->flags + (size_t)number * strings->stride;
        unsigned short *gap = strings->gaps + strings->gap_starts[number];
        for (int place = 0; place < job->samples; place++)
            if (!kc_gene_table_has_bit(present, place)) {
                flags[kc_gene_table_columns(table)[place]] =
                    kc_gene_table_has_bit(finite, place) ? OUT_OF_RANGE : MISSING;
                *gap++ = (unsigned short)place;
            }
        if (job->preout && gene->present > 0)
            mark_outliers(table, gene, all, gene->present, flags, OWN_OUTLIER);
    }
    (void)thread;
    (void)error;
    return KC_OK;
}

kc_status kc_strings_create(kc_strings **created, const kc_gene_table *table, int threads,
                            kc_error *error)
{
    size_t genes = (size_t)table->genes;
    KC_CHECK(KC_ALLOCATE(*created, 1, error));
    kc_strings *strings = *created;
    strings->table = table;
    strings->stride = KC_ROUND_UP((size_t)table->job.samples, VECTOR);
    for (unsigned byte = 0; byte < 256; byte++)
        for (unsigned bit = 0; bit < 8; bit++)
            strings->spread[byte] |= (uint64_t)(byte >> bit & 1) << 8 * bit;
    KC_CHECK(KC_ALLOCATE(strings->flags, genes * strings->stride, error));
    KC_CHECK(KC_ALLOCATE(strings->gap_starts, genes + 1, error));
    for (int32_t gene = 0; gene < table->genes; gene++)
        strings->gap_starts[gene + 1] =
            strings->gap_starts[gene] +
            (size_t)(table->job.samples - kc_gene_table_gene(table, gene)->present);
    KC_CHECK(KC_ALLOCATE(strings->gaps, strings->gap_starts[genes], error));
    return kc_parallel_for(threads, (int64_t)KC_DIVIDE_UP(genes, GENES_PER_TASK), flag_genes,
                           strings, error);
}

void kc_strings_free(kc_strings *strings)
{
    if (!strings)
        return;
    free(strings->flags);
    free(strings->gap_starts);
    free(strings->gaps);
    free(strings);
}

static inline void write_labels(const kc_strings *strings, const uint8_t *labels, char *codes)
{
    const uint64_t ones = 0x0101010101010101u;
    size_t width = KC_DIVIDE_UP((size_t)strings->table->job.samples, 8);
    for (size_t i = 0; i < width; i++) {
        uint64_t eight =
            ones * KC_CODE_OTHER_CLUSTER + strings->spread[labels[i] & ~labels[width + i]] +
            strings->spread[labels[width + i]] * (KC_CODE_POST_OUTLIER - KC_CODE_OTHER_CLUSTER);
        memcpy(codes + 8 * i, &eight, sizeof eight);
    }
}

/* Of a fixed length, so that the compiler makes it a few vector instructions. */
static inline void write_flags(char *restrict codes, const uint8_t *restrict x, uint8_t keep_x,
                               const uint8_t *restrict y, uint8_t keep_y)
{
    for (int i = 0; i < VECTOR; i++) {
        uint8_t flags = (x[i] & keep_x) | (y[i] & keep_y);
        char code = codes[i];
        code = flags & OWN_OUTLIER ? KC_CODE_PRE_OUTLIER : code;
        code = flags & OUT_OF_RANGE ? KC_CODE_OUT_OF_RANGE : code;
        codes[i] = flags & MISSING ? KC_CODE_MISSING : code;
    }
}

/* Marks the gene's outliers if its partner's gaps could move them. Returns the flags that hold. */
KC_INLINE uint8_t redo_outliers(const kc_strings *strings, int32_t number, int32_t partner,
                                char *codes)
{
    const kc_job *job = &strings->table->job;
    size_t first = strings->gap_starts[partner], end = strings->gap_starts[partner + 1];
    if (first == end)
        return OWN_OUTLIER | OUT_OF_RANGE | MISSING;
    const kc_gene *gene = kc_gene_table_gene(strings->table, number);
    const kc_word *present = KC_GENE_ARRAY(kc_word, gene, job->at_present);
    const unsigned short *position = KC_GENE_ARRAY(unsigned short, gene, job->at_position);
    kc_word sorted[KC_MAX_MASK_WORDS];
    int count = gene->present;
    memset(sorted, 0xff, (size_t)job->mask_words * sizeof *sorted);
    for (size_t i = first; i < end; i++) {
        kc_word is_lost = kc_gene_table_has_bit(present, strings->gaps[i]);
        unsigned place = position[strings->gaps[i]] * is_lost;
        sorted[place / 32] ^= is_lost << place % 32;
        count -= (int)is_lost;
    }
    if (count > 0)
        mark_outliers(strings->table, gene, sorted, count, (uint8_t *)codes, KC_CODE_PRE_OUTLIER);
    return OUT_OF_RANGE | MISSING;
}

KC_ALSO_WIDE static void write_codes(const kc_strings *strings, kc_pair pair, const uint8_t *labels,
                                     char *codes)
{
    if (labels)
        write_labels(strings, labels, codes);
    else
        memset(codes, KC_CODE_MEMBER, strings->stride);
    uint8_t keep_x = OUT_OF_RANGE | MISSING, keep_y = keep_x;
    if (kc_exact_has_preout(&strings->table->params, labels)) {
        keep_x = redo_outliers(strings, pair.source, pair.target, codes);
        keep_y = redo_outliers(strings, pair.target, pair.source, codes);
    }
    const uint8_t *x = strings->flags + (size_t)pair.source * strings->stride;
    const uint8_t *y = strings->flags + (size_t)pair.target * strings->stride;
    for (size_t s = 0; s < strings->stride; s += VECTOR)
        write_flags(codes + s, x + s, keep_x, y + s, keep_y);
}

void kc_strings_write(const kc_strings *strings, kc_pair pair, const uint8_t *labels, char *codes)
{
    write_codes(strings, pair, labels, codes);
}
