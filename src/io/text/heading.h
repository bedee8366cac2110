/* What the heading of a column says about it, whatever its case and punctuation. */
#ifndef KC_IO_TEXT_HEADING_H
#define KC_IO_TEXT_HEADING_H

#include "io/text/span.h"

typedef enum {
    KC_HEADING_OTHER,
    KC_HEADING_EMPTY,      /* or a program's stand-in for that */
    KC_HEADING_GENE,       /* gene, ID, probe */
    KC_HEADING_SAMPLE,     /* sample, cell, barcode */
    KC_HEADING_CHROMOSOME, /* chr */
    KC_HEADING_POSITION,   /* start, end: about the gene if a chromosome stands beside them */
    KC_HEADING_PROPERTY,   /* length, description, Entrez ID */
    KC_HEADING_STATISTIC,  /* log2FoldChange, padj */
    KC_HEADING_MEASURE,    /* TPM, NumReads: one of several figures for a single sample */
} kc_heading;

kc_heading kc_heading_classify(kc_span heading);

/* Whether a column with this heading is no sample, even if it holds numbers. */
static inline bool kc_heading_describes_gene(kc_heading heading, bool has_chromosome)
{
    return heading == KC_HEADING_GENE || heading == KC_HEADING_CHROMOSOME ||
           heading == KC_HEADING_PROPERTY || heading == KC_HEADING_STATISTIC ||
           (heading == KC_HEADING_POSITION && has_chromosome);
}

/* Whether it has the shape of a well-known database's gene or probe identifiers. */
bool kc_heading_is_gene_id(const char *name);

#endif
