/* Which cells of a file of gene sets hold the sets, and which their genes. */
#ifndef KC_ANALYSIS_MODULES_SET_LAYOUT_H
#define KC_ANALYSIS_MODULES_SET_LAYOUT_H

#include "analysis/modules/gene_sets.h"
#include "io/annotations/gene_rows.h"

typedef struct {
    bool is_gmt;                    /* genes fill each line from their column on */
    int32_t set, gene, description; /* columns; the last may be -1 */
    int32_t first_line;             /* that is no heading */
    bool is_across;                 /* the first line names a set for each column */
} kc_set_layout;

kc_status kc_set_layout_choose(kc_set_layout *layout, kc_gene_rows *rows,
                               const kc_gene_set_file *file, kc_error *error) KC_MUST_USE;

#endif
