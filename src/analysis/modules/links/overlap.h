/* Merges groups that have most of their vertices in common. */
#ifndef KC_ANALYSIS_MODULES_LINKS_OVERLAP_H
#define KC_ANALYSIS_MODULES_LINKS_OVERLAP_H

#include "analysis/modules/cover.h"

/* While some group has a share of `least` or more of its vertices in another, the one with the
 * highest share goes into that other. Ties go by the groups' order in a cover. `least` is above 0.
 */
kc_status kc_overlap_merge(kc_labelling *labelling, double least, kc_error *error) KC_MUST_USE;

#endif
