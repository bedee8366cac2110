/* What is known of genes besides their names: symbols and descriptions. */
#ifndef KC_IO_ANNOTATIONS_GENE_INFO_H
#define KC_IO_ANNOTATIONS_GENE_INFO_H

#include "core/model/names.h"
#include "io/text/span.h"

#include <stdio.h>

#define KC_GENE_INFO_FILE "symbols.tsv" /* in a results folder */

enum { KC_GENE_SYMBOL, KC_GENE_DESCRIPTION, KC_GENE_TEXTS };

/* A zeroed one is empty. Genes are looked up by name, so it outlasts any filter of a matrix. */
typedef struct {
    kc_names genes;
    int32_t *sorted;
    kc_names texts[KC_GENE_TEXTS]; /* each is empty, or has a text for every gene */
    int merits[KC_GENE_TEXTS];     /* of the columns that they came from */
} kc_gene_info;

/* Whether a column with this heading may hold symbols or descriptions. */
bool kc_gene_info_wants(kc_span heading);

/* Takes a column, with a cell for each gene, if it holds symbols or descriptions, and is headed
 * more plainly so than those before it. Every column offered must have the same genes. */
kc_status kc_gene_info_offer(kc_gene_info *info, const kc_names *genes, kc_span heading,
                             const kc_names *cells, kc_error *error) KC_MUST_USE;

/* Replaces `info` with what a user's table says of these genes. It is an error if that is nothing.
 */
kc_status kc_gene_info_read(kc_gene_info *info, const char *path, const kc_names *genes,
                            kc_error *error) KC_MUST_USE;

/* The same for the table of the results folder whose network this is, if there is one. */
kc_status kc_gene_info_read_beside(kc_gene_info *info, const char *network, const kc_names *genes,
                                   kc_error *error) KC_MUST_USE;

/* That table. Write errors stay on the stream. */
void kc_gene_info_print(const kc_gene_info *info, const kc_names *genes, FILE *stream);

/* Empty if the gene has none. */
const char *kc_gene_info_symbol(const kc_gene_info *info, const char *gene);
const char *kc_gene_info_description(const kc_gene_info *info, const char *gene);

/* What people are shown: the symbol, or else the name. */
const char *kc_gene_info_label(const kc_gene_info *info, const char *gene);

static inline bool kc_gene_info_has(const kc_gene_info *info, int text)
{
    return info->texts[text].count > 0;
}

/* For KC_CELL_TEXT, in a column that a table has only if some gene has such a text: the label or
 * the description, or else NULL. */
const char *kc_gene_info_cell(const kc_gene_info *info, int text, const char *gene);

/* Both such cells, for the end of a KC_TABLE_ROW. */
#define KC_GENE_INFO_CELLS(info, gene)                                                             \
    KC_CELL_TEXT(kc_gene_info_cell(info, KC_GENE_SYMBOL, gene)),                                   \
        KC_CELL_TEXT(kc_gene_info_cell(info, KC_GENE_DESCRIPTION, gene))

/* The end of that table's line of headings. */
const char *kc_gene_info_headings(const kc_gene_info *info);

void kc_gene_info_free(kc_gene_info *info);

#endif
