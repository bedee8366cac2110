/* Users' gene sets: a GMT file, or a table with a set and a gene on each row. */
#ifndef KC_ANALYSIS_MODULES_GENE_SETS_H
#define KC_ANALYSIS_MODULES_GENE_SETS_H

#include "io/annotations/gene_info.h"

enum { KC_SETS_AUTO, KC_SETS_GMT, KC_SETS_SET_GENE, KC_SETS_GENE_SET, KC_SETS_LAYOUTS };

/* What users type for each constant, in its order, ended by NULL. */
extern const char *const kc_gene_set_layout_names[];

typedef struct {
    const char *path;
    int32_t layout;         /* KC_SETS_* */
    const char *set_column; /* of a table, by heading or number; or NULL */
} kc_gene_set_file;

/* The sets that hold a known gene, in order of name. A zeroed one is empty. */
typedef struct {
    kc_names names, descriptions;
    int64_t *starts; /* of each set's genes, and the end of the last */
    int32_t *genes;  /* rising, as places in order of name, like a graph's vertices */
} kc_gene_sets;

/* Rows with the same name make one set. It is an error if no name is among `genes`. Free the sets
 * also after a failure. */
kc_status kc_gene_sets_read(kc_gene_sets *sets, const kc_gene_set_file *file, const kc_names *genes,
                            const kc_gene_info *info, kc_error *error) KC_MUST_USE;

void kc_gene_sets_free(kc_gene_sets *sets);

#endif
