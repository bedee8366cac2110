/* What a name or a heading hints at. A hint may choose among readings, but leaves nothing out. */
#ifndef KC_IO_TEXT_HEADING_H
#define KC_IO_TEXT_HEADING_H

#include "io/text/span.h"

#include <stdint.h>

typedef enum {
    KC_HEADING_OTHER,
    KC_HEADING_EMPTY,  /* or a program's stand-in for that */
    KC_HEADING_GENE,   /* gene, ID, probe */
    KC_HEADING_SAMPLE, /* sample, cell, barcode */
} kc_heading;

/* For the heading of a column of names, whatever its case and punctuation. */
kc_heading kc_heading_classify(kc_span heading);

/* Equal for names of one series, which differ only in numbers, codes and lone letters: WT_1 and
 * WT_12, rep_a and rep_b, or two cell barcodes. Unless `is_strict`, so are WT1 and N50. */
uint64_t kc_heading_series(kc_span name, bool is_strict);

/* Whether it has the shape of a well-known database's gene or probe identifiers. */
bool kc_heading_is_gene_id(const char *name);

/* A key of the accession of a sample or run that starts the name or follows a word in it, from a
 * public archive or project; or 0. */
uint64_t kc_heading_sample_accession(kc_span name);

#endif
