/* The flags of kincc modules that kincc network shares. */
#ifndef KC_CLI_MODULE_OPTIONS_H
#define KC_CLI_MODULE_OPTIONS_H

#include "cli/options.h"

extern const kc_option kc_leiden_option_table[];   /* fills a kc_leiden_options */
extern const kc_option kc_set_test_option_table[]; /* fills a kc_set_test_options */

#endif
