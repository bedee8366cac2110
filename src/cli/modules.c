/* kincc modules: which genes work together. */
#include "analysis/modules/module_results.h"
#include "cli/condition_options.h"
#include "cli/module_options.h"
#include "core/command.h"
#include "core/log.h"
#include "core/output.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *input, *output;
    int32_t threads;
    kc_module_results_options results;
    kc_feature_options features;
    kc_join_options join;
} modules_settings;

#define AT(field) offsetof(modules_settings, field)
#define LINKS(field) offsetof(kc_links_options, field)

static const kc_option options[] = {
    {"input", KC_OPTION_TEXT, AT(input), "NET.h5", .required = true, .help = "the network"},
    {"output", KC_OPTION_TEXT, AT(output), "DIR",
     .help = "the folder for the tables (default: NET-modules, in the current folder)"},
    {"method", KC_OPTION_CHOICE, AT(results.modules.method), .initial = "leiden",
     .choices = kc_module_method_names,
     .help = "modules that do not overlap, or link communities, which do"},
    {"min-genes", KC_OPTION_INT, AT(results.modules.min_genes), "N", .min = 2, .max = 1e9,
     .help = "drop smaller modules (default: 5 for leiden, 3 for links)"},
    {"sign", KC_OPTION_CHOICE, AT(results.modules.sign), .initial = "auto",
     .choices = kc_module_sign_names,
     .help = "the edges to use; auto is any for leiden and positive for links"},
    {"condition", KC_OPTION_TEXT, AT(results.modules.condition), "COLUMN[,LABEL]",
     .help = "use only the edges that are significant in this test of kincc cond-test"},
    {"max-q", KC_OPTION_REAL, AT(results.modules.max_q), "Q", .initial = "0.05", .min = 1e-300,
     .max = 1, .help = "what significant means for --condition"},
    {"all-memberships", KC_OPTION_SWITCH, AT(results.all_memberships),
     .help = "also write every gene's correlation with every eigengene"},
    {"guard-formulas", KC_OPTION_BOOL, AT(results.guard_formulas), .initial = "true",
     .help = "put an apostrophe before a name that a spreadsheet would run"},
    {"threads", KC_OPTION_INT, AT(threads), "N", .min = 1, .max = 4096,
     .help = "threads to use (default: every core)"},
    {0},
};

static const kc_option link_options[] = {
    {"linkage", KC_OPTION_CHOICE, LINKS(linkage), .initial = "auto", .choices = kc_linkage_names,
     .help = "auto is ward.D for a component of up to 10,000 links, and else single"},
    {"min-component", KC_OPTION_INT, LINKS(min_component), "N", .initial = "10", .min = 1,
     .max = 1e9, .help = "pass over connected components of fewer genes"},
    {"merge-overlap", KC_OPTION_REAL, LINKS(merge_overlap), "SHARE", .initial = "0.5", .min = 0.01,
     .max = 1, .help = "merge two communities that share this much of the smaller's genes"},
    {"no-merge", KC_OPTION_SWITCH, LINKS(no_merge), .help = "merge none"},
    {0},
};

static const kc_option_group groups[] = {
    {"Options", options, 0},
    {"Leiden", kc_leiden_option_table, AT(results.modules.leiden)},
    {"Link communities", link_options, AT(results.modules.links)},
    {"Gene sets", kc_set_test_option_table, AT(results.sets)},
    {"Associations", kc_feature_option_table, AT(features)},
    {"Sample annotations", kc_join_option_table, AT(join)},
    {0},
};

static kc_status check_options(const modules_settings *settings, const kc_arguments *arguments,
                               kc_error *error)
{
    const kc_module_results_options *results = &settings->results;
    bool is_leiden = results->modules.method == KC_METHOD_LEIDEN;
    KC_CHECK(kc_options_refuse_unless(is_leiden, kc_leiden_option_table, "--method leiden",
                                      arguments, error));
    KC_CHECK(
        kc_options_refuse_unless(!is_leiden, link_options, "--method links", arguments, error));
    KC_CHECK(kc_options_refuse_unless(results->sets.file.path, kc_set_test_option_table,
                                      "--gene-sets", arguments, error));
    KC_CHECK(kc_options_refuse_unless(settings->join.path, kc_feature_option_table, "--amx",
                                      arguments, error));
    if (!results->modules.condition && kc_options_given(arguments, "max-q"))
        return kc_fail_usage(error, "--max-q needs --condition");
    if (settings->output && strcmp(settings->output, "-") == 0)
        return kc_fail_usage(error, "--output names a folder, as there are several tables");
    return KC_OK;
}

static char *name_folder(const modules_settings *settings, kc_error *error)
{
    if (settings->output)
        return kc_memory_printf(error, "%s", settings->output);
    const char *name = basename(settings->input), *ending = strrchr(name, '.');
    return kc_memory_printf(error, "%.*s-modules",
                            (int)(ending ? (size_t)(ending - name) : strlen(name)), name);
}

/* Sets `*is_new` if it made the folder. */
static kc_status make_folder(const modules_settings *settings, const char *folder, bool *is_new,
                             kc_error *error)
{
    struct stat found;
    KC_CHECK(kc_module_results_check_not_input(folder, settings->input, error));
    KC_CHECK(kc_module_results_check_not_input(folder, settings->join.path, error));
    KC_CHECK(kc_module_results_check_not_input(folder, settings->results.sets.file.path, error));
    *is_new = mkdir(folder, 0777) == 0;
    if (!*is_new && errno != EEXIST)
        return kc_output_fail(folder, errno, error);
    if (stat(folder, &found) != 0 || !S_ISDIR(found.st_mode))
        return kc_fail_usage(error, "%s is not a folder; give --output another name", folder);
    return KC_OK;
}

static kc_status run(void *context, const kc_arguments *arguments, kc_error *error)
{
    const modules_settings *settings = context;
    kc_status status;
    kc_pass_input input = {0};
    kc_annotations annotations = {0};
    kc_features features = {0};
    kc_module_results results = {0};
    bool is_new = false;
    KC_CHECK(check_options(settings, arguments, error));
    char *folder = name_folder(settings, error);
    KC_TRY(folder ? kc_pass_open(&input, settings->input, settings->threads, error) : KC_FAILED);
    KC_TRY(make_folder(settings, folder, &is_new, error));
    if (settings->join.path) {
        const kc_names *samples = &input.info->samples;
        KC_TRY(kc_annotations_join(&annotations, samples, &settings->join, error));
        KC_TRY(kc_features_choose(&features, &annotations, samples, &settings->features, error));
        if (features.count == 0)
            kc_log_warning("%s has no column that can be tested", settings->join.path);
    }
    KC_TRY(kc_module_results_prepare(&results, &settings->results, &input.info->genes, error));
    KC_TRY(kc_module_results_run(&results, &input, &features, error));
    KC_TRY(kc_module_results_write(&results, folder, error));
    kc_log_info("wrote the tables to %s", folder);
cleanup:
    if (status != KC_OK && is_new)
        rmdir(folder);
    kc_module_results_free(&results);
    kc_features_free(&features);
    kc_annotations_free(&annotations);
    kc_pass_close(&input);
    free(folder);
    return status;
}

const kc_command kc_modules_command = {
    .name = "modules",
    .summary = "find the genes that work together, and what they go with",
    .synopsis = "--input NET.h5 [--output DIR] [--amx TABLE] [--gene-sets FILE] [OPTIONS]",
    .description =
        "Divides a network, or one condition's edges, into modules. It writes tables of each "
        "module's hubs and eigengene and of each gene's membership; with --amx, of the "
        "eigengenes' associations with the samples' annotations; and with --gene-sets, of the "
        "sets that each module is enriched in.",
    .groups = groups,
    .settings_size = sizeof(modules_settings),
    .run = run,
};
