/* Small pieces of the reports that people read. */
#ifndef KC_CORE_WORDING_H
#define KC_CORE_WORDING_H

#include "core/model/params.h"

#include <stdint.h>

/* Returned by value, so that several can be arguments of one call. */
typedef struct {
    char text[96];
} kc_phrase;

/* "1 edge", "12,345 edges". */
kc_phrase kc_wording_count(int64_t count, const char *noun);

/* With enough decimals that an r beside a bound does not read as being on it. */
kc_phrase kc_wording_r(double r, const kc_params *params);

/* "Pearson" or "Spearman". */
const char *kc_wording_method(const kc_params *params);

/* "AIC", "BIC" or "ICL". */
const char *kc_wording_criterion(const kc_params *params);

/* The word that JSON has for a KC_CODE_*. */
const char *kc_wording_sample_status(char code);

#endif
