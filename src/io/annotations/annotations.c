#include "io/annotations/annotations.h"

#include "io/text/clean.h"
#include "io/text/number.h"

#include <math.h>
#include <stdio.h>

/* Fewer spellings than among numbers: "none" and "-" are common labels. */
static bool is_missing_label(kc_span cell)
{
    static const char *const spellings[] = {"", "na", "nan", "n/a", "#n/a", "<na>", NULL};
    return kc_span_among(cell, spellings);
}

/* Whether the cells are numbers, with at least one that is not missing. */
static bool parse_numbers(const kc_names *cells, double *values)
{
    static const char *const labels[] = {"none", NULL};
    bool any = false;
    for (int32_t i = 0; i < cells->count; i++) {
        kc_span cell = kc_clean_span(cells, i);
        kc_number_kind kind = kc_number_parse_double(cell, (kc_number_style){0}, &values[i]);
        if (kind > KC_NUMBER_MISSING || kc_span_among(cell, labels))
            return false;
        any |= kind == KC_NUMBER_FINITE;
    }
    return any;
}

static int compare_by_number(const void *left, const void *right, void *cells)
{
    const kc_names *names = ((void **)cells)[0];
    const double *values = ((void **)cells)[1];
    int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    if (values && values[a] != values[b])
        return values[a] < values[b] ? -1 : 1;
    return strcmp(kc_names_get(names, a), kc_names_get(names, b));
}

static kc_status make_levels(kc_annotation *column, kc_names *cells, bool categorical,
                             kc_error *error)
{
    kc_status status;
    double *values = NULL;
    int32_t *order = NULL, present = 0;
    KC_TRY(KC_ALLOCATE(values, cells->count, error));
    KC_TRY(KC_ALLOCATE(order, cells->count, error));
    KC_TRY(KC_ALLOCATE(column->codes, cells->count, error));
    bool numeric = !categorical && parse_numbers(cells, values);
    for (int32_t i = 0; i < cells->count; i++) {
        column->codes[i] = KC_ANNOTATION_MISSING;
        if (numeric ? !isnan(values[i]) : !is_missing_label(kc_clean_span(cells, i)))
            order[present++] = i;
    }
    void *context[] = {cells, numeric ? values : NULL};
    qsort_r(order, (size_t)present, sizeof *order, compare_by_number, context);
    if (numeric)
        KC_TRY(KC_ALLOCATE(column->numbers, present, error));
    for (int32_t i = 0; i < present; i++) {
        if (i == 0 || compare_by_number(&order[i - 1], &order[i], context) != 0) {
            kc_span text = kc_clean_span(cells, order[i]);
            if (numeric)
                column->numbers[column->levels.count] = values[order[i]];
            KC_TRY(kc_names_add(&column->levels, text.data, text.length, error));
        }
        column->codes[order[i]] = column->levels.count - 1;
    }
cleanup:
    free(values);
    free(order);
    return status;
}

static void free_column(kc_annotation *column)
{
    kc_names_free(&column->levels);
    free(column->codes);
    free(column->numbers);
    *column = (kc_annotation){0};
}

static int32_t index_of(const kc_annotations *annotations, const char *name)
{
    for (int32_t i = 0; i < annotations->names.count; i++)
        if (strcmp(kc_names_get(&annotations->names, i), name) == 0)
            return i;
    return -1;
}

/* Appends an empty column. */
static kc_status append_column(kc_annotations *annotations, const char *name, kc_error *error)
{
    size_t count = (size_t)annotations->names.count;
    if (count >= KC_MAX_ANNOTATIONS)
        return kc_fail(error, "it has more than the limit of %d sample annotations",
                       KC_MAX_ANNOTATIONS);
    KC_CHECK(kc_memory_reserve(&annotations->columns, &annotations->capacity, count + 1,
                               sizeof *annotations->columns, error));
    annotations->columns[count] = (kc_annotation){0};
    return kc_names_add(&annotations->names, name, strlen(name), error);
}

/* The highest number that follows `stem` and an underscore among the names, or 1. */
static int64_t last_copy(const kc_names *names, const char *stem)
{
    int64_t last = 1, copy;
    size_t length = strlen(stem);
    for (int32_t i = 0; i < names->count; i++) {
        kc_span name = kc_clean_span(names, i);
        if (kc_span_starts(name, stem) && name.data[length] == '_' &&
            kc_number_parse_count(kc_span_after(name, length + 1), &copy) && copy < INT32_MAX)
            last = KC_MAX(last, copy);
    }
    return last;
}

/* A label pasted from a page looks like the typed one, and must not become another. */
static kc_status replace_no_break_spaces(kc_names *cells, kc_error *error)
{
    kc_status status = KC_OK;
    kc_names plain = {0};
    if (cells->count == 0 || !memmem(cells->text.data, cells->text.length, "\u00a0", 2))
        return KC_OK;
    for (int32_t i = 0; i < cells->count && status == KC_OK; i++) {
        char *text = (char *)cells->text.data + cells->starts[i];
        size_t length = 0;
        for (const char *at = text; *at; at++) {
            bool is_no_break = strncmp(at, "\u00a0", 2) == 0;
            text[length++] = (char)(is_no_break ? ' ' : *at);
            at += is_no_break;
        }
        status = kc_names_add(&plain, text, length, error);
    }
    kc_names_free(cells);
    *cells = plain;
    return status;
}

kc_status kc_annotations_add(kc_annotations *annotations, kc_span name, kc_names *cells,
                             bool categorical, kc_error *error)
{
    kc_status status;
    kc_names given = {0};
    char unique[KC_MAX_NAME_BYTES + 32];
    if (name.length == 0)
        name = kc_span_of("unnamed");
    if ((annotations->names.count + (int64_t)1) * cells->count > KC_MAX_ANNOTATION_CELLS)
        KC_TRY(kc_fail(error, "its annotations have more than the limit of %d cells",
                       KC_MAX_ANNOTATION_CELLS));
    KC_TRY(kc_names_add(&given, name.data, KC_MIN(name.length, KC_MAX_NAME_BYTES), error));
    KC_TRY(kc_clean_text(&given, error));
    KC_TRY(kc_clean_text(cells, error));
    KC_TRY(replace_no_break_spaces(cells, error));
    const char *stem = kc_names_get(&given, 0);
    snprintf(unique, sizeof unique, "%s", stem);
    for (int64_t copy = last_copy(&annotations->names, stem); index_of(annotations, unique) >= 0;)
        snprintf(unique, sizeof unique, "%s_%lld", stem, (long long)++copy);
    KC_TRY(append_column(annotations, unique, error));
    KC_TRY(make_levels(&annotations->columns[annotations->names.count - 1], cells, categorical,
                       error));
cleanup:
    kc_names_free(&given);
    kc_names_free(cells);
    return status;
}

kc_status kc_annotations_merge(kc_annotations *annotations, kc_annotations *from, kc_error *error)
{
    for (int32_t i = 0; i < from->names.count; i++) {
        const char *name = kc_names_get(&from->names, i);
        int32_t index = index_of(annotations, name);
        if (index < 0) {
            index = annotations->names.count;
            KC_CHECK(append_column(annotations, name, error));
        }
        free_column(&annotations->columns[index]);
        annotations->columns[index] = from->columns[i];
        from->columns[i] = (kc_annotation){0};
    }
    kc_annotations_free(from);
    return KC_OK;
}

kc_status kc_annotations_find(const kc_annotations *annotations, const char *name,
                              const kc_annotation **column, kc_error *error)
{
    int32_t index = index_of(annotations, name);
    if (index >= 0) {
        *column = &annotations->columns[index];
        return KC_OK;
    }
    if (annotations->names.count == 0)
        return kc_fail_usage(
            error, "the samples have no annotation '%s', nor any other; give a table with --amx",
            name);
    for (int32_t i = 0; i < annotations->names.count; i++) {
        const char *other = kc_names_get(&annotations->names, i);
        if (strcasecmp(name, other) == 0)
            return kc_fail_usage(error, "the samples have no annotation '%s'; did you mean '%s'?",
                                 name, other);
    }
    return kc_fail_usage(error, "the samples have no annotation '%s'; they have %s", name,
                         kc_clean_list_choices(&annotations->names).text);
}

kc_status kc_annotation_check_complete(const kc_annotation *column, const char *name,
                                       const kc_names *samples, kc_error *error)
{
    kc_name_list lacking = {0};
    for (int32_t i = 0; i < samples->count; i++)
        if (column->codes[i] == KC_ANNOTATION_MISSING)
            kc_name_list_add(&lacking, kc_clean_span(samples, i));
    if (lacking.count == 0)
        return KC_OK;
    return kc_fail(error,
                   "the annotation '%s' is missing for %s; fill it in, or leave those samples out "
                   "with --samples '%s!=NA'",
                   name, kc_name_list_text(&lacking), name);
}

bool kc_annotations_mark_cells(const kc_annotations *annotations, int32_t samples)
{
    int32_t index = index_of(annotations, KC_POOLED_CELLS);
    for (int32_t i = 0; index >= 0 && i < samples; i++)
        if (annotations->columns[index].codes[i] != KC_ANNOTATION_MISSING)
            return true;
    return false;
}

void kc_annotations_keep(kc_annotations *annotations, const bool *keep, int32_t samples)
{
    for (int32_t i = 0; i < annotations->names.count; i++) {
        int32_t *codes = annotations->columns[i].codes;
        for (int32_t sample = 0, kept = 0; sample < samples; sample++)
            if (keep[sample])
                codes[kept++] = codes[sample];
    }
}

void kc_annotations_free(kc_annotations *annotations)
{
    for (int32_t i = 0; i < annotations->names.count; i++)
        free_column(&annotations->columns[i]);
    free(annotations->columns);
    kc_names_free(&annotations->names);
    *annotations = (kc_annotations){0};
}
