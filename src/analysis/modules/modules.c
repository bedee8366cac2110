#include "analysis/modules/modules.h"

#include "analysis/modules/edges.h"
#include "analysis/modules/nearest.h"
#include "core/log.h"
#include "core/parallel.h"
#include "core/units.h"
#include "core/wording.h"

#include <math.h>
#include <stdio.h>

const char *const kc_module_method_names[] = {"nearest", "leiden", "links", NULL};
const char *const kc_module_sign_names[] = {"auto", "any", "positive", "negative", NULL};

static const int32_t usual_min_genes[] = {
    [KC_METHOD_NEAREST] = 5, [KC_METHOD_LEIDEN] = 5, [KC_METHOD_LINKS] = 3};

/* So few genes may well be one community. */
enum { LEAST_TO_DIVIDE = 100 };

static kc_status partition(kc_modules *modules, kc_pass_input *input,
                           const kc_module_options *options, int32_t least, kc_cover *cover,
                           kc_error *error)
{
    kc_status status;
    const kc_graph *graph = &modules->graph;
    kc_labelling labelling = {.vertices = graph->vertices, .groups = graph->vertices};
    if (options->method == KC_METHOD_LINKS) {
        status = kc_links_find(graph, &options->links, &labelling, error);
        modules->link_modules = labelling.labels;
        return status == KC_OK ? kc_cover_make(cover, &labelling, least, error) : status;
    }
    KC_TRY(KC_ALLOCATE(labelling.labels, graph->vertices, error));
    kc_leiden_options leiden = options->leiden;
    if (options->method == KC_METHOD_NEAREST) {
        KC_TRY(kc_nearest_modules_find(&labelling, modules, input, leiden, least, error));
    } else {
        leiden.resolution = isnan(leiden.resolution) ? 1 : leiden.resolution;
        KC_TRY(kc_leiden(graph, &leiden, labelling.labels, &modules->leiden, error));
    }
    kc_log_info("Leiden: modularity %.6f after %d rounds", modules->leiden.modularity,
                modules->leiden.rounds);
    KC_TRY(kc_cover_make(cover, &labelling, least, error));
cleanup:
    free(labelling.labels);
    return status;
}

/* `latest` holds, for each vertex, 1 + the last module that it was found in. */
static void weigh_members(const kc_graph *graph, kc_module *module, const int32_t *latest)
{
    double total = 0;
    for (kc_member *member = module->members; member < module->members + module->size; member++) {
        for (int64_t i = graph->starts[member->vertex]; i < graph->starts[member->vertex + 1]; i++)
            if (latest[graph->neighbours[i]] == member->module + 1) {
                member->degree++;
                member->strength += graph->weights[i];
            }
        module->links += member->degree;
        total += member->strength;
    }
    module->mean_weight = module->links ? total / (double)module->links : NAN;
    module->links /= 2;
}

static kc_status list_members(kc_modules *modules, const kc_cover *cover, kc_error *error)
{
    int32_t *latest;
    modules->member_count = cover->starts[cover->count];
    KC_CHECK(KC_ALLOCATE(modules->members, modules->member_count, error));
    KC_CHECK(KC_ALLOCATE(modules->items, cover->count, error));
    KC_CHECK(KC_ALLOCATE(latest, modules->graph.vertices, error));
    modules->count = cover->count;
    for (int32_t m = 0; m < cover->count; m++) {
        kc_module *module = &modules->items[m];
        module->size = kc_cover_size(cover, m);
        module->members = modules->members + cover->starts[m];
        for (int32_t i = 0; i < module->size; i++) {
            int32_t vertex = kc_cover_group(cover, m)[i];
            module->members[i] = (kc_member){.vertex = vertex, .module = m};
            modules->placed += latest[vertex] == 0;
            latest[vertex] = m + 1;
        }
        weigh_members(&modules->graph, module, latest);
    }
    free(latest);
    return KC_OK;
}

void kc_modules_profile(const kc_modules *modules, int32_t vertex, double *values)
{
    const float *row = kc_matrix_row(&modules->input->matrix, modules->graph.gene_of[vertex]);
    for (int32_t s = 0; s < modules->samples; s++)
        values[s] = row[modules->by_name[s]];
}

static int compare_members(const void *left, const void *right)
{
    const kc_member *a = left, *b = right;
    if (a->strength != b->strength)
        return a->strength > b->strength ? -1 : 1;
    return a->vertex - b->vertex;
}

static kc_status summarise(void *context, int64_t index, int thread, kc_error *error)
{
    kc_status status;
    const kc_modules *modules = context;
    kc_module *module = &modules->items[index];
    kc_profiles profiles = {.genes = module->size, .samples = modules->samples};
    (void)thread;
    KC_TRY(KC_ALLOCATE(profiles.values, (size_t)module->size * (size_t)modules->samples, error));
    KC_TRY(KC_ALLOCATE(module->eigengene.values, modules->samples, error));
    for (int32_t i = 0; i < module->size; i++)
        kc_modules_profile(modules, module->members[i].vertex, kc_profiles_row(&profiles, i));
    KC_TRY(kc_eigengene_find(&profiles, &module->eigengene, error));
    for (int32_t i = 0, both; i < module->size; i++)
        module->members[i].membership = kc_eigengene_correlate(
            kc_profiles_row(&profiles, i), module->eigengene.values, modules->samples, &both);
    qsort(module->members, (size_t)module->size, sizeof(kc_member), compare_members);
cleanup:
    free(profiles.values);
    return status;
}

static void report(const kc_modules *modules, const kc_module_options *options)
{
    for (int32_t m = 0; m < modules->count; m++)
        if (!modules->items[m].eigengene.converged)
            kc_log_warning("module %d has two patterns of almost equal strength, and its "
                           "eigengene is a mixture of them",
                           m + 1);
    int32_t smallest = modules->items[modules->count - 1].size, largest = modules->items[0].size;
    char from[48] = "";
    if (smallest < largest)
        snprintf(from, sizeof from, "%s to ", kc_units_count(smallest).text);
    kc_log_info("%s of %s%s %s %s of the %s genes that have a link",
                kc_wording_count(modules->count, "module").text, from,
                kc_wording_count(largest, "gene").text, modules->count == 1 ? "holds" : "hold",
                kc_units_count(modules->placed).text, kc_units_count(modules->linked).text);
    if (options->method == KC_METHOD_LINKS && modules->linked >= LEAST_TO_DIVIDE &&
        modules->items[0].size > 0.75 * modules->linked)
        kc_log_warning("one community holds most of the genes, and so says little; try --linkage "
                       "average, --no-merge or a sparser network");
}

kc_status kc_modules_find(kc_modules *modules, kc_pass_input *input,
                          const kc_module_options *options, kc_error *error)
{
    kc_status status = KC_OK;
    kc_cover cover = {0};
    int32_t least = options->min_genes ? options->min_genes : usual_min_genes[options->method];
    *modules = (kc_modules){.input = input, .samples = input->info->samples.count};
    KC_CHECK(kc_names_sort(&input->info->samples, &modules->by_name, error));
    KC_CHECK(kc_module_edges_read(modules, input, options, error));
    for (int32_t v = 0; v < modules->graph.vertices; v++)
        modules->linked += modules->graph.degrees[v] > 0;
    if (modules->linked > 0)
        KC_TRY(partition(modules, input, options, least, &cover, error));
    if (cover.count == 0) {
        kc_log_warning("found no module of %d genes or more among %s", least,
                       kc_wording_count(modules->graph.links, "link").text);
        goto cleanup;
    }
    KC_TRY(list_members(modules, &cover, error));
    KC_TRY(kc_pass_load_matrix(input, error));
    KC_TRY(kc_parallel_for(input->threads, modules->count, summarise, modules, error));
    report(modules, options);
cleanup:
    kc_cover_free(&cover);
    return status;
}

void kc_modules_free(kc_modules *modules)
{
    for (int32_t m = 0; m < modules->count; m++)
        free(modules->items[m].eigengene.values);
    kc_graph_free(&modules->graph);
    free(modules->items);
    free(modules->members);
    free(modules->by_name);
    free(modules->link_modules);
    *modules = (kc_modules){0};
}
