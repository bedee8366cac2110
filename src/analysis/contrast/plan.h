/* Which groups of samples are compared. */
#ifndef KC_ANALYSIS_CONTRAST_PLAN_H
#define KC_ANALYSIS_CONTRAST_PLAN_H

#include "analysis/conditions/groups.h"
#include "core/model/params.h"
#include "io/matrix/read.h"

/* A zeroed one is empty. Free its items. */
typedef struct {
    int32_t count;
    kc_groups *items;
    kc_name_list passed_over; /* the labels that are too rare */
} kc_contrast_plan;

/* From COLUMN,A,B; from COLUMN,LABEL, against the rest; or from COLUMN alone, for its two labels or
 * else each against the rest. The last takes only groups that can be compared, which may be none.
 */
kc_status kc_contrast_plan_make(kc_contrast_plan *plan, const kc_dataset *dataset, const char *text,
                                const kc_params *params, kc_error *error) KC_MUST_USE;

static inline bool kc_contrast_plan_takes_rest(const kc_contrast_plan *plan)
{
    return plan->items->levels[0] == KC_GROUPS_REST;
}

#endif
