/* Keeps the samples whose annotations meet conditions such as COLUMN=LABEL or COLUMN<NUMBER. */
#include "analysis/prepare/steps.h"

#include "core/log.h"
#include "io/matrix/subset.h"
#include "io/text/clean.h"
#include "io/text/number.h"

#include <math.h>
#include <stdio.h>

typedef enum { DIFFERS, AT_MOST, AT_LEAST, EQUALS_TOO, EQUALS, BELOW, ABOVE, NO_RELATION } relation;
static const char *const signs[] = {"!=", "<=", ">=", "==", "=", "<", ">"};

typedef struct {
    const char *name;
    const kc_annotation *column;
    relation relation;
    kc_span rest;  /* after the sign */
    bool *matches; /* for each level; the one before them is for a missing value */
} condition;

static relation relation_at(kc_span text)
{
    relation found = 0;
    while (found < NO_RELATION && !kc_span_starts(text, signs[found]))
        found++;
    return found;
}

/* A column's name may hold signs of its own, so the longest that is followed by one counts. */
static kc_status find_column(condition *self, const kc_annotations *annotations, const char *text,
                             kc_error *error)
{
    size_t length = strcspn(text, "!=<>");
    for (int32_t i = 0; i < annotations->names.count; i++) {
        kc_span name = kc_clean_span(&annotations->names, i);
        if (name.length > length && kc_span_starts(kc_span_of(text), name.data) &&
            relation_at(kc_span_trim(kc_span_of(text + name.length))) != NO_RELATION)
            length = name.length;
    }
    kc_span name = kc_span_trim((kc_span){text, length});
    self->rest = kc_span_trim(kc_span_of(text + length));
    self->relation = relation_at(self->rest);
    if (self->relation == NO_RELATION)
        return kc_fail_usage(error, "write COLUMN=LABEL[,LABEL], or !=, < or > in place of =; a "
                                    "shell needs quotes around those");
    self->rest = kc_span_trim(kc_span_after(self->rest, strlen(signs[self->relation])));
    char *copy = kc_memory_printf(error, "%.*s", (int)name.length, name.data);
    kc_status status =
        copy ? kc_annotations_find(annotations, copy, &self->column, error) : KC_FAILED;
    free(copy);
    KC_CHECK(status);
    self->name = kc_names_get(&annotations->names, (int32_t)(self->column - annotations->columns));
    return KC_OK;
}

static double number_of(kc_span text)
{
    double number;
    return kc_number_parse_double(text, (kc_number_style){0}, &number) == KC_NUMBER_FINITE ? number
                                                                                           : NAN;
}

/* Among numbers, 1 is also 1.0. */
static bool mark_label(const condition *self, kc_span label)
{
    const kc_annotation *column = self->column;
    double number = number_of(label);
    bool is_known = kc_span_equals(label, "NA");
    self->matches[KC_ANNOTATION_MISSING] |= is_known;
    for (int32_t level = 0; level < column->levels.count; level++)
        if (kc_span_equals(label, kc_names_get(&column->levels, level)) ||
            (column->numbers && column->numbers[level] == number))
            is_known = self->matches[level] = true;
    return is_known;
}

/* A label may hold commas of its own, so the longest that is known counts. */
static kc_status match_labels(const condition *self, kc_error *error)
{
    for (kc_span rest = self->rest;;) {
        kc_span label = rest;
        while (!mark_label(self, kc_span_trim(label))) {
            if (!memchr(label.data, ',', label.length))
                return kc_fail_usage(error, "%s has no label '%.*s'; it has %s", self->name,
                                     KC_SHOW(label),
                                     kc_clean_list_choices(&self->column->levels).text);
            kc_span_take_last(&label);
        }
        if (label.length == rest.length)
            break;
        rest = kc_span_after(rest, label.length + 1);
    }
    for (int32_t level = 0; self->relation == DIFFERS && level < self->column->levels.count;
         level++)
        self->matches[level] = !self->matches[level];
    self->matches[KC_ANNOTATION_MISSING] &= self->relation != DIFFERS;
    return KC_OK;
}

static kc_status match_numbers(const condition *self, kc_error *error)
{
    double bound = number_of(self->rest);
    if (isnan(bound))
        return kc_fail_usage(error, "'%.*s' is not a number", KC_SHOW(self->rest));
    for (int32_t level = 0; level < self->column->levels.count; level++) {
        kc_span label = kc_clean_span(&self->column->levels, level);
        double number = number_of(label);
        if (isnan(number) && !self->column->numbers)
            return kc_fail_usage(error,
                                 "%s has '%.*s', which is not a number; list labels after =, or "
                                 "name a missing value with --amx-missing",
                                 self->name, KC_SHOW(label));
        self->matches[level] = self->relation == BELOW     ? number < bound
                               : self->relation == ABOVE   ? number > bound
                               : self->relation == AT_MOST ? number <= bound
                                                           : number >= bound;
    }
    return KC_OK;
}

static kc_status apply(kc_dataset *dataset, const char *text, kc_error *error)
{
    kc_status status;
    condition self = {0};
    int32_t samples = dataset->matrix.samples.count, kept = 0;
    bool *keep = NULL, *flags = NULL;
    char reason[KC_MAX_NAME_BYTES];
    KC_TRY(find_column(&self, &dataset->annotations, text, error));
    KC_TRY(KC_ALLOCATE(flags, self.column->levels.count + 1, error));
    KC_TRY(KC_ALLOCATE(keep, samples, error));
    self.matches = flags - KC_ANNOTATION_MISSING;
    bool lists_labels =
        self.relation == EQUALS || self.relation == EQUALS_TOO || self.relation == DIFFERS;
    KC_TRY((lists_labels ? match_labels : match_numbers)(&self, error));
    for (int32_t i = 0; i < samples; i++)
        kept += keep[i] = self.matches[self.column->codes[i]];
    if (kept < 2)
        KC_TRY(kc_fail(error, "it leaves %d of %d samples, and a matrix needs 2; loosen it", kept,
                       samples));
    snprintf(reason, sizeof reason, "it does not match %s", text);
    KC_TRY(kc_dataset_keep_samples(dataset, keep, reason, error));
    kc_log_info("--samples %s: kept %d of %d samples", text, kept, samples);
cleanup:
    if (status != KC_OK)
        kc_error_prefix(error, "--samples %.200s", text);
    free(flags);
    free(keep);
    return status;
}

kc_status kc_prepare_select_samples(kc_dataset *dataset, const kc_prepare_params *params,
                                    int threads, kc_error *error)
{
    (void)threads;
    for (int i = 0; i < params->samples.count; i++)
        KC_CHECK(apply(dataset, params->samples.items[i], error));
    return KC_OK;
}
