/* The rows of a user's list or table of genes. Where the known genes stand tells its layout. */
#ifndef KC_IO_ANNOTATIONS_GENE_ROWS_H
#define KC_IO_ANNOTATIONS_GENE_ROWS_H

#include "io/annotations/gene_index.h"
#include "io/text/source.h"

enum { KC_GENE_ROWS_COLUMNS = 64 }; /* that are looked at */

/* Of the first lines that have a known gene. */
typedef struct {
    int32_t lines;
    int32_t in_column[KC_GENE_ROWS_COLUMNS];
} kc_gene_hits;

typedef struct {
    kc_names lines; /* without comments and blank ones */
    char delimiter;
    kc_gene_hits hits;
    int32_t column; /* the first of those with the most */
    kc_names cells; /* of the line that was split last */
    kc_gene_index index;
} kc_gene_rows;

/* Close the rows also after a failure. Errors do not name the file. */
kc_status kc_gene_rows_open(kc_gene_rows *rows, const char *path, const kc_names *genes,
                            const kc_gene_info *info, kc_error *error) KC_MUST_USE;

kc_status kc_gene_rows_split(kc_gene_rows *rows, int32_t line, kc_error *error) KC_MUST_USE;

/* Of the line that was split last; empty past its end. */
static inline kc_span kc_gene_rows_cell(const kc_gene_rows *rows, int32_t column)
{
    return column >= 0 && column < rows->cells.count ? kc_clean_span(&rows->cells, column)
                                                     : kc_span_of("");
}

/* Takes the next known word from a cell, which may list several; it matches none at the end. */
kc_gene_match kc_gene_rows_next_gene(const kc_gene_rows *rows, kc_span *rest);

void kc_gene_rows_close(kc_gene_rows *rows);

#endif
