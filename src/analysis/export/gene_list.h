/* Finds the genes that a user lists, by name or by symbol. Both functions set marks in `marks`, one
 * for each gene. */
#ifndef KC_ANALYSIS_EXPORT_GENE_LIST_H
#define KC_ANALYSIS_EXPORT_GENE_LIST_H

#include "io/annotations/gene_info.h"

/* One name, or several with commas between them. An unknown name is an error. */
kc_status kc_gene_list_parse(const kc_names *genes, const kc_gene_info *info, const char *text,
                             bool *marks, kc_error *error) KC_MUST_USE;

/* A name a line, alone or in the column of a table that has the most. Lists are often made for
 * other data, so unknown names get a warning; it is an error if none is known. */
kc_status kc_gene_list_read(const kc_names *genes, const kc_gene_info *info, const char *path,
                            bool *marks, kc_error *error) KC_MUST_USE;

#endif
