#include "core/select/selection.h"

#include <math.h>

#define SELECTION(field) .offset = offsetof(kc_selection, field)

/* clang-format off */
const kc_option kc_selection_options[] = {
    {.name = "top-n", .kind = KC_OPTION_LONG, SELECTION(top_n), .placeholder = "N",
     .min = 1, .max = INFINITY, .help = "keep only the N strongest edges"},
    {.name = "top-k", .kind = KC_OPTION_INT, SELECTION(top_k), .placeholder = "K",
     .min = 1, .max = INFINITY, .help = "keep only each gene's K strongest edges"},
    {0},
};
/* clang-format on */
