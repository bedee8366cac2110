/* kincc modules: which genes work together. */
#include "workflow/step.h"

#include "analysis/modules/nearest.h"
#include "core/log.h"
#include "core/wording.h"
#include "workflow/steps/module_facts.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *output;
    bool is_declined;
    kc_module_results_options results;
    kc_module_results found;
} modules_settings;

#define AT(field) offsetof(modules_settings, field)
#define LINKS(field) AT(results.modules.links.field)
#define LEIDEN(field) AT(results.modules.leiden.field)
#define SETS(field) AT(results.sets.field)

static const kc_option options[] = {
    {"output", KC_OPTION_OUTPUT, AT(output), "DIR",
     .help = "the folder for the tables (default: NET-modules, in the current folder)"},
    {"method", KC_OPTION_CHOICE, AT(results.modules.method), .initial = "nearest",
     .choices = kc_module_method_names,
     .help = "Leiden on each gene's closest edges, or on all; or link communities, which overlap"},
    {"min-genes", KC_OPTION_INT, AT(results.modules.min_genes), "N", .min = 2, .max = 1e9,
     .help = "drop smaller modules (default: 5, or 3 for links)"},
    {"sign", KC_OPTION_CHOICE, AT(results.modules.sign), .initial = "auto",
     .choices = kc_module_sign_names,
     .help = "the edges to use; auto is positive with scores or for links, else any"},
    {"condition", KC_OPTION_TEXT, AT(results.modules.condition), "COLUMN[,LABEL]",
     .help = "use only the edges that are significant in this test of kincc cond-test"},
    {"max-q", KC_OPTION_REAL, AT(results.modules.max_q), "Q", .initial = "0.05", .min = 1e-300,
     .max = 1, .help = "what significant means for --condition"},
    {"all-memberships", KC_OPTION_SWITCH, AT(results.all_memberships),
     .help = "also write every gene's correlation with every eigengene"},
    {"guard-formulas", KC_OPTION_BOOL, AT(results.guard_formulas), .initial = "true",
     .help = "put an apostrophe before a name that a spreadsheet would run"},
    {0},
};

static const kc_option network_options[] = {
    {"no-modules", KC_OPTION_SWITCH, AT(is_declined), .help = "do not look for modules"},
    {0},
};

static const kc_option leiden_options[] = {
    {"resolution", KC_OPTION_REAL, LEIDEN(resolution), "X", .max = 1e6,
     .help = "higher gives more and smaller modules (default: 1 to 4, by the number of genes; 1 "
             "for leiden)"},
    {"leiden-rounds", KC_OPTION_INT, LEIDEN(rounds), "N", .min = 1, .max = 10000,
     .help = "improve the modules at most this often (default: 4, or 2 above 5 million links)"},
    {"leiden-seed", KC_OPTION_LONG, LEIDEN(seed), "N", .initial = "1", .max = 1e15,
     .help = "for the order in which genes are visited"},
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

static const kc_option set_options[] = {
    {"gene-sets", KC_OPTION_INPUT, SETS(file.path), "FILE",
     .help = "test each module for these sets: a GMT file, or a table of sets and genes"},
    {"gene-sets-format", KC_OPTION_CHOICE, SETS(file.layout), .initial = "auto",
     .choices = kc_gene_set_layout_names, .help = "the file's layout"},
    {"gene-sets-column", KC_OPTION_TEXT, SETS(file.set_column), "COLUMN",
     .help = "the table's column of sets, where several could be"},
    {"background", KC_OPTION_CHOICE, SETS(background), .initial = "linked",
     .choices = kc_background_names,
     .help = "compare with the genes that have a link, or with all of the matrix"},
    {"annotated-only", KC_OPTION_SWITCH, SETS(annotated_only),
     .help = "leave the genes that are in no set out of the background"},
    {"min-set-genes", KC_OPTION_INT, SETS(min_genes), "N", .initial = "3", .min = 1, .max = 1e9,
     .help = "test only sets with so many genes in the background"},
    {"max-set-genes", KC_OPTION_INT, SETS(max_genes), "N", .min = 1, .max = 1e9,
     .help = "and no more than this (default: no limit)"},
    {0},
};

static const kc_option_group groups[] = {
    {"Options", options, .use = KC_ONLY_ALONE},
    {"Modules", network_options, .use = KC_ONLY_IN_NETWORK},
    {"Modules", leiden_options, .use = 0},
    {"Link communities", link_options, .use = KC_ONLY_ALONE},
    {"Gene sets", set_options, .needs = "gene-sets"},
    {0},
};

static kc_status settle(kc_step_call *call, kc_error *error)
{
    modules_settings *settings = call->settings;
    const kc_arguments *arguments = call->workflow->arguments;
    const char *modules = "modules; leave out --no-modules";
    bool is_leiden = settings->results.modules.method != KC_METHOD_LINKS;
    if (!kc_options_given(arguments, "resolution"))
        settings->results.modules.leiden.resolution = NAN;
    call->is_left_out = settings->is_declined;
    KC_CHECK(
        kc_options_refuse_unless(!call->is_left_out, leiden_options, modules, arguments, error));
    KC_CHECK(kc_options_refuse_unless(!call->is_left_out, set_options, modules, arguments, error));
    KC_CHECK(kc_options_refuse_unless(is_leiden, leiden_options, "--method nearest or leiden",
                                      arguments, error));
    KC_CHECK(
        kc_options_refuse_unless(!is_leiden, link_options, "--method links", arguments, error));
    if (call->workflow->is_alone && !settings->results.modules.condition &&
        kc_options_given(arguments, "max-q"))
        return kc_fail_usage(error, "--max-q needs --condition");
    if (settings->output && strcmp(settings->output, "-") == 0)
        return kc_fail_usage(error, "--output names a folder, as there are several tables");
    return KC_OK;
}

static kc_workflow_path name_folder(const kc_step_call *call)
{
    const char *output = ((const modules_settings *)call->settings)->output;
    const char *name = basename(call->workflow->settings->input), *ending = strrchr(name, '.');
    kc_workflow_path folder;
    if (!call->workflow->is_alone)
        return kc_workflow_path_of(call->workflow, "modules");
    if (output)
        snprintf(folder.text, sizeof folder.text, "%s", output);
    else
        snprintf(folder.text, sizeof folder.text, "%.*s-modules",
                 (int)(ending ? (size_t)(ending - name) : strlen(name)), name);
    return folder;
}

static kc_status check(kc_step_call *call, kc_error *error)
{
    modules_settings *settings = call->settings;
    const kc_workflow *workflow = call->workflow;
    const char *inputs[] = {workflow->settings->input, workflow->settings->join.path,
                            settings->results.sets.file.path};
    for (size_t i = 0; i < KC_COUNT_OF(inputs) && !workflow->is_dry_run; i++)
        KC_CHECK(kc_module_results_check_not_input(name_folder(call).text, inputs[i], error));
    if (workflow->is_alone && inputs[1] && workflow->features.count == 0)
        kc_log_warning("%s has no column that can be tested", inputs[1]);
    return kc_module_results_prepare(&settings->found, &settings->results,
                                     workflow->is_alone ? &workflow->network.info->genes
                                                        : &workflow->dataset.matrix.genes,
                                     &workflow->dataset.gene_info, error);
}

static void release(void *settings)
{
    kc_module_results *found = &((modules_settings *)settings)->found;
    kc_module_results_free(found);
    *found = (kc_module_results){0};
}

static kc_status run(kc_step_call *call, kc_error *error)
{
    kc_status status;
    kc_module_results *found = &((modules_settings *)call->settings)->found;
    kc_workflow_path folder = name_folder(call);
    struct stat facts;
    bool is_new = mkdir(folder.text, 0777) == 0;
    if (!is_new && errno != EEXIST)
        return kc_output_fail(folder.text, errno, error);
    if (stat(folder.text, &facts) != 0 || !S_ISDIR(facts.st_mode))
        return kc_fail_usage(error, "%.1500s is not a folder; give --output another name",
                             folder.text);
    KC_TRY(
        kc_module_results_run(found, &call->workflow->network, &call->workflow->features, error));
    found->cells = call->workflow->dataset.cells;
    KC_TRY(kc_module_results_write(found, folder.text, error));
    if (call->workflow->is_alone)
        kc_log_info("wrote the tables to %s", folder.text);
    else
        KC_TRY(kc_module_facts_record(found, call->facts, error));
cleanup:
    if (status != KC_OK && is_new)
        rmdir(folder.text);
    release(call->settings);
    return status;
}

static kc_status describe(kc_step_call *call, kc_error *error)
{
    kc_workflow *workflow = call->workflow;
    const kc_module_results_options *wanted = &((modules_settings *)call->settings)->results;
    if (workflow->network.info->edges == 0)
        return KC_OK;
    KC_CHECK(kc_workflow_describe(
        workflow, error,
        "The Leiden algorithm divided the whole-sample edges that rank %d or better by %s, on "
        "modularity with those weights and a resolution of %.3g. "
        "Modules were merged while their mean standardised profiles correlated at %g, or their "
        "mean balanced ones at %g. A gene needed %d edges into its module, and %g%% of the "
        "module's mean. "
        "That gave %s; an eigengene is a module's first principal component.",
        KC_MODULE_NEIGHBOURS, workflow->selection.rank_by == KC_TOP_BY_SCORE ? "score" : "|r|",
        json_number_value(kc_workflow_fact(workflow, "modules", "resolution")), KC_MERGE_PLAIN,
        KC_MERGE_BALANCED, KC_MODULE_LEAST_LINKS, 100 * KC_MODULE_LEAST_SHARE,
        kc_wording_count(kc_workflow_count(workflow, "modules", "count"), "module").text));
    if (workflow->features.count > 0 && !workflow->features.donors.are_unknown)
        KC_CHECK(kc_workflow_describe(
            workflow, error,
            "Eigengenes and genes were tested against %s, by Pearson's r for numbers and Student's "
            "t "
            "for each label against the rest, with Benjamini and Hochberg's correction.",
            kc_wording_count(workflow->features.count, "annotation").text));
    if (!wanted->sets.file.path)
        return KC_OK;
    return kc_workflow_describe(
        workflow, error,
        "The gene sets of %s were tested hypergeometrically among the %s%s genes, with "
        "Benjamini and Hochberg's correction.",
        kc_workflow_file_name(wanted->sets.file.path), kc_background_names[wanted->sets.background],
        wanted->sets.annotated_only ? " and annotated" : "");
}

const kc_step kc_modules_step = {
    .name = "modules",
    .summary = "find the genes that work together, and what they go with",
    .synopsis = "--input NET.h5 [--output DIR] [--amx TABLE] [--gene-sets FILE] [OPTIONS]",
    .description =
        "Divides a network, or one condition's edges, into modules. It writes tables of each "
        "module's hubs and eigengene and of each gene's membership; with --amx, of the "
        "eigengenes' associations with the samples' annotations; and with --gene-sets, of the "
        "sets that each module is enriched in.",
    .traits = KC_READS_NETWORK | KC_READS_FEATURES | KC_READS_GENE_INFO,
    .groups = groups,
    .settings_size = sizeof(modules_settings),
    .files = {{"modules/modules.tsv", "each module, with its hubs", NULL},
              {"modules/membership.tsv", "each gene's module, and its place in it", NULL},
              {"modules/eigengenes.tsv", "each module's eigengene", NULL},
              {"modules/cell_eigengenes.tsv", "and its value in each cell", NULL},
              {"modules/associations.tsv", "the eigengenes against the annotations", NULL},
              {"modules/significance.tsv", "the genes against the annotations", NULL},
              {"modules/enrichment.tsv", "the modules against the gene sets", NULL}},
    .settle = settle,
    .check = check,
    .run = run,
    .describe = describe,
    .release = release,
    .section = {"modules", "Modules", kc_section_modules, 10},
};
