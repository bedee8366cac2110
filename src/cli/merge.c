/* kincc merge: one network from the parts of a chunked run. */
#include "core/command.h"

#include "engine/merge.h"
#include "engine/progress.h"

#include <limits.h>

#define FIELD(field) .offset = offsetof(kc_merge_request, field)

/* clang-format off */
static const kc_option options[] = {
    {.name = "output", .kind = KC_OPTION_TEXT, FIELD(output), .placeholder = "NET.h5",
     .required = true, .help = "the network to write"},
    {.name = "threads", .kind = KC_OPTION_INT, FIELD(threads), .placeholder = "N", .max = 4096,
     .help = "threads to use (default: every core)"},
    {.name = "max-memory", .kind = KC_OPTION_SIZE, FIELD(max_memory), .placeholder = "SIZE",
     .help = "most memory, such as 8G (default: what the cgroup, Slurm or the machine allows)"},
    {.name = "progress", .kind = KC_OPTION_CHOICE, FIELD(progress), .choices = kc_progress_names,
     .initial = "auto", .help = "auto draws a bar on a terminal, and prints lines elsewhere"},
    {0},
};
/* clang-format on */

static const kc_option_group groups[] = {{"Options", options, .offset = 0}, {0}};

static kc_status run(void *settings, const kc_arguments *arguments, kc_error *error)
{
    kc_merge_request *request = settings;
    kc_outcome outcome;
    request->parts = arguments->operands;
    request->part_count = arguments->operand_count;
    return kc_merge_run(request, &outcome, error);
}

const kc_command kc_merge_command = {
    .name = "merge",
    .summary = "join the parts of a chunked run into its network",
    .synopsis = "--output NET.h5 [OPTIONS] PART...",
    .description = "Takes the parts that kincc similarity --chunk I/N wrote, in any order, and "
                   "writes the same bytes as a single run. If a part is missing, damaged or from "
                   "another run, it writes nothing and lists the chunks to run again.",
    .groups = groups,
    .settings_size = sizeof(kc_merge_request),
    .min_operands = 1,
    .max_operands = INT_MAX,
    .run = run,
};
