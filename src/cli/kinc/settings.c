/* kincc settings: stores nothing, and names the flag that takes each setting's place. */
#include "cli/kinc/kinc.h"

#include "core/log.h"
#include "core/memory.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *key, *instead;
} replacements[] = {
    {"cuda", "use --backend cuda or --backend cpu, and CUDA_VISIBLE_DEVICES to choose a GPU"},
    {"opencl", "use --backend opencl or --backend cpu"},
    {"threads", "use --threads"},
    {"buffer", "work is dealt on demand; --bsize limits the pieces, and --max-memory the memory"},
    {"chunkdir", "use --chunkdir, on chunkrun and merge"},
    {"chunkpre", "use --chunkpre, on chunkrun and merge"},
    {"chunkext", "use --chunkext, on chunkrun and merge"},
    {"logging", "there is no log server; messages go to stderr, and --progress sets their style"},
    {"logport", "there is no log server; messages go to stderr, and --progress sets their style"},
};

static kc_status explain(const char *key, kc_error *error)
{
    for (size_t i = 0; i < KC_COUNT_OF(replacements); i++)
        if (strcmp(key, replacements[i].key) == 0) {
            kc_log_info("the setting %s is not stored: %s", key, replacements[i].instead);
            return KC_OK;
        }
    return kc_fail_usage(error, "KINC has no setting '%s'; kincc settings lists them", key);
}

static kc_status run(void *settings, const kc_arguments *arguments, kc_error *error)
{
    (void)settings;
    if (arguments->operand_count == 0) {
        puts("kincc stores no settings. In place of KINC's:");
        for (size_t i = 0; i < KC_COUNT_OF(replacements); i++)
            printf("  %-10s%s\n", replacements[i].key, replacements[i].instead);
        return KC_OK;
    }
    if (strcmp(arguments->operands[0], "set") == 0 && arguments->operand_count == 3)
        return explain(arguments->operands[1], error);
    if (strcmp(arguments->operands[0], "list") != 0)
        return kc_fail_usage(error, "write it as: kincc settings [set KEY VALUE | list KIND]");
    kc_log_info("kincc doctor lists the devices, and --backend chooses among them");
    return KC_OK;
}

const kc_command kc_kinc_settings_command = {
    .name = "settings",
    .summary = "say which flag takes the place of a setting of KINC's",
    .synopsis = "[set KEY VALUE | list cuda|opencl]",
    .description = "kincc stores no settings: a command line says all. This command is accepted so "
                   "that KINC's scripts go on, and names the flag to use instead.",
    .groups = (const kc_option_group[]){{0}},
    .max_operands = 3,
    .run = run,
};
