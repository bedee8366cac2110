/* --top-n and --top-k. Edges rank by stored |r| or by score, then by their genes' names, then by
 * cluster. */
#ifndef KC_CORE_SELECT_SELECTION_H
#define KC_CORE_SELECT_SELECTION_H

#include "core/model/params.h"

enum { KC_TOP_BY_R, KC_TOP_BY_SCORE };
enum { KC_PARTNERS_POSITIVE, KC_PARTNERS_BOTH };

/* What users type for each constant, in its order, ended by NULL. */
extern const char *const kc_top_by_names[], *const kc_partner_sign_names[];

/* The extra columns of a network that was ranked by score. */
#define KC_SCORE_COLUMN "score"
#define KC_RANK_COLUMN "rank"

/* Which of the edges within [mincorr, maxcorr] were kept. Zeros mean all; at most one of the first
 * two is set. By score, the pairs are selected first, and the bounds on r then drop some. */
typedef struct {
    int64_t top_n;
    int32_t top_k;
    int32_t rank_by; /* KC_TOP_BY_* */
    int32_t sign;    /* KC_PARTNERS_*, by score */
} kc_selection;

/* Every field, with its flag. Network files store them in this order. */
extern const kc_option kc_selection_options[];

static inline bool kc_selection_is_set(kc_selection selection)
{
    return selection.top_n > 0 || selection.top_k > 0;
}

/* As kc_params_first_format, with the selection. */
static inline int kc_selection_first_format(kc_selection selection, const kc_params *params)
{
    return selection.rank_by == KC_TOP_BY_SCORE ? 2 : kc_params_first_format(params);
}

/* A usage error, naming the flags, if they contradict each other or the options. */
kc_status kc_selection_check(kc_selection selection, const kc_params *params,
                             kc_error *error) KC_MUST_USE;

#endif
