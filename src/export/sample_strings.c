#include "export/sample_strings.h"

#include "base/parallel.h"
#include "kernels/masks.h"
#include "model/layout.h"

#ifdef __x86_64__
#define FOR_EACH_CPU __attribute__((target_clones("avx2", "default")))
#else
#define FOR_EACH_CPU
#endif

enum { GENES_PER_TASK = 256, VECTOR = KC_STRINGS_SLACK };

/* A gene's own outliers are the pair's too, if its partner lacks none of its samples. */
enum { OWN_OUTLIER = 1, OUT_OF_RANGE = 2, MISSING = 4 };

struct kc_strings {
    const kc_table *table;
    size_t stride;
    uint64_t spread[256]; /* a byte's bits, one to a byte */
    uint8_t flags[];      /* for each gene and sample, in the user's order */
};

static kc_status flag_genes(void *context, int64_t task, int thread, kc_error *error)
{
    kc_strings *strings = context;
    const kc_table *table = strings->table;
    const kc_job *job = &table->job;
    for (int64_t number = task * GENES_PER_TASK;
         number < KC_MIN((task + 1) * GENES_PER_TASK, table->genes); number++) {
        const kc_gene *gene = kc_layout_gene(table, (int32_t)number);
        const kc_word *present = KC_GENE_ARRAY(kc_word, gene, job->at_present);
        const kc_word *finite = KC_GENE_ARRAY(kc_word, gene, job->at_finite);
        kc_word outliers[KC_MAX_MASK_WORDS], scratch[KC_MAX_MASK_WORDS];
        kc_mask_clear(job, outliers);
        if (job->preout && gene->present > 0)
            kc_mask_outliers(job, gene, present, gene->present, outliers, scratch);
        uint8_t *flags = strings->flags + (size_t)number * strings->stride;
        for (int place = 0; place < job->samples; place++)
            flags[kc_layout_columns(table)[place]] =
                (uint8_t)(kc_layout_has_bit(outliers, place) * OWN_OUTLIER +
                          !kc_layout_has_bit(present, place) * OUT_OF_RANGE +
                          !kc_layout_has_bit(finite, place) * MISSING);
    }
    (void)thread;
    (void)error;
    return KC_OK;
}

kc_status kc_strings_create(kc_strings **created, const kc_table *table, int threads,
                            kc_error *error)
{
    size_t stride = KC_ROUND_UP((size_t)table->job.samples, VECTOR);
    kc_strings *strings = *created =
        kc_memory_zeroed(sizeof *strings + (size_t)table->genes * stride, 1, error);
    if (!strings)
        return KC_FAILED;
    strings->table = table;
    strings->stride = stride;
    for (unsigned byte = 0; byte < 256; byte++)
        for (unsigned bit = 0; bit < 8; bit++)
            strings->spread[byte] |= (uint64_t)(byte >> bit & 1) << 8 * bit;
    return kc_parallel_for(threads, KC_DIVIDE_UP((int64_t)table->genes, GENES_PER_TASK), flag_genes,
                           strings, error);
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
                               const uint8_t *restrict y, uint8_t keep_y, bool has_labels)
{
    for (int i = 0; i < VECTOR; i++) {
        uint8_t flags = (x[i] & keep_x) | (y[i] & keep_y);
        char code = codes[i];
        code = has_labels ? code : KC_CODE_MEMBER;
        code = flags & OWN_OUTLIER ? KC_CODE_PRE_OUTLIER : code;
        code = flags & OUT_OF_RANGE ? KC_CODE_OUT_OF_RANGE : code;
        codes[i] = flags & MISSING ? KC_CODE_MISSING : code;
    }
}

FOR_EACH_CPU static void write_codes(const kc_strings *strings, kc_pair pair, const uint8_t *labels,
                                     char *codes)
{
    const kc_table *table = strings->table;
    const kc_job *job = &table->job;
    const kc_gene *genes[] = {kc_layout_gene(table, pair.source),
                              kc_layout_gene(table, pair.target)};
    kc_word both[KC_MAX_MASK_WORDS], outliers[KC_MAX_MASK_WORDS], scratch[KC_MAX_MASK_WORDS];
    int count = 0;
    for (int w = 0; w < job->mask_words; w++) {
        both[w] = KC_GENE_ARRAY(kc_word, genes[0], job->at_present)[w] &
                  KC_GENE_ARRAY(kc_word, genes[1], job->at_present)[w];
        outliers[w] = 0;
        count += kc_popcount(both[w]);
    }
    uint8_t keep[] = {0xff, 0xff};
    for (int i = 0; i < 2; i++)
        if (job->preout && count > 0 && count < genes[i]->present) {
            keep[i] ^= OWN_OUTLIER;
            kc_mask_outliers(job, genes[i], both, count, outliers, scratch);
        }

    if (labels)
        write_labels(strings, labels, codes);
    const uint8_t *x = strings->flags + (size_t)pair.source * strings->stride;
    const uint8_t *y = strings->flags + (size_t)pair.target * strings->stride;
    for (size_t s = 0; s < strings->stride; s += VECTOR)
        write_flags(codes + s, x + s, keep[0], y + s, keep[1], labels != NULL);
    const unsigned short *columns = kc_layout_columns(table);
    for (int w = 0; (keep[0] & keep[1]) != 0xff && w < job->mask_words; w++)
        for (kc_word left = outliers[w]; left; left &= left - 1)
            codes[columns[32 * w + kc_lowest_bit(left)]] = KC_CODE_PRE_OUTLIER;
}

void kc_strings_write(const kc_strings *strings, kc_pair pair, const uint8_t *labels, char *codes)
{
    write_codes(strings, pair, labels, codes);
}
