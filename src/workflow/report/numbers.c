#include "workflow/report/numbers.h"

#include "core/stats/elementary.h"

#include <math.h>
#include <stdio.h>

kc_phrase kc_report_r(double r)
{
    kc_phrase phrase = {"NA"};
    if (!isnan(r))
        snprintf(phrase.text, sizeof phrase.text, "%s%.2f", r <= -0.005 ? "\u2212" : "", fabs(r));
    return phrase;
}

kc_phrase kc_report_q(double log_q)
{
    kc_phrase phrase = {"NA"};
    double q = kc_stats_exp(log_q), power = log_q / KC_STATS_LN_10;
    double exponent = floor(power - 0.9777236 + 1); /* from 9.5 up it rounds to the next */
    if (q >= 0.00095)
        snprintf(phrase.text, sizeof phrase.text, "%.*f", q < 0.095 ? 3 : 2, q);
    else if (exponent >= -999)
        snprintf(phrase.text, sizeof phrase.text, "%.0fe%.0f",
                 kc_stats_exp((power - exponent) * KC_STATS_LN_10), exponent);
    else if (!isnan(log_q))
        phrase = (kc_phrase){"0"};
    return phrase;
}

kc_phrase kc_report_r_and_q(double r, double log_q)
{
    kc_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text,
             isnan(log_q) ? "r\u00a0=\u00a0%.20s" : "r\u00a0=\u00a0%.20s, q\u00a0=\u00a0%.20s",
             kc_report_r(r).text, kc_report_q(log_q).text);
    return phrase;
}
