/* --top-n and --top-k. Edges rank by stored |r|, then by their genes' names, then by cluster. */
#ifndef KC_CORE_SELECT_SELECTION_H
#define KC_CORE_SELECT_SELECTION_H

#include "core/options.h"

/* Which of the edges within [mincorr, maxcorr] were kept. Zeros mean all; at most one is set. */
typedef struct {
    int64_t top_n;
    int32_t top_k;
} kc_selection;

/* Every field, with its flag. Network files store them in this order. */
extern const kc_option kc_selection_options[];

static inline bool kc_selection_is_set(kc_selection selection)
{
    return selection.top_n > 0 || selection.top_k > 0;
}

#endif
