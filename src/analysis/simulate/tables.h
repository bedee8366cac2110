/* A simulation as tab-separated text: the matrix, the truth, and the samples' annotations. */
#ifndef KC_ANALYSIS_SIMULATE_TABLES_H
#define KC_ANALYSIS_SIMULATE_TABLES_H

#include "analysis/simulate/simulation.h"
#include "core/output.h"

/* The bytes do not depend on `threads` (0: every core). */
kc_status kc_tables_write_matrix(const kc_simulation *simulation, bool gzip, int threads,
                                 kc_output *output, kc_error *error) KC_MUST_USE;

/* Failed writes stay on the stream, for its commit to report. */
void kc_tables_print_truth(const kc_simulation *simulation, FILE *stream);
void kc_tables_print_annotations(const kc_simulation *simulation, FILE *stream);

#endif
