/* kincc filter-bias: drops the edges that one gene alone could have made. */
#include "core/command.h"

#include "analysis/conditions/bias.h"
#include "cli/condition_options.h"
#include "core/log.h"
#include "core/units.h"
#include "engine/paths.h"

typedef struct {
    kc_pass_files files;
    kc_bias_options bias;
    kc_join_options join;
} bias_settings;

static const kc_option_group groups[] = {
    {"Options", kc_pass_file_table, offsetof(bias_settings, files)},
    {"Tests", kc_bias_option_table, offsetof(bias_settings, bias)},
    {"Sample annotations, for --base", kc_join_option_table, offsetof(bias_settings, join)},
    {0},
};

static kc_status run(void *untyped, const kc_arguments *arguments, kc_error *error)
{
    const bias_settings *settings = untyped;
    const kc_pass_files *files = &settings->files;
    kc_status status;
    kc_pass_input input = {0};
    kc_annotations annotations = {0};
    kc_bias_outcome outcome;
    (void)arguments;
    if (!settings->join.path != !settings->bias.base)
        return kc_fail_usage(error, "--base and --amx go together; give both or neither");
    KC_TRY(kc_paths_check_output(files->output, files->input, error));
    KC_TRY(kc_pass_open(&input, files->input, files->threads, error));
    KC_TRY(kc_condition_options_join(&annotations, &input.info->samples, &settings->join,
                                     files->output, error));
    KC_TRY(kc_filter_bias(&input, files->output, &settings->bias, &annotations, &outcome, error));
    kc_log_info("in %s edges a gene does not shift; %s could not be tested for that (NA)",
                kc_units_count(outcome.one_sided).text, kc_units_count(outcome.untested).text);
    kc_log_info("in %s edges the genes' missing values differ",
                kc_units_count(outcome.unlike_gaps).text);
    kc_log_info("kept %s of %s edges", kc_units_count(outcome.file.edges).text,
                kc_units_count(input.info->edges).text);
cleanup:
    kc_annotations_free(&annotations);
    kc_pass_close(&input);
    return status;
}

const kc_command kc_filter_bias_command = {
    .name = "filter-bias",
    .summary = "drop the edges that one gene's shift or gaps could explain",
    .synopsis = "--input NET.h5 --output NET.h5 [OPTIONS]",
    .description =
        "A cluster can stand apart because only one of its genes responds, or because one gene is "
        "missing elsewhere. This keeps an edge if both genes differ between its cluster and the "
        "other samples, and both are missing in much the same samples. An edge that cannot be "
        "tested stays.",
    .groups = groups,
    .settings_size = sizeof(bias_settings),
    .run = run,
};
