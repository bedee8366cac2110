/* Where the t test of r would give false q-values. Each reason completes "it fails, as ...". */
#ifndef KC_ANALYSIS_THRESHOLD_T_TEST_VALIDITY_H
#define KC_ANALYSIS_THRESHOLD_T_TEST_VALIDITY_H

#include "core/model/matrix.h"
#include "core/model/params.h"

/* Why it never holds for edges made with these options, or NULL. */
const char *kc_t_test_objection(const kc_params *params);

/* That, or else why it is not to be trusted on this matrix, or NULL. */
const char *kc_t_test_doubt(const kc_params *params, const kc_matrix *matrix);

#endif
