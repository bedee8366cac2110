#include "core/wording.h"

#include "core/model/exact.h"
#include "core/units.h"

#include <math.h>
#include <stdio.h>

kc_phrase kc_wording_count(int64_t count, const char *noun)
{
    kc_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s %s%s", kc_units_count(count).text, noun,
             count == 1 ? "" : "s");
    return phrase;
}

kc_phrase kc_wording_r(double r, const kc_params *params)
{
    kc_phrase phrase;
    double gap = fmin(fabs(fabs(r) - params->mincorr), fabs(fabs(r) - params->maxcorr));
    int decimals = gap > 1e-4 || gap <= 1e-12 ? 4 : 1 - (int)floor(log10(gap));
    snprintf(phrase.text, sizeof phrase.text, "%.*f", decimals, r);
    return phrase;
}

const char *kc_wording_method(const kc_params *params)
{
    return kc_measure_of(params->corrmethod)->title;
}

const char *kc_wording_criterion(const kc_params *params)
{
    static const char *const names[] = {"AIC", "BIC", "ICL"};
    return names[params->crit];
}

const char *kc_wording_sample_status(char code)
{
    switch (code) {
    case KC_CODE_MISSING:
        return "missing";
    case KC_CODE_OUT_OF_RANGE:
        return "out-of-range";
    case KC_CODE_PRE_OUTLIER:
        return "outlier";
    case KC_CODE_POST_OUTLIER:
        return "cluster-outlier";
    default:
        return "used";
    }
}
