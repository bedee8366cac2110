#include "config.h"

#include "io/kinc/origin.h"

#include "io/text/clean.h"

#define FOR_EACH(at, map)                                                                          \
    for (void *(at) = json_object_iter(map); (at); (at) = json_object_iter_next((map), (at)))

json_t *kc_kinc_origin_make(const char *analytic, json_t *options)
{
    /* The versions are those of the format; `writer` says who really wrote it. */
    return json_pack("{s{ss so} s{} s{s{si si si} s{si si si}} ss}", "command", "analytic",
                     analytic, "options", options, "input", "version", "ace", "major", 3, "minor",
                     2, "revision", 0, "kinc", "major", 3, "minor", 4, "revision", 2, "writer",
                     "kincc " PACKAGE_VERSION);
}

kc_status kc_kinc_origin_add_input(json_t *origin, const char *path, json_t *system, json_t *user,
                                   kc_error *error)
{
    json_t *key = kc_json_text(path);
    int failed = json_object_set_new(json_object_get(origin, "input"), json_string_value(key),
                                     json_pack("{sO sO}", "system", system, "user", user));
    json_decref(key);
    return failed ? kc_fail(error, "out of memory") : KC_OK;
}

const char *kc_kinc_origin_analytic(const json_t *system)
{
    return kc_kinc_meta_text(json_object_get(system, "command"), "analytic");
}

json_t *kc_kinc_origin_options(const json_t *system)
{
    return json_object_get(json_object_get(system, "command"), "options");
}

static json_t *system_at(void *input)
{
    return json_object_get(json_object_iter_value(input), "system");
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as what was read */
static json_t *search(json_t *system, const char *(*text_of)(const json_t *), const char *wanted)
{
    json_t *inputs = json_object_get(system, "input");
    json_t *found = strcmp(text_of(system), wanted) == 0 ? system : NULL;
    FOR_EACH(at, inputs)
    found = found ? found : search(system_at(at), text_of, wanted);
    return found;
}

static const char *uuid_of(const json_t *system)
{
    return kc_kinc_meta_text(system, "uuid");
}

json_t *kc_kinc_origin_find(json_t *system, const char *analytic)
{
    return search(system, kc_kinc_origin_analytic, analytic);
}

bool kc_kinc_origin_descends(json_t *system, const char *uuid)
{
    return *uuid && search(system, uuid_of, uuid);
}

/* Paths of binary files say nothing, as files are moved and the inputs have uuids. Nor do the
 * sizes of the pieces of work. */
static bool can_matter(const char *option, bool has_binary_inputs)
{
    static const char *const idle[] = {"emx",     "ccm",   "cmx",   "ccm-in", "cmx-in", "ccm-out",
                                       "cmx-out", "bsize", "gsize", "lsize",  NULL};
    return strcmp(option, "input") == 0 ? !has_binary_inputs
                                        : !kc_span_among(kc_span_of(option), idle);
}

static bool has_input(json_t *system, const char *uuid)
{
    json_t *inputs = json_object_get(system, "input");
    FOR_EACH(at, inputs)
    if (strcmp(uuid_of(system_at(at)), uuid) == 0)
        return true;
    return false;
}

kc_status kc_kinc_origin_compare(json_t *first, json_t *second, kc_error *error)
{
    json_t *inputs = json_object_get(first, "input"), *options = kc_kinc_origin_options(first);
    if (strcmp(kc_kinc_origin_analytic(first), kc_kinc_origin_analytic(second)) != 0)
        return kc_fail(error, "one was written by '%.80s' and the other by '%.80s'",
                       kc_kinc_origin_analytic(first), kc_kinc_origin_analytic(second));
    FOR_EACH(at, options)
    {
        const char *name = json_object_iter_key(at), *one = kc_kinc_meta_text(options, name);
        const char *other = kc_kinc_meta_text(kc_kinc_origin_options(second), name);
        if (strcasecmp(one, other) != 0 && can_matter(name, json_object_size(inputs) > 0))
            return kc_fail(error, "one was made with --%.40s %.200s and the other with %.200s",
                           name, one, other);
    }
    FOR_EACH(at, inputs)
    if (!has_input(second, uuid_of(system_at(at))))
        return kc_fail(error, "they were made from different inputs (%.200s)",
                       json_object_iter_key(at));
    return KC_OK;
}

kc_status kc_kinc_origin_check_input(json_t *derived, json_t *system, kc_error *error)
{
    json_t *inputs = json_object_get(derived, "input");
    if (json_object_size(inputs) == 0 || has_input(derived, uuid_of(system)))
        return KC_OK;
    FOR_EACH(at, inputs)
    if (kc_kinc_origin_compare(system_at(at), system, error) == KC_OK)
        return KC_OK;
    return kc_fail(error, "the first was made from other edges (%.200s)",
                   kc_kinc_meta_text(kc_kinc_origin_options(derived), "cmx"));
}
