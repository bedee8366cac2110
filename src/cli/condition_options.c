#include "cli/condition_options.h"

#include "analysis/conditions/bias.h"
#include "analysis/conditions/features.h"
#include "core/output.h"

#define FILES(field) .offset = offsetof(kc_pass_files, field)
#define FEATURES(field) .offset = offsetof(kc_feature_options, field)
#define BIAS(field) .offset = offsetof(kc_bias_options, field)

/* clang-format off */
const kc_option kc_pass_file_table[] = {
    {.name = "input", .kind = KC_OPTION_TEXT, FILES(input), .placeholder = "NET.h5",
     .required = true, .help = "the network to read"},
    {.name = "output", .kind = KC_OPTION_TEXT, FILES(output), .placeholder = "NET.h5",
     .required = true, .help = "the network to write"},
    {.name = "threads", .kind = KC_OPTION_INT, FILES(threads), .placeholder = "N", .max = 4096,
     .help = "threads to use (default: every core)"},
    {0},
};

const kc_option kc_feature_option_table[] = {
    {.name = "feat-tests", .kind = KC_OPTION_TEXT, FEATURES(tests), .placeholder = "COLUMN,...",
     .help = "the annotations to test (default: all that can be tested)"},
    {.name = "feat-types", .kind = KC_OPTION_TEXT, FEATURES(types),
     .placeholder = "COLUMN:TYPE,...",
     .help = "categorical, quantitative or ordinal (default: quantitative for numbers, else "
             "categorical)"},
    {0},
};

const kc_option kc_bias_option_table[] = {
    {.name = "max-shift-p", .kind = KC_OPTION_REAL, BIAS(max_shift_p), .placeholder = "P",
     .min = 1e-300, .max = 1, .initial = "1e-4",
     .help = "both genes must differ between a cluster and the other samples at this level"},
    {.name = "base", .kind = KC_OPTION_TEXT, BIAS(base), .placeholder = "COLUMN,LABEL",
     .help = "of the other samples, take only those with this annotation"},
    {.name = "min-missing-p", .kind = KC_OPTION_REAL, BIAS(min_missing_p), .placeholder = "P",
     .max = 1, .initial = "0.001",
     .help = "drop a pair if one gene is missing more often than the other, at this level"},
    {.name = "max-mismatch", .kind = KC_OPTION_REAL, BIAS(max_mismatch), .placeholder = "SHARE",
     .max = 1, .initial = "0.2",
     .help = "drop a pair if more than this share of its samples have only one of the genes"},
    {0},
};
/* clang-format on */

kc_status kc_condition_options_join(kc_annotations *annotations, const kc_names *samples,
                                    const kc_join_options *join, const char *output,
                                    kc_error *error)
{
    if (!join->path)
        return KC_OK;
    KC_CHECK(kc_output_check_not_input(output, join->path, error));
    return kc_annotations_join(annotations, samples, join, error);
}
