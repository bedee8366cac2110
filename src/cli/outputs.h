/* For commands that write several files. */
#ifndef KC_CLI_OUTPUTS_H
#define KC_CLI_OUTPUTS_H

#include "core/output.h"

/* Whether two open outputs would end as the same file. */
bool kc_outputs_are_one(const kc_output *first, const kc_output *second);

#endif
