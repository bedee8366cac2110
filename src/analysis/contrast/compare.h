/* Joins the two groups' links, and tests each pair that is a link in either. */
#ifndef KC_ANALYSIS_CONTRAST_COMPARE_H
#define KC_ANALYSIS_CONTRAST_COMPARE_H

#include "analysis/conditions/donors.h"
#include "analysis/contrast/contrast.h"
#include "analysis/contrast/links.h"
#include "core/stats/qvalues.h"

/* The pairs of some sources, and where the ones that may have changed lie in the spool. */
typedef struct {
    int32_t begin, end;
    int64_t offset, count;
    bool is_tested; /* by an earlier run */
} kc_contrast_block;

/* Start with {.spool.output = ...}, and the links. */
typedef struct {
    kc_links links[2];
    kc_links others[2]; /* in each group, the r of the pairs that are links only in the other */
    kc_donors donors;   /* of group A's samples by name, and then of B's */
    kc_scratch spool;   /* of kc_contrast_link */
    kc_contrast_block *blocks; /* in order */
    int64_t block_count;
    kc_qvalues *family;
} kc_contrast_comparison;

/* Takes the matrices and the number of pairs from the outcome, and sets its candidates and untested
 * ones. `threads` is at least 1. Free the comparison also after a failure. */
kc_status kc_contrast_comparison_make(kc_contrast_comparison *comparison,
                                      const kc_contrast_options *options,
                                      const kc_journal_folder *journals, const kc_run_job *job,
                                      int threads, kc_contrast_outcome *outcome,
                                      kc_error *error) KC_MUST_USE;

void kc_contrast_comparison_free(kc_contrast_comparison *comparison);

#endif
