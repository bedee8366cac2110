/* Numbers as a paper prints them. */
#ifndef KC_WORKFLOW_REPORT_NUMBERS_H
#define KC_WORKFLOW_REPORT_NUMBERS_H

#include "core/wording.h"

/* To two decimals, with a true minus. */
kc_phrase kc_report_r(double r);

/* From its natural logarithm: "0.31", "0.004", "2e-18". */
kc_phrase kc_report_q(double log_q);

/* "r = 0.62, q = 2e-18", with no q if that is NaN. No line breaks within either. */
kc_phrase kc_report_r_and_q(double r, double log_q);

#endif
