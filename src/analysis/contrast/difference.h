/* Whether a pair's correlation differs between two groups. */
#ifndef KC_ANALYSIS_CONTRAST_DIFFERENCE_H
#define KC_ANALYSIS_CONTRAST_DIFFERENCE_H

#include "analysis/conditions/donors.h"
#include "analysis/contrast/contrast.h"

typedef struct kc_difference kc_difference;

/* The groups' tables and their donors must outlive it. Free it also after a failure. */
kc_status kc_difference_create(kc_difference **test, kc_gene_table *const tables[2],
                               const kc_donors *donors, int threads, kc_error *error) KC_MUST_USE;

/* Works out each gene's scores once, for the pairs that have all of its samples. It changes no
 * result, and pays if more pairs will be tested than there are genes. */
kc_status kc_difference_prepare(kc_difference *test, kc_error *error) KC_MUST_USE;

/* The size of Fisher's z, or 0 if it is plainly under `least`. No p is below its normal tail. */
double kc_difference_z(const kc_difference *test, const kc_contrast_link *link, double least);

/* From the link's z. NaN if it is above `most_log_p`. `thread` is below `threads`. */
double kc_difference_log_p(const kc_difference *test, const kc_contrast_link *link, double z,
                           double most_log_p, int thread);

kc_link_change kc_difference_classify(const kc_contrast_link *link);

/* Accepts NULL. */
void kc_difference_free(kc_difference *test);

#endif
