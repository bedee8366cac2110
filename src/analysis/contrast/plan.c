#include "analysis/contrast/plan.h"

#include "analysis/contrast/split.h"

static kc_status plan_column(kc_contrast_plan *plan, const kc_matrix *matrix, kc_groups groups,
                             const kc_params *params, kc_error *error)
{
    const kc_annotation *column = groups.column;
    int32_t *sizes, used = 0;
    KC_CHECK(KC_ALLOCATE(plan->items, column->levels.count + 1, error));
    KC_CHECK(KC_ALLOCATE(sizes, column->levels.count + 1, error));
    for (int32_t sample = 0; sample < matrix->samples.count; sample++)
        if (column->codes[sample] != KC_ANNOTATION_MISSING)
            used += sizes[column->codes[sample]]++ == 0;
    groups.levels[1] = KC_GROUPS_REST;
    for (int32_t level = 0; level < column->levels.count; level++) {
        if (sizes[level] == 0)
            continue;
        groups.levels[0] = used == 2 ? groups.levels[1] : KC_GROUPS_REST;
        groups.levels[1] = level;
        if (used == 2 && groups.levels[0] == KC_GROUPS_REST)
            continue;
        if (sizes[level] >= params->minsamp && kc_contrast_is_possible(matrix, &groups, params))
            plan->items[plan->count++] = groups;
        else
            kc_name_list_add(&plan->passed_over, kc_clean_span(&column->levels, level));
    }
    free(sizes);
    return KC_OK;
}

kc_status kc_contrast_plan_make(kc_contrast_plan *plan, const kc_dataset *dataset, const char *text,
                                const kc_params *params, kc_error *error)
{
    const kc_annotations *annotations = &dataset->annotations;
    const char *comma = strchr(text, ',');
    kc_groups groups;
    kc_error of_one;
    *plan = (kc_contrast_plan){0};
    kc_status found = kc_annotations_find(annotations, text, &groups.column, error);
    if (found == KC_OK || !comma) {
        KC_CHECK(found);
        groups.name =
            kc_names_get(&annotations->names, (int32_t)(groups.column - annotations->columns));
        return plan_column(plan, &dataset->matrix, groups, params, error);
    }
    bool may_be_two = strchr(comma + 1, ',');
    if (!may_be_two || kc_groups_parse(&groups, annotations, text, 2, error) != KC_OK) {
        KC_CHECK(kc_groups_parse(&groups, annotations, text, 1, may_be_two ? &of_one : error));
        groups.levels[1] = groups.levels[0];
        groups.levels[0] = KC_GROUPS_REST;
    }
    KC_CHECK(KC_ALLOCATE(plan->items, 1, error));
    plan->items[plan->count++] = groups;
    return KC_OK;
}
