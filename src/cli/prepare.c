/* kincc prepare: filters, scaling, outlier samples, normalisation and batch effects. */
#include "core/command.h"

#include "cli/matrix_files.h"
#include "cli/prepare_options.h"

typedef struct {
    kc_matrix_files files;
    kc_prepare_params params;
} prepare_settings;

static const kc_option_group groups[] = {{"Steps, in the order in which they are done",
                                          kc_prepare_option_table,
                                          offsetof(prepare_settings, params)},
                                         KC_MATRIX_FILE_GROUPS,
                                         {0}};

static kc_status apply_steps(kc_dataset *dataset, const void *context, kc_error *error)
{
    const prepare_settings *settings = context;
    return kc_prepare(dataset, &settings->params, settings->files.threads, error);
}

static kc_status run(void *context, const kc_arguments *arguments, kc_error *error)
{
    prepare_settings *settings = context;
    bool has_step = false;
    KC_CHECK(kc_prepare_options_settle(&settings->params, arguments, error));
    for (const kc_option *step = kc_prepare_option_table; step->name; step++)
        has_step |= kc_options_given(arguments, step->name);
    if (!has_step)
        return kc_fail_usage(error, "name at least one step, such as --log2 --kstest --quantile; "
                                    "kincc convert copies a matrix as it is");
    return kc_matrix_files_run(&settings->files, apply_steps, settings, error);
}

const kc_command kc_prepare_command = {
    .name = "prepare",
    .summary = "filter, log, normalise and correct a matrix",
    .synopsis = "--input MATRIX --output FILE STEP... [OPTIONS]",
    .description = "Does the steps that are named, always in the order below, and says what each "
                   "did. One input gives the same bytes on any machine.",
    .groups = groups,
    .settings_size = sizeof(prepare_settings),
    .run = run,
};
