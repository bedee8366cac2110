#include "analysis/kinc/filters.h"

#include "io/text/clean.h"

#include <math.h>

enum { P_VALUE, R_SQUARED };
static const char *const flags[] = {"filter-pvalue", "filter-rsquare"};

typedef struct {
    kc_span subject; /* "Feature" or "Feature,Label"; empty for every test */
    bool is_above;
    float value;
} term;

/* Takes a term from the front of `*rest`, which is NULL after the last. */
static kc_status next_term(const char **rest, int kind, term *next, kc_error *error)
{
    const char *gap = strstr(*rest, "::");
    kc_span whole = {*rest, gap ? (size_t)(gap - *rest) : strlen(*rest)}, text = whole;
    kc_span number = kc_span_trim(kc_span_take_last(&text));
    char *end;
    *rest = gap ? gap + 2 : NULL;
    *next = (term){text, kind == R_SQUARED, strtof(number.data, &end)};
    if (number.length == 0 || end != number.data + number.length || isnan(next->value))
        return kc_fail_usage(error, "--%s: '%.*s' is not [Feature,[Label,]][lt,|gt,]NUMBER",
                             flags[kind], KC_SHOW(whole));
    kc_span word = kc_span_trim(kc_span_take_last(&text));
    if (kc_span_equals(word, "lt") || kc_span_equals(word, "gt"))
        *next = (term){text, word.data[0] == 'g', next->value};
    return KC_OK;
}

static bool covers(const term *one, int kind, const kc_kinc_tests *tests, int32_t test)
{
    const char *feature = kc_names_get(&tests->features, test);
    const char *label = kc_kinc_tests_label(tests, test);
    if (label && kind == R_SQUARED)
        return false;
    return one->subject.length == 0 || kc_span_equals(one->subject, feature) ||
           kc_span_equals_pair(one->subject, feature, label);
}

static kc_status check_subject(const term *one, int kind, const kc_kinc_tests *tests,
                               kc_error *error)
{
    kc_name_list known = {0};
    for (int32_t test = 0; test < tests->names.count; test++) {
        if (covers(one, kind, tests, test))
            return KC_OK;
        kc_name_list_add(&known, kc_clean_span(&tests->names, test));
    }
    return kc_fail_usage(error, "--%s: '%.*s' names no %s; the tests are %s", flags[kind],
                         KC_SHOW(one->subject), kind == R_SQUARED ? "regression" : "test",
                         kc_name_list_text(&known));
}

static kc_status apply(kc_kinc_bounds *bounds, const kc_kinc_tests *tests, int kind,
                       const char *text, kc_error *error)
{
    bool has_general = false; /* such a term overrides the named ones */
    term next;
    for (const char *rest = *text ? text : NULL; rest;) {
        KC_CHECK(next_term(&rest, kind, &next, error));
        if (next.subject.length > 0)
            KC_CHECK(check_subject(&next, kind, tests, error));
        has_general |= next.subject.length == 0;
    }
    for (const char *rest = *text ? text : NULL; rest;) {
        KC_CHECK(next_term(&rest, kind, &next, error));
        for (int32_t test = 0; test < tests->names.count; test++) {
            kc_kinc_bounds *own = &bounds[2 * test + kind];
            if ((has_general && next.subject.length > 0) || !covers(&next, kind, tests, test))
                continue;
            if (next.is_above)
                own->above = fmaxf(own->above, next.value);
            else
                own->below = fminf(own->below, next.value);
        }
    }
    return KC_OK;
}

kc_status kc_kinc_filters_parse(kc_kinc_bounds **bounds, const kc_kinc_tests *tests,
                                const char *pvalue, const char *rsquare, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(*bounds, 2 * tests->names.count, error));
    for (int32_t i = 0; i < 2 * tests->names.count; i++)
        (*bounds)[i] = (kc_kinc_bounds){NAN, NAN};
    KC_CHECK(apply(*bounds, tests, P_VALUE, pvalue, error));
    return apply(*bounds, tests, R_SQUARED, rsquare, error);
}

bool kc_kinc_filters_pass(const kc_kinc_bounds bounds[2], const double results[2])
{
    bool is_covered = false;
    for (int kind = P_VALUE; kind <= R_SQUARED; kind++) {
        float value = (float)results[kind], above = bounds[kind].above, below = bounds[kind].below;
        is_covered |= !isnan(above) || !isnan(below);
        if (!(isnan(above) || value > above) || !(isnan(below) || value < below))
            return false;
    }
    return is_covered;
}
