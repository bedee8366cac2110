/* The steps of preparation, as flags of prepare and network. */
#ifndef KC_WORKFLOW_STEPS_PREPARE_OPTIONS_H
#define KC_WORKFLOW_STEPS_PREPARE_OPTIONS_H

#include "analysis/prepare/prepare.h"
#include "core/options.h"

typedef struct {
    kc_prepare_params params;
    const char *pool; /* as it was typed */
} kc_prepare_options;

/* Fills a kc_prepare_options, with kc_prepare_options_settle. */
extern const kc_option kc_prepare_option_table[];

/* Checks that the flags agree, and turns on the filters that were given. */
kc_status kc_prepare_options_settle(kc_prepare_options *options, const kc_arguments *arguments,
                                    kc_error *error) KC_MUST_USE;

#endif
