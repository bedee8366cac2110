/* kincc cond-test: which conditions each edge belongs to. */
#include "core/command.h"

#include "analysis/conditions/cond_test.h"
#include "cli/condition_options.h"
#include "core/log.h"
#include "core/units.h"
#include "engine/paths.h"

typedef struct {
    kc_pass_files files;
    kc_feature_options features;
    kc_join_options join;
} cond_settings;

static const kc_option_group groups[] = {
    {"Options", kc_pass_file_table, offsetof(cond_settings, files)},
    {"Tests", kc_feature_option_table, offsetof(cond_settings, features)},
    {"Sample annotations (--amx is required)", kc_join_option_table, offsetof(cond_settings, join)},
    {0},
};

static void warn_without_mixtures(const kc_pass_input *input, const kc_features *features)
{
    for (int32_t i = 0; i < features->count && !kc_network_has_mixtures(input->info); i++)
        if (features->items[i].type == KC_FEATURE_CATEGORICAL) {
            kc_log_warning("%s was made without mixtures, so every edge has all its samples and no "
                           "label can be enriched; use similarity --clusmethod gmm, or compare two "
                           "groups with kincc contrast",
                           input->path);
            return;
        }
}

static void report(const kc_cond_outcome *outcome)
{
    for (int32_t t = 0; t < outcome->catalogue.count; t++)
        kc_log_info("%s: %s edges at q <= %g; %s could not be tested (NA)",
                    outcome->catalogue.tests[t].name,
                    kc_units_count(outcome->counts[t].significant).text, KC_COND_TEST_LEVEL,
                    kc_units_count(outcome->counts[t].untested).text);
    kc_log_info("tested %s edges; %s have q <= %g in some test",
                kc_units_count(outcome->file.edges).text, kc_units_count(outcome->significant).text,
                KC_COND_TEST_LEVEL);
}

static kc_status run(void *untyped, const kc_arguments *arguments, kc_error *error)
{
    const cond_settings *settings = untyped;
    const kc_pass_files *files = &settings->files;
    kc_status status;
    kc_pass_input input = {0};
    kc_annotations annotations = {0};
    kc_features features = {0};
    kc_cond_outcome outcome = {0};
    (void)arguments;
    if (!settings->join.path)
        return kc_fail_usage(error, "--amx is required; see kincc cond-test --help");
    KC_TRY(kc_paths_check_output(files->output, files->input, error));
    KC_TRY(kc_pass_open(&input, files->input, files->threads, error));
    const kc_names *samples = &input.info->samples;
    KC_TRY(kc_condition_options_join(&annotations, samples, &settings->join, files->output, error));
    KC_TRY(kc_features_choose(&features, &annotations, samples, &settings->features, error));
    if (features.count == 0)
        KC_TRY(kc_fail(error,
                       "%s: no column can be tested; one needs numbers that differ, or labels "
                       "that samples share",
                       settings->join.path));
    warn_without_mixtures(&input, &features);
    KC_TRY(kc_cond_test(&input, files->output, &features, &outcome, error));
    report(&outcome);
cleanup:
    kc_cond_outcome_free(&outcome);
    kc_features_free(&features);
    kc_annotations_free(&annotations);
    kc_pass_close(&input);
    return status;
}

const kc_command kc_cond_test_command = {
    .name = "cond-test",
    .summary = "test each edge against the samples' annotations",
    .synopsis = "--input NET.h5 --amx TABLE --output NET.h5 [OPTIONS]",
    .description =
        "For each label, tests exactly whether an edge's cluster is enriched in it. For each "
        "number, tests whether the two genes' correlation changes with it. Every edge is kept, "
        "with a p-value, a q-value and an effect for each test; kincc extract writes them and "
        "filters on them.",
    .groups = groups,
    .settings_size = sizeof(cond_settings),
    .run = run,
};
