/* Which links differ between two groups of samples; kincc-contrast(1) gives the method. */
#ifndef KC_ANALYSIS_CONTRAST_CONTRAST_H
#define KC_ANALYSIS_CONTRAST_CONTRAST_H

#include "analysis/contrast/plan.h"
#include "core/output.h"
#include "engine/engine.h"

typedef enum { KC_LINK_GAINED, KC_LINK_LOST, KC_LINK_REVERSED, KC_LINK_CHANGES } kc_link_change;

extern const char *const kc_link_change_names[KC_LINK_CHANGES];

enum { KC_CONTRAST_LEAST_SAMPLES = 5, KC_CONTRAST_BINS = 50, KC_CONTRAST_BEST = 2 };

typedef struct {
    kc_params params; /* without mixtures; a negative mincorr is chosen from the groups' sizes */
    double max_q;
} kc_contrast_options;

typedef struct {
    const kc_matrix *matrix;
    const kc_gene_info *gene_info;
    const kc_contrast_plan *plan;
    const kc_annotation *donor; /* or NULL */
    bool lacks_donors;          /* of cells, so links are listed with no p or q */
    kc_output *pairs, *genes;   /* open; `genes` may be NULL. A name in .gz gets gzip. */
} kc_contrast_data;

/* A pair in both groups. */
typedef struct {
    kc_pair pair; /* among the outcome's genes */
    float r[2];
    int32_t sizes[2];
    double log_p;
} kc_contrast_link;

typedef struct {
    int32_t gene;
    int64_t changes[KC_LINK_CHANGES];
    double rewiring; /* the sum of |difference| over its changed links */
} kc_rewired_gene;

/* A zeroed one is empty. */
typedef struct {
    kc_matrix groups[2]; /* the genes that could be tested, in order of name; no values stay */
    double mincorr;
    int64_t pairs, candidates; /* the second are links in either group */
    int64_t untested;          /* candidates with no r in the other group */
    int64_t changes[KC_LINK_CHANGES];
    kc_rewired_gene *ranking; /* every gene, the most rewired first */
    /* For pictures: the changed links with the least p, and which bins of r in A and B hold any. */
    int best_count;
    kc_contrast_link best[KC_CONTRAST_BEST];
    uint8_t bins[KC_CONTRAST_BINS][KC_CONTRAST_BINS]; /* a bit for each kc_link_change */
} kc_contrast_outcome;

/* Resumes from journals beside the table of pairs. It leaves the outputs flushed for the caller to
 * commit. There is an outcome for each item of the plan: zero them, and free them also after a
 * failure. */
kc_status kc_contrast(kc_engine *engine, const kc_contrast_options *options,
                      const kc_contrast_data *data, kc_contrast_outcome *outcomes,
                      kc_error *error) KC_MUST_USE;

void kc_contrast_outcome_free(kc_contrast_outcome *outcome);

#endif
