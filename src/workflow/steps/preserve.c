/* kincc preserve: whether a folder's modules hold in other samples. */
#include "workflow/step.h"

#include "analysis/modules/associations.h"
#include "analysis/preserve/preserve.h"
#include "core/json.h"
#include "core/log.h"
#include "core/units.h"
#include "core/wording.h"
#include "workflow/read_options.h"
#include "workflow/record.h"
#include "workflow/report/preservation.h"
#include "workflow/steps/second_cohort.h"

#include <float.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TABLE, EIGENGENES, ASSOCIATIONS, PLOT, FILES };
enum { PREPARE_SAME, PREPARE_AUTO, PREPARE_NONE };
static const char *const preparations[] = {"same", "auto", "none", NULL};

typedef struct {
    const char *paths[FILES];
    int32_t preparation;
    bool has_no_modules;
    kc_preserve_options preserve;
    kc_second_cohort second;
    kc_cohorts cohorts;
    kc_stored_modules modules;
    kc_plot_format format;
    kc_workflow_path made_paths[FILES];
} preserve_settings;

#define AT(field) offsetof(preserve_settings, field)

static const kc_option options[] = {
    {"matrix", KC_OPTION_INPUT, AT(second.settings.input), "MATRIX", .required = true,
     .help = "the other samples, in any format of kincc-formats(7); - is stdin"},
    {"output", KC_OPTION_OUTPUT, AT(paths[TABLE]), "TABLE", .required = true,
     .help = "the table to write, with a row for each module; - is stdout"},
    {"eigengenes", KC_OPTION_OUTPUT, AT(paths[EIGENGENES]), "TABLE",
     .help = "the eigengenes in those samples (default: NAME.eigengenes.tsv, beside the output)"},
    {"associations", KC_OPTION_OUTPUT, AT(paths[ASSOCIATIONS]), "TABLE",
     .help = "their tests against the annotations (default: NAME.associations.tsv)"},
    {"plot", KC_OPTION_OUTPUT, AT(paths[PLOT]), "FILE",
     .help = "the figure, as .svg, .pdf or .png (default: NAME.svg)"},
    {"prepare", KC_OPTION_CHOICE, AT(preparation), .initial = "same", .choices = preparations,
     .help = "with the flags that the folder was made with, with no flags, or not at all"},
    {"seed", KC_OPTION_LONG, AT(preserve.seed), "N", .initial = "1", .max = 1e15,
     .help = "for the random modules"},
    {0},
};

static const kc_option network_options[] = {
    {"replicate", KC_OPTION_INPUT, AT(second.settings.input), "MATRIX",
     .help = "test whether the modules hold in these other samples"},
    {"replicate-amx", KC_OPTION_INPUT, AT(second.settings.join.path), "TABLE",
     .help = "the annotations of those samples"},
    {0},
};

static const kc_option test_options[] = {
    {"permutations", KC_OPTION_INT, AT(preserve.permutations), "N", .initial = "200", .min = 20,
     .max = 1e5, .help = "random modules that each module is compared with"},
    {0},
};

static const kc_option borrowed_options[] = {
    {"no-modules", KC_OPTION_SWITCH, AT(has_no_modules), .help = NULL},
    {"seed", KC_OPTION_LONG, AT(preserve.seed), .max = INFINITY},
    {0},
};

static const kc_option_group groups[] = {
    {"Options", options, .use = KC_ONLY_ALONE},
    {"Options", test_options, .use = KC_ONLY_ALONE},
    {"Another cohort", network_options, .use = KC_ONLY_IN_NETWORK, .needs = "replicate"},
    {"Another cohort", test_options, .use = KC_ONLY_IN_NETWORK, .needs = "replicate"},
    {NULL, borrowed_options, .use = KC_ONLY_IN_NETWORK},
    {"Reading the matrix", kc_read_option_table, AT(second.settings.read), .use = KC_ONLY_ALONE},
    {"Its annotations", kc_join_option_table, AT(second.settings.join), .use = KC_ONLY_ALONE},
    {"Its annotations", kc_feature_option_table, AT(second.settings.features),
     .use = KC_ONLY_ALONE},
    {0},
};

/* Beside the table, if that is a file. */
static void name_files(preserve_settings *settings)
{
    static const char *const endings[FILES] = {NULL, "eigengenes.tsv", "associations.tsv", "svg"};
    const char *table = settings->paths[TABLE], *dot = strrchr(basename(table), '.');
    bool has_ending = dot && kc_span_among(kc_span_of(dot), (const char *[]){".tsv", ".txt", NULL});
    struct stat found;
    if (strcmp(table, "-") == 0 || (stat(table, &found) == 0 && !S_ISREG(found.st_mode)))
        return;
    for (int i = EIGENGENES; i < FILES; i++) {
        char *made = settings->made_paths[i].text;
        snprintf(made, PATH_MAX, "%.*s.%s", (int)(has_ending ? dot - table : PATH_MAX), table,
                 endings[i]);
        settings->paths[i] = settings->paths[i] ? settings->paths[i] : made;
    }
}

static kc_status settle(kc_step_call *call, kc_error *error)
{
    preserve_settings *settings = call->settings;
    call->is_left_out = !settings->second.settings.input;
    if (!call->is_left_out && settings->has_no_modules)
        return kc_fail_usage(error, "--replicate needs modules; leave out --no-modules");
    if (!call->workflow->is_alone)
        return KC_OK;
    name_files(settings);
    return settings->paths[PLOT]
               ? kc_plot_format_of(settings->paths[PLOT], &settings->format, error)
               : KC_OK;
}

static kc_workflow_path path_in_folder(const kc_workflow *workflow, const char *name)
{
    kc_workflow_path path;
    const kc_workflow_settings *settings = workflow->settings;
    snprintf(path.text, sizeof path.text, "%s/%s",
             workflow->is_alone ? settings->input : settings->output, name);
    return path;
}

static kc_status read_modules(kc_step_call *call, kc_error *error)
{
    preserve_settings *settings = call->settings;
    kc_workflow_path path = path_in_folder(call->workflow, "modules/membership.tsv");
    if (access(path.text, F_OK) != 0)
        return kc_fail(error, "%.1500s is not there; run kincc network without --no-modules",
                       path.text);
    for (int i = 0; i < FILES; i++)
        if (settings->paths[i]) {
            KC_CHECK(kc_output_check_not_input(settings->paths[i], path.text, error));
            KC_CHECK(
                kc_output_check_not_input(settings->paths[i], call->workflow->network.path, error));
        }
    return kc_stored_modules_read(&settings->modules, path.text,
                                  &call->workflow->network.info->genes, error);
}

/* A new list; NULL if memory ran out. */
static json_t *choose_flags(const kc_workflow *workflow, int32_t preparation)
{
    if (!workflow->is_alone)
        return kc_second_cohort_flags(workflow->arguments);
    if (preparation != PREPARE_SAME)
        return preparation == PREPARE_NONE ? json_pack("[s]", "--prepare=none") : json_array();
    json_t *flags = kc_record_read_fact(workflow->settings->input, "report", "preparation");
    if (!json_is_array(flags))
        kc_log_warning("%s does not say how its matrix was prepared, so this one is prepared as "
                       "kincc network would with no flags",
                       workflow->settings->input);
    for (size_t i = 0; i < json_array_size(flags); i++)
        kc_log_info("preparing with %s, as the folder was", kc_report_text(flags, i));
    return flags ? flags : json_array();
}

static kc_status read_second(kc_step_call *call, kc_error *error)
{
    preserve_settings *settings = call->settings;
    const kc_workflow *workflow = call->workflow;
    kc_second_cohort *second = &settings->second;
    json_t *flags = choose_flags(workflow, settings->preparation);
    second->settings.resources = workflow->settings->resources;
    if (!workflow->is_alone) {
        second->settings.read.duplicates = workflow->settings->read.duplicates;
        second->settings.features.donor = workflow->settings->features.donor;
    }
    kc_status status =
        flags ? kc_second_cohort_read(second, flags, error) : kc_fail(error, "out of memory");
    json_decref(flags);
    if (status != KC_OK) {
        kc_error cause = *error;
        kc_error_set(error,
                     "the second cohort: %.1700s (for flags of its own, give it to kincc prepare, "
                     "and then to kincc preserve --prepare none)",
                     cause.message);
    }
    return status;
}

static kc_status check(kc_step_call *call, kc_error *error)
{
    preserve_settings *settings = call->settings;
    kc_workflow *workflow = call->workflow;
    const kc_matrix *first =
        workflow->is_alone ? &workflow->network.matrix : &workflow->dataset.matrix;
    const kc_matrix *second = &settings->second.workflow.dataset.matrix;
    const char *name = kc_stream_name(settings->second.settings.input);
    if ((call->is_left_out = workflow->is_dry_run))
        return KC_OK;
    if (workflow->is_alone) {
        KC_CHECK(read_modules(call, error));
        KC_CHECK(kc_pass_load_matrix(&workflow->network, error));
    }
    KC_CHECK(read_second(call, error));
    if (second->samples.count < KC_PRESERVE_LEAST_SAMPLES)
        return kc_fail(error, "%s: it has %d samples, and correlations need %d or more", name,
                       second->samples.count, KC_PRESERVE_LEAST_SAMPLES);
    settings->cohorts = (kc_cohorts){.matrices = {first, second}};
    KC_CHECK(kc_cohorts_join(&settings->cohorts, &workflow->dataset.gene_info, error));
    int32_t shared = settings->cohorts.shared;
    if (shared < KC_PRESERVE_LEAST_GENES)
        return kc_fail(error,
                       "%s: it shares %d genes with the network: its names look like '%s', and the "
                       "network's like '%s'; name them alike, or give their symbols with "
                       "--gene-info",
                       name, shared, kc_names_get(&second->genes, 0),
                       kc_names_get(&first->genes, 0));
    (2 * shared < first->genes.count ? kc_log_warning : kc_log_info)(
        "%s: %s of the network's %s genes are shared", name, kc_units_count(shared).text,
        kc_units_count(first->genes.count).text);
    return KC_OK;
}

/* JSON has no infinity. */
static json_t *log_q_of(double log_q)
{
    return kc_json_real(log_q < -DBL_MAX ? -DBL_MAX : log_q);
}

/* [r, log q] under each trait's title. */
static json_t *list_associations(const kc_associations *all, int32_t module)
{
    json_t *tests = json_object();
    for (int32_t t = 0; t < all->trait_count; t++) {
        const kc_association *found = kc_associations_at(all, module, t);
        if (!isnan(found->r))
            kc_json_set(&tests, kc_trait_title(all->traits[t]).text,
                        json_pack("[fo]", found->r, log_q_of(found->log_q)));
    }
    return tests;
}

/* "modules" has [genes, shared, Z summary, log q, associations] for each. */
static kc_status record(const kc_step_call *call, const kc_preservation *found,
                        const kc_associations *associations, kc_error *error)
{
    const preserve_settings *settings = call->settings;
    int32_t strong = 0, weak = 0, count = settings->modules.count;
    json_t *rows = json_array();
    for (int32_t m = 0; m < count; m++) {
        strong += found[m].z_summary > KC_PRESERVED_STRONGLY;
        weak += found[m].z_summary > KC_PRESERVED_WEAKLY;
        kc_json_append(&rows, json_pack("[iiooo]", found[m].genes, found[m].shared,
                                        kc_json_real(found[m].z_summary), log_q_of(found[m].log_q),
                                        list_associations(associations, m)));
    }
    kc_log_info("of %s, %d hold strongly (Z summary over %d), and %d weakly (over %d)",
                kc_wording_count(count, "module").text, strong, KC_PRESERVED_STRONGLY,
                weak - strong, KC_PRESERVED_WEAKLY);
    json_t *facts =
        json_pack("{so so si si si si}", "modules", rows, "name",
                  kc_json_text(kc_workflow_file_name(settings->second.settings.input)), "samples",
                  settings->cohorts.matrices[KC_SECOND_COHORT]->samples.count, "shared",
                  settings->cohorts.shared, "strong", strong, "weak", weak - strong);
    return json_object_update_new(call->facts, facts) ? kc_fail(error, "out of memory") : KC_OK;
}

static void print_tables(kc_step_call *call, const kc_preservation *found,
                         const kc_profiles *eigengenes, const kc_associations *associations)
{
    const preserve_settings *settings = call->settings;
    kc_output *files = call->files;
    kc_preservation_print(found, eigengenes->genes, &(kc_table){.stream = files[TABLE].stream});
    if (files[EIGENGENES].stream)
        kc_preserve_print_eigengenes(eigengenes, &settings->cohorts,
                                     &(kc_table){.stream = files[EIGENGENES].stream});
    /* An earlier run's table must not stay, as it would seem to be this one's. */
    if (associations->trait_count == 0 && files[ASSOCIATIONS].target &&
        access(files[ASSOCIATIONS].target, F_OK) != 0)
        kc_output_discard(&files[ASSOCIATIONS]);
    kc_table table = {.stream = files[ASSOCIATIONS].stream};
    if (table.stream) {
        kc_table_put(&table, "module\t" KC_ASSOCIATION_HEADINGS "\n");
        kc_associations_print(associations, &table);
    }
}

static kc_status run(kc_step_call *call, kc_error *error)
{
    kc_status status;
    preserve_settings *settings = call->settings;
    kc_preservation *found = NULL;
    kc_profiles eigengenes = {0};
    kc_associations associations = {0};
    kc_bytes image = {0};
    int threads = settings->preserve.threads = call->workflow->network.threads;
    if (!call->workflow->is_alone)
        KC_TRY(read_modules(call, error));
    KC_TRY(KC_ALLOCATE(found, settings->modules.count, error));
    KC_TRY(kc_preserve(found, &settings->modules, &settings->cohorts, &settings->preserve, error));
    KC_TRY(kc_preserve_eigengenes(&eigengenes, &settings->modules, &settings->cohorts, threads,
                                  error));
    KC_TRY(kc_associations_test(&associations, &eigengenes, &settings->second.workflow.features,
                                error));
    KC_TRY(record(call, found, &associations, error));
    print_tables(call, found, &eigengenes, &associations);
    if (call->files[PLOT].stream) {
        KC_TRY(kc_preservation_draw(call->facts, settings->format, &image, error));
        KC_TRY(kc_output_write(&call->files[PLOT], image.data, image.length, error));
    }
cleanup:
    kc_bytes_free(&image);
    kc_associations_free(&associations);
    free(eigengenes.values);
    free(found);
    return status;
}

static kc_status describe(kc_step_call *call, kc_error *error)
{
    const preserve_settings *settings = call->settings;
    const kc_second_cohort *second = &settings->second;
    const char *table = second->settings.join.path;
    kc_workflow *workflow = call->workflow;
    KC_CHECK(kc_workflow_describe(
        workflow, error, "The modules were then tested in a second cohort, %s%s%s.",
        kc_workflow_file_name(second->settings.input), table ? ", annotated by " : "",
        table ? kc_workflow_file_name(table) : ""));
    for (int32_t i = 0; i < second->workflow.methods.count; i++)
        KC_CHECK(kc_workflow_describe(workflow, error, "%s",
                                      kc_names_get(&second->workflow.methods, i)));
    return kc_workflow_describe(
        workflow, error,
        "Over the %s that the cohorts share, each module's density and connectivity were compared "
        "with those of %d random modules, and summed up as Z summary (Langfelder and others, "
        "2011).",
        kc_wording_count(settings->cohorts.shared, "gene").text, settings->preserve.permutations);
}

static void release(void *context)
{
    preserve_settings *settings = context;
    kc_stored_modules_free(&settings->modules);
    kc_cohorts_free(&settings->cohorts);
    kc_second_cohort_free(&settings->second);
}

const kc_step kc_preserve_step = {
    .name = "preserve",
    .summary = "test whether modules hold in another cohort",
    .synopsis = "--input DIR --matrix MATRIX --output TABLE [--amx TABLE] [OPTIONS]",
    .description =
        "Prepares a second matrix as the folder's was, joins the two by gene, and compares each "
        "module's density and connectivity there with those of random modules. A Z summary over 10 "
        "is strong evidence that it holds, and one under 2 is none. Beside the table go the "
        "modules' eigengenes in the new samples, their tests against --amx, and a figure.",
    .traits = KC_READS_NETWORK | KC_READS_FOLDER | KC_READS_GENE_INFO | KC_READS_RESULTS,
    .groups = groups,
    .settings_size = sizeof(preserve_settings),
    .files = {{"preservation.tsv", "whether each module holds in the second cohort", "output"},
              {"preservation.eigengenes.tsv", "the eigengenes in that cohort", "eigengenes"},
              {"preservation.associations.tsv", "those against its annotations", "associations"},
              {NULL, NULL, "plot"}},
    .settle = settle,
    .check = check,
    .run = run,
    .describe = describe,
    .release = release,
    .section = {"preservation", "In another cohort", kc_section_preservation, 14},
};
