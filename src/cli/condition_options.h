/* The flags of the steps that deal with conditions, for their commands and for kincc network. */
#ifndef KC_CLI_CONDITION_OPTIONS_H
#define KC_CLI_CONDITION_OPTIONS_H

#include "cli/read_options.h"

typedef struct {
    const char *input, *output;
    int32_t threads;
} kc_pass_files;

extern const kc_option kc_pass_file_table[];      /* fills a kc_pass_files */
extern const kc_option kc_feature_option_table[]; /* fills a kc_feature_options */
extern const kc_option kc_bias_option_table[];    /* fills a kc_bias_options */

/* Joins the table, if there is one, to the samples, having checked that `output` is not it. */
kc_status kc_condition_options_join(kc_annotations *annotations, const kc_names *samples,
                                    const kc_join_options *join, const char *output,
                                    kc_error *error) KC_MUST_USE;

#endif
