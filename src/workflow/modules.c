/* The step that finds the network's modules. */
#include "workflow/parts.h"

#include "core/stats/elementary.h"
#include "core/wording.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>
#include <xxhash.h>

#define FOLDER "modules"

enum { SHOWN_MODULES = 12, SHOWN_TRAITS = 16, SHOWN_HUBS = 3 };

static json_t *number_or_null(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

/* [name, genes shared, log10 q], or empty if no set is significant. */
static json_t *best_set(const kc_module_results *results, int32_t module)
{
    for (size_t i = 0; i < results->enrichment.count; i++) {
        const kc_set_test *test = &results->enrichment.items[i];
        if (test->module == module && test->log_q <= kc_stats_log(KC_MODULE_LEVEL))
            return json_pack("[sif]", kc_names_get(&results->sets.names, test->set), test->overlap,
                             test->log_q / KC_STATS_LN_10);
    }
    return json_array();
}

/* [genes, variance explained, [hub...], best set] */
static kc_status record_module(const kc_module_results *results, int32_t number, json_t *list,
                               kc_error *error)
{
    const kc_module *module = &results->modules.items[number];
    json_t *row =
        json_pack("[io[]o]", module->size, number_or_null(module->eigengene.variance_explained),
                  best_set(results, number));
    KC_CHECK(kc_workflow_append(list, row, error));
    for (int32_t i = 0; i < KC_MIN(module->size, SHOWN_HUBS); i++) {
        const char *hub = kc_modules_gene(&results->modules, module->members[i].vertex);
        KC_CHECK(kc_workflow_append(json_array_get(row, 2), json_string(hub), error));
    }
    return KC_OK;
}

/* [title, [r, whether it is significant] for each module shown] */
static kc_status record_trait(const kc_associations *all, int32_t number, int32_t modules,
                              json_t *list, kc_error *error)
{
    kc_trait trait = all->traits[number];
    bool has_label = trait.label != KC_WHOLE_FEATURE;
    json_t *row = json_pack("[s++]", trait.feature->name, has_label ? " = " : "",
                            has_label ? kc_names_get(&trait.feature->labels, trait.label) : "");
    KC_CHECK(kc_workflow_append(list, row, error));
    for (int32_t m = 0; m < modules; m++) {
        const kc_association *found = kc_associations_at(all, m, number);
        KC_CHECK(kc_workflow_append(row,
                                    json_pack("[ob]", number_or_null(found->r),
                                              found->log_q <= kc_stats_log(KC_MODULE_LEVEL)),
                                    error));
    }
    return KC_OK;
}

/* Those with the least p among the modules shown, in the table's order. */
static kc_status record_traits(const kc_associations *all, int32_t modules, json_t *list,
                               kc_error *error)
{
    kc_status status;
    double *least = NULL;
    KC_TRY(KC_ALLOCATE(least, all->trait_count + 1, error));
    for (int32_t t = 0; t < all->trait_count; t++) {
        least[t] = INFINITY;
        for (int32_t m = 0; m < modules; m++)
            if (!isnan(kc_associations_at(all, m, t)->r))
                least[t] = fmin(least[t], kc_associations_at(all, m, t)->log_p);
    }
    for (int32_t t = 0; t < all->trait_count; t++) {
        int32_t better = 0;
        for (int32_t other = 0; other < all->trait_count && better < SHOWN_TRAITS; other++)
            better += least[other] < least[t] || (least[other] == least[t] && other < t);
        if (better < SHOWN_TRAITS && least[t] < INFINITY)
            KC_TRY(record_trait(all, t, modules, list, error));
    }
cleanup:
    free(least);
    return status;
}

/* "members" has the gene numbers of each module shown. */
static kc_status record(const kc_module_results *results, json_t *facts, kc_error *error)
{
    const kc_modules *modules = &results->modules;
    int32_t shown = KC_MIN(modules->count, SHOWN_MODULES);
    if (json_object_update_new(
            facts, json_pack("{si si si sf s[] s[] s[]}", "count", modules->count, "placed",
                             modules->placed, "linked", modules->linked, "modularity",
                             modules->leiden.modularity, "largest", "members", "traits")) != 0)
        return kc_fail(error, "out of memory");
    for (int32_t m = 0; m < shown; m++) {
        json_t *genes = json_array();
        KC_CHECK(kc_workflow_append(json_object_get(facts, "members"), genes, error));
        KC_CHECK(record_module(results, m, json_object_get(facts, "largest"), error));
        for (int32_t i = 0; i < modules->items[m].size; i++) {
            int32_t gene = modules->graph.gene_of[modules->items[m].members[i].vertex];
            KC_CHECK(kc_workflow_append(genes, json_integer(gene), error));
        }
    }
    return record_traits(&results->associations, shown, json_object_get(facts, "traits"), error);
}

static kc_status run_modules(kc_workflow *workflow, const char *network, json_t *facts,
                             kc_error *error)
{
    kc_workflow_path folder = kc_workflow_path_of(workflow, FOLDER);
    (void)network;
    if (mkdir(folder.text, 0777) != 0 && errno != EEXIST)
        return kc_output_fail(folder.text, errno, error);
    KC_CHECK(
        kc_module_results_run(&workflow->results, &workflow->network, &workflow->features, error));
    KC_CHECK(kc_module_results_write(&workflow->results, folder.text, error));
    return record(&workflow->results, facts, error);
}

kc_status kc_workflow_check_modules(kc_workflow *workflow, kc_error *error)
{
    kc_workflow_settings *settings = &workflow->settings;
    if (settings->no_modules)
        return KC_OK;
    const char *inputs[] = {settings->input, settings->join.path, settings->results.sets.file.path};
    for (size_t i = 0; i < KC_COUNT_OF(inputs); i++)
        KC_CHECK(kc_module_results_check_not_input(kc_workflow_path_of(workflow, FOLDER).text,
                                                   inputs[i], error));
    settings->results.guard_formulas = true;
    return kc_module_results_prepare(&workflow->results, &settings->results,
                                     &workflow->dataset.matrix.genes, error);
}

static uint64_t digest_sets(const kc_gene_sets *sets)
{
    size_t count = (size_t)sets->names.count;
    if (count == 0)
        return 0;
    uint64_t digest = XXH3_64bits(sets->names.text.data, sets->names.text.length);
    digest =
        XXH3_64bits_withSeed(sets->descriptions.text.data, sets->descriptions.text.length, digest);
    digest = XXH3_64bits_withSeed(sets->starts, (count + 1) * sizeof *sets->starts, digest);
    return XXH3_64bits_withSeed(sets->genes, (size_t)sets->starts[count] * sizeof *sets->genes,
                                digest);
}

static char *describe_options(const kc_workflow *workflow, kc_error *error)
{
    const kc_leiden_options *leiden = &workflow->settings.results.modules.leiden;
    const kc_set_test_options *sets = &workflow->settings.results.sets;
    char *features = kc_features_describe(&workflow->features, error);
    char *text =
        features ? kc_memory_printf(error, "%a %d %" PRId64 " %d %d %d %d %" PRIx64 " %s",
                                    leiden->resolution, leiden->rounds, leiden->seed,
                                    sets->background, sets->annotated_only, sets->min_genes,
                                    sets->max_genes, digest_sets(&workflow->results.sets), features)
                 : NULL;
    free(features);
    return text;
}

kc_status kc_workflow_modules(kc_workflow *workflow, kc_error *error)
{
    const kc_module_results_options *wanted = &workflow->settings.results;
    if (workflow->settings.no_modules)
        return KC_OK;
    char *options = describe_options(workflow, error);
    if (!options)
        return KC_FAILED;
    kc_workflow_step step = {"modules", options, .run = run_modules};
    kc_workflow_file *file = step.files;
    *file++ = (kc_workflow_file){FOLDER "/modules.tsv", "each module, with its hubs"};
    *file++ =
        (kc_workflow_file){FOLDER "/membership.tsv", "each gene's module, and its place in it"};
    *file++ = (kc_workflow_file){FOLDER "/eigengenes.tsv", "each module's eigengene"};
    if (workflow->features.count > 0)
        *file++ = (kc_workflow_file){FOLDER "/associations.tsv",
                                     "the eigengenes against the annotations"};
    if (wanted->sets.file.path)
        *file = (kc_workflow_file){FOLDER "/enrichment.tsv", "the modules against the gene sets"};
    kc_status status = kc_workflow_do(workflow, &step, error);
    free(options);
    kc_module_results_free(&workflow->results);
    KC_CHECK(status);
    KC_CHECK(kc_workflow_describe(
        workflow, error,
        "The Leiden algorithm, on modularity with weights |r| and a "
        "resolution of %g, found %s; an eigengene is a module's first "
        "principal component.",
        wanted->modules.leiden.resolution,
        kc_wording_count(kc_workflow_count(workflow, "modules", "count"), "module").text));
    if (!wanted->sets.file.path)
        return KC_OK;
    return kc_workflow_describe(
        workflow, error,
        "Gene sets were tested hypergeometrically among the %s%s genes, with "
        "Benjamini and Hochberg's correction.",
        kc_background_names[wanted->sets.background],
        wanted->sets.annotated_only ? " and annotated" : "");
}
