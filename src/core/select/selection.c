#include "core/select/selection.h"

#include <math.h>

#define SELECTION(field) .offset = offsetof(kc_selection, field)

const char *const kc_top_by_names[] = {"r", "score", NULL};
const char *const kc_partner_sign_names[] = {"positive", "both", NULL};

/* clang-format off */
const kc_option kc_selection_options[] = {
    {.name = "top-n", .kind = KC_OPTION_LONG, SELECTION(top_n), .placeholder = "N",
     .min = 1, .max = INFINITY, .help = "keep only the N strongest edges"},
    {.name = "top-k", .kind = KC_OPTION_INT, SELECTION(top_k), .placeholder = "K",
     .min = 1, .max = INFINITY, .help = "keep only each gene's K strongest edges"},
    {.name = "rank-by", .kind = KC_OPTION_CHOICE, SELECTION(rank_by), .choices = kc_top_by_names,
     .initial = "r", .is_stored_if_set = true,
     .help = "what --top-k ranks by; the score damps the trends that most genes share"},
    {.name = "sign", .kind = KC_OPTION_CHOICE, SELECTION(sign), .choices = kc_partner_sign_names,
     .initial = "positive", .is_stored_if_set = true,
     .help = "both adds each gene's K most negative partners by score"},
    {0},
};
/* clang-format on */

kc_status kc_selection_check(kc_selection selection, const kc_params *params, kc_error *error)
{
    bool is_by_score = selection.rank_by == KC_TOP_BY_SCORE;
    if (selection.top_n < 0 || selection.top_k < 0 ||
        (uint32_t)selection.rank_by > KC_TOP_BY_SCORE ||
        (uint32_t)selection.sign > KC_PARTNERS_BOTH)
        return kc_fail_usage(error, "--top-n, --top-k, --rank-by or --sign is out of range");
    if (selection.top_n > 0 && selection.top_k > 0)
        return kc_fail_usage(error, "--top-n and --top-k cannot be combined; give one of them");
    if (is_by_score && selection.top_k == 0)
        return kc_fail_usage(error, "--rank-by score needs --top-k; 50 is usual");
    if (is_by_score && kc_params_of_whole(params).clusmethod != KC_CLUSTER_NONE)
        return kc_fail_usage(error, "--rank-by score ranks whole pairs, not clusters; leave out "
                                    "--clusmethod, or let kincc network add the clusters' edges");
    if (!is_by_score && selection.sign)
        return kc_fail_usage(error, "--sign needs --rank-by score; by r, --top-k takes both signs");
    return KC_OK;
}
