#include "analysis/conditions/features.h"

#include "core/log.h"
#include "io/annotations/meaning.h"
#include "io/text/number.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

const char *const kc_feature_type_names[] = {"categorical", "quantitative", "ordinal", NULL};

/* A column with no label on so many samples names samples rather than conditions, unless it has the
 * few labels of a small experiment. */
enum { LEAST_GROUP = 5, LEAST_SMALL_GROUP = 3, FEW_LABELS = 8, TYPE_NOT_GIVEN = -1 };

typedef struct {
    bool is_named;
    int type;
} column_request;

static kc_status find_column(const kc_annotations *annotations, const char *name, size_t length,
                             int32_t *index, kc_error *error)
{
    const kc_annotation *column = NULL;
    char *copy = kc_memory_printf(error, "%.*s", (int)length, name);
    kc_status status = copy ? kc_annotations_find(annotations, copy, &column, error) : KC_FAILED;
    if (status == KC_OK)
        *index = (int32_t)(column - annotations->columns);
    free(copy);
    return status;
}

/* The length of a list's first item. A column's name may hold commas of its own. */
static size_t item_length(const kc_annotations *annotations, const char *list)
{
    size_t known = 0;
    for (int32_t i = 0; i < annotations->names.count; i++) {
        const char *name = kc_names_get(&annotations->names, i);
        size_t length = strlen(name);
        if (strncmp(list, name, length) == 0 && strchr(",:", list[length]))
            known = KC_MAX(known, length);
    }
    return known + strcspn(list + known, ",");
}

static kc_status read_type(const kc_annotations *annotations, const char *item, size_t length,
                           column_request *requests, kc_error *error)
{
    const char *colon = memrchr(item, ':', length);
    size_t rest = colon ? (size_t)(item + length - colon - 1) : 0;
    for (int type = 0; colon && kc_feature_type_names[type]; type++)
        if (rest == strlen(kc_feature_type_names[type]) &&
            strncasecmp(colon + 1, kc_feature_type_names[type], rest) == 0) {
            int32_t index;
            KC_CHECK(find_column(annotations, item, (size_t)(colon - item), &index, error));
            requests[index].type = type;
            return KC_OK;
        }
    return kc_fail_usage(error,
                         "'%.*s' is not COLUMN:TYPE, with a type of categorical, quantitative or "
                         "ordinal",
                         (int)length, item);
}

static kc_status read_name(const kc_annotations *annotations, const char *item, size_t length,
                           column_request *requests, kc_error *error)
{
    int32_t index;
    KC_CHECK(find_column(annotations, item, length, &index, error));
    requests[index].is_named = true;
    return KC_OK;
}

static kc_status read_list(const kc_annotations *annotations, const char *list, bool has_types,
                           column_request *requests, kc_error *error)
{
    while (list && *list) {
        size_t length = item_length(annotations, list);
        kc_status status =
            (has_types ? read_type : read_name)(annotations, list, length, requests, error);
        if (status != KC_OK) {
            kc_error_prefix(error, has_types ? "--feat-types" : "--feat-tests");
            return status;
        }
        list += length + strspn(list + length, ", ");
    }
    return KC_OK;
}

/* A level that is not a number, or NULL; `*numbers` counts the samples of those that are. */
static const char *find_text(const kc_annotation *column, const int32_t *counts, int32_t *numbers)
{
    const char *text = NULL;
    *numbers = 0;
    for (int32_t level = 0; level < column->levels.count; level++) {
        const char *name = kc_names_get(&column->levels, level);
        double value;
        if (kc_number_parse_double(kc_span_of(name), (kc_number_style){0}, &value) ==
            KC_NUMBER_FINITE)
            *numbers += counts[level];
        else
            text = name;
    }
    return text;
}

/* One column of the table, on its way to being a feature. */
typedef struct {
    const kc_annotation *column;
    const int32_t *by_name; /* the samples */
    int32_t samples;
    int32_t *counts; /* of each level */
    int32_t annotated, distinct, largest;
} candidate;

static kc_status take_labels(kc_feature *feature, const candidate *from, kc_error *error)
{
    kc_status status;
    const kc_names *levels = &from->column->levels;
    int32_t *sorted = NULL, *label_of = NULL;
    KC_TRY(kc_names_sort(levels, &sorted, error));
    KC_TRY(KC_ALLOCATE(label_of, levels->count + 1, error));
    KC_TRY(KC_ALLOCATE(feature->codes, from->samples, error));
    for (int32_t i = 0; i < levels->count; i++) {
        const char *label = kc_names_get(levels, sorted[i]);
        label_of[sorted[i]] = feature->labels.count;
        if (from->counts[sorted[i]] > 0)
            KC_TRY(kc_names_add(&feature->labels, label, strlen(label), error));
    }
    for (int32_t place = 0; place < from->samples; place++) {
        int32_t level = from->column->codes[from->by_name[place]];
        feature->codes[place] =
            level == KC_ANNOTATION_MISSING ? feature->labels.count : label_of[level];
    }
cleanup:
    free(sorted);
    free(label_of);
    return status;
}

static kc_status take_numbers(kc_feature *feature, const candidate *from, kc_error *error)
{
    const kc_annotation *column = from->column;
    struct {
        double number;
        int32_t level;
    } * values;
    KC_CHECK(KC_ALLOCATE(feature->numbers, from->samples, error));
    KC_CHECK(KC_ALLOCATE(feature->levels, from->samples, error));
    KC_CHECK(KC_ALLOCATE(values, column->levels.count + 1, error));
    /* Levels rise, but "1" and "1.0" are two of them. */
    for (int32_t level = 0, before = 0; level < column->levels.count;) {
        int32_t end = level, ties = 0;
        double number = column->numbers[level];
        while (end < column->levels.count && column->numbers[end] == number)
            ties += from->counts[end++];
        for (; level < end; level++) {
            values[level].level = feature->level_count;
            values[level].number = feature->type == KC_FEATURE_ORDINAL ? before + (ties + 1) / 2.0
                                   : isfinite(number)                  ? number
                                                                       : NAN;
        }
        feature->level_count += ties > 0;
        before += ties;
    }
    for (int32_t place = 0; place < from->samples; place++) {
        int32_t level = column->codes[from->by_name[place]];
        feature->numbers[place] = level == KC_ANNOTATION_MISSING ? NAN : values[level].number;
        feature->levels[place] = level == KC_ANNOTATION_MISSING ? 0 : values[level].level;
    }
    free(values);
    return KC_OK;
}

static void count_levels(candidate *self)
{
    for (int32_t sample = 0; sample < self->samples; sample++) {
        int32_t level = self->column->codes[sample];
        if (level == KC_ANNOTATION_MISSING)
            continue;
        self->annotated++;
        self->distinct += self->counts[level]++ == 0;
        self->largest = KC_MAX(self->largest, self->counts[level]);
    }
}

static const char *find_objection(const candidate *self, kc_feature_type type,
                                  kc_annotation_meaning meaning)
{
    if (self->distinct < 2)
        return self->distinct ? "it has only one value" : "it has no values";
    if (meaning == KC_MEANS_DATES || meaning == KC_MEANS_INDIVIDUALS)
        return meaning == KC_MEANS_DATES ? "it holds dates" : "it is an identifier";
    if (type != KC_FEATURE_CATEGORICAL ||
        (self->distinct <= FEW_LABELS && LEAST_SMALL_GROUP * self->distinct <= self->annotated))
        return NULL;
    if (self->largest < LEAST_GROUP)
        return "no label is on 5 samples or more";
    return 2 * self->distinct > self->annotated ? "most of its labels are on one sample" : NULL;
}

/* Whether one feature's groups are the other's under other labels, or its numbers the same. */
static kc_status are_alike(const kc_feature *a, const kc_feature *b, int32_t samples, bool *alike,
                           kc_error *error)
{
    int32_t *partners; /* 1 + the code in b, for each in a */
    *alike = a->type == b->type && a->labels.count == b->labels.count;
    if (!*alike || !a->codes) {
        *alike = *alike && memcmp(a->numbers, b->numbers, (size_t)samples * sizeof(double)) == 0;
        return KC_OK;
    }
    KC_CHECK(KC_ALLOCATE(partners, a->labels.count + 1, error));
    for (int32_t s = 0; s < samples && *alike; s++) {
        int32_t *partner = &partners[a->codes[s]];
        *alike = (!*partner || *partner == 1 + b->codes[s]) &&
                 (a->codes[s] == a->labels.count) == (b->codes[s] == b->labels.count);
        *partner = 1 + b->codes[s];
    }
    free(partners);
    return KC_OK;
}

static void free_feature(kc_feature *feature)
{
    kc_names_free(&feature->labels);
    free(feature->codes);
    free(feature->numbers);
    free(feature->levels);
    free(feature->donor_codes);
}

static kc_status leave_out(kc_features *features, const char *name, const char *why,
                           const char *twin, kc_error *error)
{
    kc_log_info("%s: not tested, as %s%s", name, why, twin);
    return kc_names_printf(&features->untested, error, "%s, as %s%s", name, why, twin);
}

static kc_status label_donors(kc_feature *feature, kc_error *error)
{
    const kc_donors *donors = feature->donors;
    int32_t none = feature->labels.count, *codes;
    KC_CHECK(KC_ALLOCATE(codes, donors->count, error));
    for (int32_t donor = 0; donor < donors->count; donor++) {
        codes[donor] = none;
        for (int32_t i = donors->starts[donor]; i < donors->starts[donor + 1]; i++) {
            int32_t code = feature->codes[donors->places[i]];
            if (code != none && codes[donor] != none && code != codes[donor]) {
                free(codes);
                return KC_OK;
            }
            codes[donor] = KC_MIN(codes[donor], code);
        }
    }
    feature->donor_codes = codes;
    return KC_OK;
}

static kc_status add_feature(kc_features *features, const candidate *self, kc_feature empty,
                             bool is_named, kc_error *error)
{
    kc_feature *feature = &features->items[features->count++];
    bool has_labels = empty.type == KC_FEATURE_CATEGORICAL, is_twin;
    *feature = empty;
    feature->donors = &features->donors;
    KC_CHECK((has_labels ? take_labels : take_numbers)(feature, self, error));
    if (has_labels && features->donors.count)
        KC_CHECK(label_donors(feature, error));
    for (const kc_feature *other = features->items; other < feature && !is_named; other++) {
        KC_CHECK(are_alike(other, feature, features->samples, &is_twin, error));
        if (is_twin) {
            free_feature(&features->items[--features->count]);
            return leave_out(features, empty.name, "it splits the samples like ", other->name,
                             error);
        }
    }
    kc_log_info("%s: %s, %d %s on %d samples", empty.name, kc_feature_type_names[empty.type],
                self->distinct, has_labels ? "labels" : "values", self->annotated);
    return KC_OK;
}

static kc_status consider(kc_features *features, const candidate *self, const char *name,
                          column_request wanted, kc_error *error)
{
    int32_t numbers;
    const char *text = find_text(self->column, self->counts, &numbers);
    bool is_typed = wanted.type != TYPE_NOT_GIVEN;
    kc_annotation_meaning meaning =
        is_typed ? KC_MEANS_LABELS : kc_annotation_means(name, self->column);
    bool has_amounts = self->column->numbers && meaning != KC_MEANS_CODES &&
                       meaning != KC_MEANS_INDIVIDUALS && self->distinct > 2;
    kc_feature_type type = is_typed      ? (kc_feature_type)wanted.type
                           : has_amounts ? KC_FEATURE_QUANTITATIVE
                                         : KC_FEATURE_CATEGORICAL;
    if (type != KC_FEATURE_CATEGORICAL && !self->column->numbers && self->distinct > 0)
        return kc_fail_usage(error,
                             "--feat-types: %s cannot be %s, as '%s' is a label; give its labels "
                             "numbers, or name a missing value with --amx-missing",
                             name, kc_feature_type_names[type],
                             text ? text : kc_names_get(&self->column->levels, 0));
    if (!is_typed && !self->column->numbers && text && 2 * numbers > self->annotated)
        kc_log_warning("%s is mostly numbers, but '%s' makes it categorical; if that means "
                       "missing, give it to --amx-missing",
                       name, text);
    const char *objection = find_objection(self, type, meaning);
    if (objection && (!wanted.is_named || self->distinct == 0))
        return leave_out(features, name, objection, "", error);
    if (objection && meaning != KC_MEANS_DATES && meaning != KC_MEANS_INDIVIDUALS)
        kc_log_warning("%s can show little, as %s", name, objection);
    return add_feature(features, self, (kc_feature){.name = name, .type = type}, wanted.is_named,
                       error);
}

kc_status kc_features_choose(kc_features *features, const kc_annotations *annotations,
                             const kc_names *samples, const kc_feature_options *options,
                             kc_error *error)
{
    kc_status status;
    int32_t columns = annotations->names.count, *by_name = NULL;
    column_request *requests = NULL;
    const kc_annotation *donor = NULL;
    *features = (kc_features){.samples = samples->count, .donor = options->donor};
    KC_TRY(KC_ALLOCATE(features->items, columns + 1, error));
    KC_TRY(KC_ALLOCATE(requests, columns + 1, error));
    for (int32_t i = 0; i < columns; i++)
        requests[i].type = TYPE_NOT_GIVEN;
    KC_TRY(read_list(annotations, options->tests, false, requests, error));
    KC_TRY(read_list(annotations, options->types, true, requests, error));
    KC_TRY(kc_names_sort(samples, &by_name, error));
    if (options->donor) {
        KC_TRY(kc_donors_find_column(annotations, samples, options->donor, &donor, error));
        KC_TRY(kc_donors_group(&features->donors, donor, by_name, samples->count, error));
    }
    features->donors.are_unknown = !donor && kc_annotations_mark_cells(annotations, samples->count);
    for (int32_t i = 0; i < columns && status == KC_OK; i++) {
        bool is_structure = (donor && i == donor - annotations->columns) ||
                            strcmp(kc_names_get(&annotations->names, i), KC_POOLED_CELLS) == 0;
        if ((options->tests || is_structure) && !requests[i].is_named)
            continue;
        candidate next = {&annotations->columns[i], by_name, .samples = samples->count};
        KC_TRY(KC_ALLOCATE(next.counts, next.column->levels.count + 1, error));
        count_levels(&next);
        status =
            consider(features, &next, kc_names_get(&annotations->names, i), requests[i], error);
        free(next.counts);
    }
cleanup:
    free(requests);
    free(by_name);
    return status;
}

static uint64_t add_to_digest(uint64_t digest, const kc_feature *feature, size_t samples)
{
    if (!feature->codes)
        return XXH3_64bits_withSeed(feature->numbers, samples * sizeof(double), digest);
    digest = XXH3_64bits_withSeed(feature->labels.text.data, feature->labels.text.length, digest);
    return XXH3_64bits_withSeed(feature->codes, samples * sizeof(int32_t), digest);
}

char *kc_features_describe(const kc_features *features, kc_error *error)
{
    char *text = NULL;
    size_t length;
    uint64_t digest = 0;
    FILE *stream = open_memstream(&text, &length);
    for (int32_t i = 0; stream && i < features->count; i++)
        fprintf(stream, "%s%s", i ? "," : "--feat-tests ", features->items[i].name);
    for (int32_t i = 0; stream && i < features->count; i++) {
        const kc_feature *feature = &features->items[i];
        fprintf(stream, "%s%s:%s", i ? "," : " --feat-types ", feature->name,
                kc_feature_type_names[feature->type]);
        digest = add_to_digest(digest, feature, (size_t)features->samples);
    }
    const kc_donors *donors = &features->donors;
    if (stream && features->donor) {
        fprintf(stream, " --donor %s", features->donor);
        digest = XXH3_64bits_withSeed(donors->places, (size_t)features->samples * sizeof(int32_t),
                                      digest);
        digest =
            XXH3_64bits_withSeed(donors->starts, (size_t)donors->count * sizeof(int32_t), digest);
    }
    digest += donors->are_unknown;
    if (stream)
        fprintf(stream, " (annotations %016llx)", (unsigned long long)digest);
    if (stream && fclose(stream) == 0)
        return text;
    free(text);
    kc_error_set(error, "out of memory; free some, or test fewer columns");
    return NULL;
}

void kc_features_free(kc_features *features)
{
    for (int32_t i = 0; i < features->count; i++)
        free_feature(&features->items[i]);
    free(features->items);
    kc_donors_free(&features->donors);
    kc_names_free(&features->untested);
    *features = (kc_features){0};
}
