#include "cli/read_options.h"

const kc_option kc_read_option_table[] = {{0}};
