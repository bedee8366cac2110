#include "analysis/export/test_filter.h"

#include "core/stats/elementary.h"
#include "io/text/clean.h"
#include "io/text/number.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *flag;
    bool is_upper, is_logged;
} kinds[KC_TEST_FIELDS] = {
    [KC_TEST_LOG10_P] = {"--filter-pvalue", true, true},
    [KC_TEST_LOG10_Q] = {"--filter-qvalue", true, true},
    [KC_TEST_EFFECT] = {"--filter-effect", false, false},
    [KC_TEST_R_SQUARED] = {"--filter-rsquare", false, false},
    [KC_TEST_RANK] = {"--filter-rank", true, false},
};

/* The subject is empty, FEATURE, FEATURE,LABEL or a test's name. */
static bool covers(kc_span subject, const kc_test *test)
{
    return subject.length == 0 || kc_span_equals(subject, test->feature) ||
           kc_span_equals(subject, test->name) ||
           kc_span_equals_pair(subject, test->feature, test->label);
}

static kc_status fail_on_subject(const kc_catalogue *catalogue, kc_span subject, kc_error *error)
{
    kc_name_list labels = {0}, features = {0};
    const char *feature = NULL;
    for (int32_t t = 0; t < catalogue->count; t++) {
        const kc_test *test = &catalogue->tests[t];
        size_t length = strlen(test->feature);
        if (t == 0 || strcmp(test->feature, test[-1].feature) != 0)
            kc_name_list_add(&features, kc_span_of(test->feature));
        if (test->label && subject.length > length && kc_span_starts(subject, test->feature) &&
            subject.data[length] == ',') {
            feature = test->feature;
            kc_name_list_add(&labels, kc_span_of(test->label));
        }
    }
    return kc_fail_usage(error, "the network has no test of '%.*s'; %s has %s", (int)subject.length,
                         subject.data, feature ? feature : "it",
                         kc_name_list_text(feature ? &labels : &features));
}

/* A term is read from its end, as names may hold commas. */
static kc_status read_bound(kc_span *term, kc_test_bound *bound, kc_error *error)
{
    kc_span whole = *term;
    if (kc_number_parse_double(kc_span_take_last(term), (kc_number_style){0}, &bound->bound) !=
        KC_NUMBER_FINITE)
        return kc_fail_usage(error, "'%.*s' is not [FEATURE,[LABEL,]][lt,|gt,]NUMBER",
                             (int)whole.length, whole.data);
    kc_span rest = *term, word = kc_span_take_last(&rest);
    if (kc_span_equals(word, "lt") || kc_span_equals(word, "gt")) {
        bound->is_upper = kc_span_equals(word, "lt");
        *term = rest;
    }
    if (kinds[bound->field].is_logged)
        bound->bound = bound->bound > 0 ? kc_stats_log(bound->bound) / KC_STATS_LN_10 : -INFINITY;
    return KC_OK;
}

static kc_status add_term(kc_test_filter *filter, kc_test_field field, kc_span term,
                          kc_error *error)
{
    kc_test_bound bound = {.field = field, .is_upper = kinds[field].is_upper};
    size_t before = filter->count;
    bool is_known = false;
    KC_CHECK(read_bound(&term, &bound, error));
    for (; bound.test < filter->catalogue.count; bound.test++) {
        const kc_test *test = &filter->catalogue.tests[bound.test];
        is_known |= covers(term, test);
        if (!covers(term, test) || test->columns[field] < 0)
            continue;
        KC_CHECK(kc_memory_reserve(&filter->bounds, &filter->capacity, filter->count + 1,
                                   sizeof bound, error));
        filter->bounds[filter->count++] = bound;
    }
    if (!is_known)
        return fail_on_subject(&filter->catalogue, term, error);
    if (filter->count > before)
        return KC_OK;
    return kc_fail_usage(error, field == KC_TEST_RANK
                                    ? "the network holds no ranks; run kincc rank first"
                                    : "only the test of a number has an r-squared, and this "
                                      "covers none; for labels, use --filter-effect");
}

static kc_status add_terms(kc_test_filter *filter, kc_test_field field, const char *text,
                           kc_error *error)
{
    if (filter->catalogue.count == 0)
        return kc_fail_usage(error, "the network holds no tests; run kincc cond-test first");
    for (;;) {
        const char *end = strstr(text, "::");
        kc_span term = kc_span_of(text);
        term.length = end ? (size_t)(end - text) : term.length;
        KC_CHECK(add_term(filter, field, term, error));
        if (!end)
            return KC_OK;
        text = end + 2;
    }
}

static int compare_tests(const void *left, const void *right)
{
    return ((const kc_test_bound *)left)->test - ((const kc_test_bound *)right)->test;
}

kc_status kc_test_filter_parse(kc_test_filter *filter, const kc_test_filter_options *options,
                               const kc_names *extras, kc_error *error)
{
    *filter = (kc_test_filter){0};
    KC_CHECK(kc_catalogue_read(&filter->catalogue, extras, error));
    for (kc_test_field field = 0; field < KC_TEST_FIELDS; field++) {
        const char *terms = options->terms[field];
        kc_status status = terms ? add_terms(filter, field, terms, error) : KC_OK;
        if (status != KC_OK) {
            kc_error_prefix(error, "%s", kinds[field].flag);
            return status;
        }
    }
    if (filter->count > 0)
        qsort(filter->bounds, filter->count, sizeof *filter->bounds, compare_tests);
    KC_CHECK(KC_ALLOCATE(filter->starts, filter->catalogue.count + 1, error));
    for (size_t i = 0; i < filter->count; i++)
        filter->starts[filter->bounds[i].test + 1]++;
    for (int32_t t = 0; t < filter->catalogue.count; t++)
        filter->starts[t + 1] += filter->starts[t];
    return KC_OK;
}

bool kc_test_filter_passes(const kc_test_filter *filter, int32_t test, const double *values,
                           size_t stride)
{
    if (filter->count == 0)
        return true;
    for (size_t i = filter->starts[test]; i < filter->starts[test + 1]; i++) {
        const kc_test_bound *bound = &filter->bounds[i];
        double value = values[(size_t)filter->catalogue.tests[test].columns[bound->field] * stride];
        if (!(bound->is_upper ? value < bound->bound : value > bound->bound))
            return false;
    }
    return filter->starts[test] < filter->starts[test + 1];
}

void kc_test_filter_free(kc_test_filter *filter)
{
    kc_catalogue_free(&filter->catalogue);
    free(filter->bounds);
    free(filter->starts);
    *filter = (kc_test_filter){0};
}
