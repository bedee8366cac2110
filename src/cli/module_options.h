/* The flags of kincc modules that kincc network shares. */
#ifndef KC_CLI_MODULE_OPTIONS_H
#define KC_CLI_MODULE_OPTIONS_H

#include "core/options.h"

extern const kc_option kc_leiden_option_table[];   /* fills a kc_leiden_options */
extern const kc_option kc_set_test_option_table[]; /* fills a kc_set_test_options */

/* Unless `applies`, a usage error if any of the table's flags was typed. */
kc_status kc_options_refuse_unless(bool applies, const kc_option *table, const char *needs,
                                   const kc_arguments *arguments, kc_error *error) KC_MUST_USE;

#endif
