/* The inside of a gene table, for the code that fills it and the back ends that read it. */
#ifndef KC_CORE_MODEL_TABLE_LAYOUT_H
#define KC_CORE_MODEL_TABLE_LAYOUT_H

#include "core/model/gene_table.h"
#include "kernels/job.h"

/* A stored r is within 1e-7 of the exact one; this is the width of the borderline on each side. */
#define KC_BORDERLINE_WIDTH 1e-6

typedef enum { KC_SCREEN_OFF, KC_SCREEN_COMPLETE, KC_SCREEN_MASKED } kc_screen_kind;

/* The header. The samples' places and columns follow it, and then the gene records. */
struct kc_gene_table {
    kc_params params;
    kc_job job;
    int32_t genes;
    kc_gene_table_kind kind;
    kc_screen_kind screen;
    size_t records_offset, size;
};

/* The header for this shape, with `screen` not yet known. */
kc_gene_table kc_gene_table_plan(const kc_params *params, int32_t genes, int32_t samples,
                                 kc_gene_table_kind kind);

/* The canonical place of each of the user's samples. */
static inline const unsigned short *kc_gene_table_places(const kc_gene_table *table)
{
    return (const unsigned short *)(table + 1);
}

/* The user's sample at each canonical place. */
static inline const unsigned short *kc_gene_table_columns(const kc_gene_table *table)
{
    return kc_gene_table_places(table) + table->job.samples;
}

static inline const kc_word *kc_gene_table_records(const kc_gene_table *table)
{
    return (const kc_word *)((const char *)table + table->records_offset);
}

static inline const kc_gene *kc_gene_table_gene(const kc_gene_table *table, int32_t gene)
{
    return kc_gene_at(&table->job, kc_gene_table_records(table), gene);
}

static inline size_t kc_gene_table_record_bytes(const kc_gene_table *table)
{
    return (size_t)table->job.gene_words * sizeof(kc_word);
}

enum { KC_MAX_MASK_WORDS = (KC_MAX_SAMPLES + 31) / 32 };

static inline bool kc_gene_table_has_bit(const kc_word *mask, int place)
{
    return mask[place / 32] >> (place % 32) & 1;
}

#endif
