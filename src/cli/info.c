/* kincc info: what a network or a matrix holds. */
#include "core/command.h"

#include "analysis/prepare/describe.h"
#include "io/matrix/write.h"
#include "io/network/describe.h"
#include "workflow/read_options.h"

typedef struct {
    bool json;
    int32_t threads;
    const char *output_annotations;
    kc_read_options read;
    kc_join_options join;
} info_settings;

#define FIELD(field) .offset = offsetof(info_settings, field)

/* clang-format off */
static const kc_option options[] = {
    {.name = "json", .kind = KC_OPTION_SWITCH, FIELD(json), .help = "print one JSON object"},
    {.name = "threads", .kind = KC_OPTION_INT, FIELD(threads), .placeholder = "N", .max = 4096,
     .help = "threads to read a matrix with (default: every core)"},
    {.name = "output-amx", .kind = KC_OPTION_TEXT, FIELD(output_annotations), .placeholder = "TABLE",
     .help = "write a matrix's annotations as they were read, if it has any"},
    {.name = "seek-counts", .kind = KC_OPTION_SWITCH, FIELD(read.seeks_counts),
     .help = "of an AnnData file's matrices, describe the one that kincc network takes, not X"},
    {0},
};
/* clang-format on */

static const kc_option_group groups[] = {
    {"Options", options, .offset = 0},
    {"Reading a matrix", kc_read_option_table, .offset = offsetof(info_settings, read)},
    {"A matrix's annotations", kc_join_option_table, .offset = offsetof(info_settings, join)},
    {0}};

static kc_status describe_matrix(const char *path, const info_settings *settings, kc_error *error)
{
    kc_status status;
    kc_dataset dataset;
    kc_output table = {0};
    const char *output = settings->output_annotations;
    if (output)
        KC_CHECK(kc_output_check_not_input(output, path, error));
    if (output && settings->join.path)
        KC_CHECK(kc_output_check_not_input(output, settings->join.path, error));
    KC_CHECK(kc_dataset_read(&dataset, path, &settings->read, &settings->join, error));
    if (output && dataset.annotations.names.count > 0) {
        KC_TRY(kc_output_open(&table, output, error));
        KC_TRY(kc_dataset_write_annotations(&dataset, false, &table, error));
        KC_TRY(kc_output_commit(&table, error));
    }
    status = kc_matrix_describe(&dataset, settings->json, stdout, error);
cleanup:
    kc_output_discard(&table);
    kc_dataset_free(&dataset);
    return status;
}

static kc_status run(void *context, const kc_arguments *arguments, kc_error *error)
{
    info_settings *settings = context;
    const char *path = arguments->operands[0];
    if (kc_network_recognise(path))
        return kc_network_describe(path, settings->json, stdout, error);
    settings->read.threads = settings->threads;
    settings->read.streams = true;
    return describe_matrix(path, settings, error);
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
