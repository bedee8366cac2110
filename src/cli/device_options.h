/* The flags that choose devices, for commands that score pairs as one of their steps. */
#ifndef KC_CLI_DEVICE_OPTIONS_H
#define KC_CLI_DEVICE_OPTIONS_H

#include "cli/backend_list.h"
#include "core/options.h"

typedef struct {
    const char *backends;
    kc_run_resources resources;
} kc_device_settings;

extern const kc_option kc_device_option_table[];

#endif
