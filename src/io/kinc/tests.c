#include "io/kinc/tests.h"

enum { LONGEST_NAME = 16384 };

kc_status kc_kinc_tests_add(kc_kinc_tests *tests, const char *feature, const char *label,
                            kc_error *error)
{
    KC_CHECK(kc_names_printf(&tests->names, error, "%s%s%s", feature, label ? "__" : "",
                             label ? label : ""));
    return kc_names_add(&tests->features, feature, strlen(feature), error);
}

static const char *type_of(const json_t *features, const char *name, size_t length)
{
    return kc_kinc_meta_text(json_object_get(json_object_getn(features, name, length), "Test"),
                             "Type");
}

/* Features and labels may hold "__" themselves, so only the list of features can split a name. */
static bool find_feature(const json_t *features, const char *name, size_t *length)
{
    *length = strlen(name);
    const char *type = type_of(features, name, *length);
    if (strcmp(type, "Quantitative") == 0 || strcmp(type, "Ordinal") == 0)
        return true;
    for (const char *gap = name; (gap = strstr(gap, "__")); gap++) {
        *length = (size_t)(gap - name);
        if (strcmp(type_of(features, name, *length), "Categorical") == 0)
            return true;
    }
    return false;
}

kc_status kc_kinc_tests_read(kc_kinc_tests *tests, const kc_kinc_file *csm, kc_error *error)
{
    const json_t *names = json_object_get(csm->user, "Test Names");
    for (int32_t test = 0; test < csm->shape.tests; test++) {
        const char *name = json_string_value(json_array_get(names, (size_t)test));
        size_t length;
        if (!name || strlen(name) > LONGEST_NAME ||
            !find_feature(json_object_get(csm->user, "Features"), name, &length))
            return kc_fail(error,
                           "%s: damaged: its metadata does not describe test %d of %d; run "
                           "cond-test again",
                           csm->path, test + 1, csm->shape.tests);
        KC_CHECK(kc_names_add(&tests->names, name, strlen(name), error));
        KC_CHECK(kc_names_add(&tests->features, name, length, error));
    }
    return KC_OK;
}

json_t *kc_kinc_tests_feature(const char *type)
{
    return json_pack("{s{ss}}", "Test", "Type", type);
}

json_t *kc_kinc_tests_describe(const kc_kinc_tests *tests, const kc_names *genes)
{
    json_t *features = json_object();
    int failed = 0;
    for (int32_t test = 0; test < tests->names.count; test++) {
        const char *name = kc_names_get(&tests->features, test);
        const char *label = kc_kinc_tests_label(tests, test);
        json_t *feature = json_object_get(features, name);
        if (!feature) {
            failed |= json_object_set_new(
                features, name, kc_kinc_tests_feature(label ? "Categorical" : "Quantitative"));
            feature = json_object_get(features, name);
            failed |= label && json_object_set_new(feature, "Labels", json_array());
        }
        failed |=
            label && json_array_append_new(json_object_get(feature, "Labels"), json_string(label));
    }
    json_t *user = json_pack("{sO si so so}", "Features", failed ? NULL : features,
                             "Number of Tests", tests->names.count, "Test Names",
                             kc_json_names(&tests->names), "genes", kc_json_names(genes));
    json_decref(features);
    return user;
}

void kc_kinc_tests_free(kc_kinc_tests *tests)
{
    kc_names_free(&tests->names);
    kc_names_free(&tests->features);
}
