#include "workflow/report/module_view.h"

#include <math.h>

static int compare_keys(const void *left, const void *right, void *keys)
{
    int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    const double *of = keys;
    return of[a] != of[b] ? (of[a] > of[b]) - (of[a] < of[b]) : a - b;
}

static void sort_modules(int32_t *order, int32_t count, double *keys)
{
    for (int32_t m = 0; m < count; m++)
        order[m] = m;
    qsort_r(order, (size_t)count, sizeof *order, compare_keys, keys);
}

static kc_status rank_modules(kc_module_view *view, const json_t *sets, kc_error *error)
{
    int32_t count = view->modules.count;
    double *keys;
    KC_CHECK(KC_ALLOCATE(view->by_trait, count, error));
    KC_CHECK(KC_ALLOCATE(view->leading, count, error));
    KC_CHECK(KC_ALLOCATE(keys, 2 * count, error));
    double *places = keys + count;
    for (int32_t m = 0; m < count; m++) {
        int32_t trait = kc_associations_best(&view->associations, m, NULL);
        const kc_association *best =
            trait < 0 ? NULL : kc_associations_at(&view->associations, m, trait);
        keys[m] = best ? kc_association_rank_key(best) : INFINITY;
        view->with_trait += best && kc_association_is_notable(best);
    }
    sort_modules(view->by_trait, count, keys);
    for (int32_t m = 0; m < count; m++) {
        const json_t *best = json_array_get(json_array_get(sets, (size_t)m), 0);
        keys[m] = best ? json_number_value(json_array_get(best, 2)) : INFINITY;
        view->with_set += best != NULL;
        places[view->by_trait[m]] = m < view->with_trait ? (double)m : INFINITY;
    }
    sort_modules(view->leading, count, keys);
    for (int32_t i = 0; i < view->with_set; i++)
        places[view->leading[i]] = fmin(places[view->leading[i]], i + 0.5);
    for (int32_t m = 0; m < count; m++)
        view->with_either += places[m] < INFINITY;
    sort_modules(view->leading, count, places);
    free(keys);
    return KC_OK;
}

kc_status kc_module_view_read(kc_module_view *view, const kc_workflow *workflow, kc_error *error)
{
    const kc_network_info *info = workflow->network.info;
    if (kc_workflow_count(workflow, "modules", "count") == 0)
        return KC_OK;
    KC_CHECK(kc_stored_modules_read(&view->modules,
                                    kc_workflow_path_of(workflow, "modules/membership.tsv").text,
                                    &info->genes, error));
    view->eigengenes = (kc_profiles){view->modules.count, info->samples.count, NULL};
    KC_CHECK(kc_stored_eigengenes_read(
        &view->eigengenes, kc_workflow_path_of(workflow, "modules/eigengenes.tsv").text, error));
    KC_CHECK(kc_names_sort(&info->samples, &view->by_name, error));
    KC_CHECK(
        kc_associations_test(&view->associations, &view->eigengenes, &workflow->features, error));
    KC_CHECK(rank_modules(view, kc_workflow_fact(workflow, "modules", "sets"), error));
    return kc_module_tree_grow(&view->tree, &view->eigengenes, view->leading, error);
}

void kc_module_view_free(kc_module_view *view)
{
    kc_stored_modules_free(&view->modules);
    kc_associations_free(&view->associations);
    free(view->eigengenes.values);
    free(view->by_name);
    free(view->by_trait);
    free(view->leading);
}
