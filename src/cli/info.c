/* kincc info: what a network or a matrix holds. */
#include "cli/command.h"

#include "cli/read_options.h"
#include "io/matrix/describe.h"
#include "io/network/describe.h"

typedef struct {
    bool json;
    int32_t threads;
    kc_read_options read;
} info_settings;

#define FIELD(field) .offset = offsetof(info_settings, field)

/* clang-format off */
static const kc_option options[] = {
    {.name = "json", .kind = KC_OPTION_SWITCH, FIELD(json), .help = "print one JSON object"},
    {.name = "threads", .kind = KC_OPTION_INT, FIELD(threads), .placeholder = "N", .max = 4096,
     .help = "threads to read a matrix with (default: every core)"},
    {0},
};
/* clang-format on */

static const kc_option_group groups[] = {
    {"Options", options, 0},
    {"Reading a matrix", kc_read_option_table, offsetof(info_settings, read)},
    {0}};

static kc_status run(void *context, const kc_arguments *arguments, kc_error *error)
{
    info_settings *settings = context;
    const char *path = arguments->operands[0];
    if (kc_network_recognise(path))
        return kc_network_describe(path, settings->json, stdout, error);
    settings->read.threads = settings->threads;
    return kc_matrix_describe(path, &settings->read, settings->json, stdout, error);
}

const kc_command kc_info_command = {
    .name = "info",
    .summary = "describe a network or a matrix",
    .synopsis = "FILE [OPTIONS]",
    .description = "For a network, prints its size, its digest and the options that made it. For "
                   "an expression matrix, prints its shape and what to look at before using it. "
                   "The kind of file is known by its content.",
    .groups = groups,
    .settings_size = sizeof(info_settings),
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
