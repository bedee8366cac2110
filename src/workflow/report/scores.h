/* The whole range of r, in a sample of real pairs and in the same pairs shuffled. A network holds
 * only the strong ones, so these are scored afresh. */
#ifndef KC_WORKFLOW_REPORT_SCORES_H
#define KC_WORKFLOW_REPORT_SCORES_H

#include "core/model/matrix.h"
#include "core/model/params.h"

enum { KC_SCORES_BINS = 40 }; /* from -1 to 1 */

typedef struct {
    int64_t pairs;
    int64_t real[KC_SCORES_BINS], shuffled[KC_SCORES_BINS];
} kc_scores;

kc_status kc_scores_sample(kc_scores *scores, const kc_matrix *matrix, kc_params params,
                           uint64_t seed, kc_error *error) KC_MUST_USE;

#endif
