/* The network that a step reads, and what the step may ask of it besides its edges. */
#ifndef KC_ANALYSIS_EDGE_PASS_INPUT_H
#define KC_ANALYSIS_EDGE_PASS_INPUT_H

#include "core/model/gene_table.h"
#include "io/network/reader.h"

/* A zeroed one may be closed. */
typedef struct {
    const char *path; /* the caller's */
    int threads;      /* at least 1 */
    kc_network_reader *reader;
    const kc_network_info *info;
    kc_matrix matrix; /* empty until it is loaded */
    bool is_matrix_lent;
    kc_gene_table *table; /* NULL until it is loaded; for core/model/exact.h */
} kc_pass_input;

/* `threads` 0 means every core. Close the input also after a failure. */
kc_status kc_pass_open(kc_pass_input *input, const char *path, int threads,
                       kc_error *error) KC_MUST_USE;
void kc_pass_close(kc_pass_input *input);

/* Saves reading the matrix again, for a caller that holds it for as long as the input is open. */
static inline void kc_pass_lend_matrix(kc_pass_input *input, const kc_matrix *matrix)
{
    input->matrix = *matrix;
    input->is_matrix_lent = true;
}

/* For passes over a network that the caller has open. Load nothing into it, and do not close it. */
static inline kc_pass_input kc_pass_borrow(kc_network_reader *reader, int threads)
{
    return (kc_pass_input){NULL, threads, reader, .info = kc_network_reader_info(reader)};
}

/* Each does its work once. The table brings the matrix with it. */
kc_status kc_pass_load_matrix(kc_pass_input *input, kc_error *error) KC_MUST_USE;
kc_status kc_pass_load_table(kc_pass_input *input, kc_error *error) KC_MUST_USE;

/* Refuses a network that --top-n or --top-k selected, for a `command` that needs every edge. */
kc_status kc_pass_require_every_edge(const kc_pass_input *input, const char *command,
                                     kc_error *error) KC_MUST_USE;

/* The number of the extra column with this name, or -1. */
int32_t kc_pass_find_column(const kc_pass_input *input, const char *name);

#endif
