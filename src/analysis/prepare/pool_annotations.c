#include "analysis/prepare/pool_annotations.h"

#include "core/log.h"
#include "io/text/clean.h"
#include "io/text/number.h"

#include <math.h>

enum { FEW_NUMBERS = 30, NEARLY_ALL_PERCENT = 90 };

bool kc_pool_annotations_are_labels(const kc_annotation *column)
{
    return !column->numbers || column->levels.count <= FEW_NUMBERS;
}

/* The level that at least so many in a hundred cells have, by Boyer and Moore's vote; or none. */
static int32_t shared_level(const int32_t *codes, const int32_t *cells, int32_t count, int percent)
{
    int32_t level = KC_ANNOTATION_MISSING, lead = 0;
    int64_t votes = 0;
    for (int32_t i = 0; i < count; i++) {
        level = lead ? level : codes[cells[i]];
        lead += codes[cells[i]] == level ? 1 : -1;
    }
    for (int32_t i = 0; i < count; i++)
        votes += codes[cells[i]] == level;
    return 100 * votes >= (int64_t)percent * count ? level : KC_ANNOTATION_MISSING;
}

static float mean_of(const kc_annotation *column, const int32_t *cells, int32_t count)
{
    double sum = 0, present = 0;
    for (int32_t i = 0; i < count; i++)
        if (column->codes[cells[i]] != KC_ANNOTATION_MISSING)
            sum += column->numbers[column->codes[cells[i]]], present++;
    return isfinite((float)(sum / present)) ? (float)(sum / present) : NAN;
}

/* `*lacking` counts the pools that get no label. */
static kc_status pool_column(kc_names *texts, const kc_annotation *column, const kc_pools *pools,
                             int32_t *lacking, kc_error *error)
{
    bool has_labels = kc_pool_annotations_are_labels(column);
    for (int32_t pool = 0; pool < pools->count; pool++) {
        const int32_t *cells = pools->cells + pools->starts[pool];
        int32_t count = pools->starts[pool + 1] - pools->starts[pool];
        int32_t level =
            shared_level(column->codes, cells, count, has_labels ? NEARLY_ALL_PERCENT : 100);
        char mean[KC_NUMBER_TEXT_BYTES];
        kc_span text = {mean, 0};
        if (level != KC_ANNOTATION_MISSING)
            text = kc_clean_span(&column->levels, level);
        else if (!has_labels)
            text.length = kc_number_format(mean_of(column, cells, count), mean);
        *lacking += text.length == 0;
        KC_CHECK(kc_names_add(texts, text.data, text.length, error));
    }
    return KC_OK;
}

/* Pools of pools add up their cells. */
static kc_status count_cells(kc_names *texts, const kc_annotation *earlier, const kc_pools *pools,
                             kc_error *error)
{
    for (int32_t pool = 0; pool < pools->count; pool++) {
        double cells = 0;
        for (int32_t i = pools->starts[pool]; i < pools->starts[pool + 1]; i++) {
            int32_t level = earlier ? earlier->codes[pools->cells[i]] : KC_ANNOTATION_MISSING;
            cells += level == KC_ANNOTATION_MISSING ? 1 : earlier->numbers[level];
        }
        KC_CHECK(kc_names_printf(texts, error, "%.0f", cells));
    }
    return KC_OK;
}

kc_status kc_pool_annotations(kc_annotations *pooled, const kc_annotations *of_cells,
                              const kc_pools *pools, kc_error *error)
{
    kc_status status;
    kc_names texts = {0};
    kc_name_list mixed = {0};
    const kc_annotation *earlier = NULL;
    for (int32_t i = 0; i < of_cells->names.count; i++) {
        const kc_annotation *column = &of_cells->columns[i];
        kc_span name = kc_clean_span(&of_cells->names, i);
        int32_t lacking = 0;
        if (kc_span_equals(name, KC_POOLED_CELLS)) {
            earlier = column->numbers ? column : NULL;
            continue;
        }
        KC_TRY(pool_column(&texts, column, pools, &lacking, error));
        KC_TRY(kc_annotations_add(pooled, name, &texts, !column->numbers, error));
        if (2 * lacking > pools->count && column->levels.count < pools->count)
            kc_name_list_add(&mixed, name);
    }
    KC_TRY(count_cells(&texts, earlier, pools, error));
    KC_TRY(kc_annotations_add(pooled, kc_span_of(KC_POOLED_CELLS), &texts, false, error));
    if (mixed.count)
        kc_log_info("most pools get no label of %s, as their cells differ in it; --pool-within "
                    "keeps such cells apart",
                    kc_name_list_text(&mixed));
cleanup:
    kc_names_free(&texts);
    return status;
}
