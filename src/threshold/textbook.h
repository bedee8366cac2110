/* Where the t test of r would give false q-values. Each reason completes "it fails, as ...". */
#ifndef KC_THRESHOLD_TEXTBOOK_H
#define KC_THRESHOLD_TEXTBOOK_H

#include "model/matrix.h"
#include "model/params.h"

/* Why it never holds for edges made with these options, or NULL. */
const char *kc_textbook_objection(const kc_params *params);

/* That, or else why it is not to be trusted on this matrix, or NULL. */
const char *kc_textbook_doubt(const kc_params *params, const kc_matrix *matrix);

#endif
