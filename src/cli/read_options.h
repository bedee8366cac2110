/* The flags of every command that takes a matrix. They fill a kc_read_options. */
#ifndef KC_CLI_READ_OPTIONS_H
#define KC_CLI_READ_OPTIONS_H

#include "cli/options.h"
#include "io/matrix/read.h"

extern const kc_option kc_read_option_table[];

#endif
