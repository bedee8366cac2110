#include "analysis/modules/enrichment.h"

#include "core/log.h"
#include "core/stats/qvalues.h"
#include "core/stats/tails.h"
#include "core/units.h"

const char *const kc_background_names[] = {"linked", "measured", NULL};

typedef struct {
    bool *in_background; /* by vertex */
    int32_t *sizes;      /* by set; 0 if it is not tested */
    int64_t *starts;     /* by vertex, into `sets_of` */
    int32_t *sets_of;    /* the sets that hold each vertex */
    int32_t *overlaps;   /* by set; 0 between modules */
    double *log_factorials;
} set_index;

static void choose_background(kc_set_tests *tests, set_index *index, const kc_graph *graph,
                              const kc_gene_sets *sets, const kc_set_test_options *options)
{
    for (int64_t i = 0; i < sets->starts[sets->names.count]; i++)
        index->in_background[sets->genes[i]] = true;
    for (int32_t v = 0; v < graph->vertices; v++) {
        index->in_background[v] =
            (index->in_background[v] || !options->annotated_only) &&
            (graph->degrees[v] > 0 || options->background == KC_BACKGROUND_MEASURED);
        tests->background += index->in_background[v];
    }
    for (int32_t set = 0; set < sets->names.count; set++) {
        int32_t size = 0;
        for (int64_t i = sets->starts[set]; i < sets->starts[set + 1]; i++)
            size += index->in_background[sets->genes[i]];
        if (size >= options->min_genes && (size <= options->max_genes || !options->max_genes)) {
            index->sizes[set] = size;
            tests->sets++;
        }
    }
}

static void invert(set_index *index, const kc_gene_sets *sets, int32_t vertices)
{
    for (int64_t i = 0; i < sets->starts[sets->names.count]; i++)
        index->starts[sets->genes[i]]++;
    for (int32_t v = 0; v < vertices; v++)
        index->starts[v + 1] += index->starts[v];
    for (int32_t set = 0; set < sets->names.count; set++)
        for (int64_t i = sets->starts[set]; i < sets->starts[set + 1]; i++)
            index->sets_of[--index->starts[sets->genes[i]]] = set;
}

static int compare_tests(const void *left, const void *right)
{
    const kc_set_test *a = left, *b = right;
    if (a->module != b->module)
        return a->module - b->module;
    return a->log_p != b->log_p ? (a->log_p > b->log_p) - (a->log_p < b->log_p) : a->set - b->set;
}

static kc_status test_module(kc_set_tests *tests, set_index *index, const kc_module *module,
                             kc_error *error)
{
    size_t first = tests->count;
    int32_t drawn = 0;
    KC_CHECK(kc_memory_reserve(&tests->items, &tests->capacity, first + (size_t)tests->sets + 1,
                               sizeof *tests->items, error));
    for (const kc_member *gene = module->members; gene < module->members + module->size; gene++) {
        drawn += index->in_background[gene->vertex];
        for (int64_t i = index->starts[gene->vertex]; i < index->starts[gene->vertex + 1]; i++) {
            int32_t set = index->sets_of[i];
            if (index->sizes[set] > 0 && index->overlaps[set]++ == 0)
                tests->items[tests->count++] = (kc_set_test){.module = gene->module, .set = set};
        }
    }
    for (kc_set_test *test = tests->items + first; test < tests->items + tests->count; test++) {
        test->overlap = index->overlaps[test->set];
        test->module_genes = drawn;
        test->set_genes = index->sizes[test->set];
        test->fold = (double)test->overlap * tests->background / ((double)drawn * test->set_genes);
        test->log_p = kc_tail_hypergeometric(test->overlap, drawn, test->set_genes,
                                             tests->background, index->log_factorials);
        index->overlaps[test->set] = 0;
    }
    return KC_OK;
}

/* The pairs of a module and a set that do not overlap count too, with p = 1. */
static kc_status adjust(kc_set_tests *tests, int32_t modules, kc_error *error)
{
    kc_status status;
    double *logs = NULL;
    KC_TRY(KC_ALLOCATE(logs, tests->count, error));
    qsort(tests->items, tests->count, sizeof *tests->items, compare_tests);
    for (size_t i = 0; i < tests->count; i++)
        logs[i] = tests->items[i].log_p;
    KC_TRY(kc_qvalues_adjust(logs, tests->count, (int64_t)modules * tests->sets, logs, error));
    for (size_t i = 0; i < tests->count; i++)
        tests->items[i].log_q = logs[i];
cleanup:
    free(logs);
    return status;
}

kc_status kc_set_tests_run(kc_set_tests *tests, const kc_modules *modules, const kc_gene_sets *sets,
                           const kc_set_test_options *options, kc_error *error)
{
    kc_status status;
    set_index index = {0};
    int32_t vertices = modules->graph.vertices, count = sets->names.count;
    *tests = (kc_set_tests){0};
    KC_TRY(KC_ALLOCATE(index.in_background, vertices, error));
    KC_TRY(KC_ALLOCATE(index.starts, vertices + 1, error));
    KC_TRY(KC_ALLOCATE(index.sizes, count, error));
    KC_TRY(KC_ALLOCATE(index.overlaps, count, error));
    KC_TRY(KC_ALLOCATE(index.sets_of, sets->starts[count], error));
    KC_TRY(kc_tail_log_factorials(&index.log_factorials, vertices, error));
    choose_background(tests, &index, &modules->graph, sets, options);
    invert(&index, sets, vertices);
    for (int32_t m = 0; m < modules->count; m++)
        KC_TRY(test_module(tests, &index, &modules->items[m], error));
    if (tests->count > 0)
        KC_TRY(adjust(tests, modules->count, error));
    (tests->sets ? kc_log_info : kc_log_warning)(
        "%s of %s sets are of a size to test, in a background of %s %s%s genes",
        kc_units_count(tests->sets).text, kc_units_count(count).text,
        kc_units_count(tests->background).text, kc_background_names[options->background],
        options->annotated_only ? " and annotated" : "");
cleanup:
    free(index.in_background);
    free(index.starts);
    free(index.sizes);
    free(index.overlaps);
    free(index.sets_of);
    free(index.log_factorials);
    return status;
}

void kc_set_tests_free(kc_set_tests *tests)
{
    free(tests->items);
    *tests = (kc_set_tests){0};
}
