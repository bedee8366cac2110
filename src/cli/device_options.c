#include "cli/device_options.h"

#define FIELD(field) .offset = offsetof(kc_device_settings, field)

/* clang-format off */
const kc_option kc_device_option_table[] = {
    {.name = "backend", .kind = KC_OPTION_TEXT, FIELD(backends), .placeholder = "NAME[,...]",
     .initial = "auto", .help = "auto, serial, cpu, cuda or opencl, as in kincc similarity"},
    {.name = "isa", .kind = KC_OPTION_CHOICE, FIELD(resources.isa), .choices = kc_isa_names,
     .initial = "auto", .help = "the instructions of the cpu back end"},
    {.name = "threads", .kind = KC_OPTION_INT, FIELD(resources.threads), .placeholder = "N",
     .max = 4096, .help = "threads of each rank (default: its share of the cores)"},
    {.name = "device-memory", .kind = KC_OPTION_SIZE, FIELD(resources.device_memory),
     .placeholder = "SIZE", .help = "most memory on each GPU (default: what is free)"},
    {.name = "audit", .kind = KC_OPTION_BOOL, FIELD(resources.audit), .initial = "true",
     .help = "recompute a sample of each device's work"},
    {0},
};
/* clang-format on */
