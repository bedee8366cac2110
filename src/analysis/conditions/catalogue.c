#include "analysis/conditions/catalogue.h"

#include <string.h>

#define PREFIX "test/"

static const char *const field_names[KC_TEST_FIELDS] = {"log10_p", "log10_q", "effect", "r_squared",
                                                        "rank"};

/* Slashes part the names, so one within a name is %2F, and a percent sign %25. */
static kc_status append_part(kc_bytes *text, const char *part, kc_error *error)
{
    for (; *part; part++) {
        const char *escape = *part == '/' ? "%2F" : *part == '%' ? "%25" : NULL;
        KC_CHECK(kc_bytes_append(text, escape ? escape : part, escape ? 3 : 1, error));
    }
    return kc_bytes_append(text, "/", 1, error);
}

static char *read_part(const char *begin, const char *end, kc_error *error)
{
    char *part = kc_memory_zeroed((size_t)(end - begin) + 1, 1, error);
    for (char *out = part; part && begin < end; begin++) {
        bool is_slash = strncmp(begin, "%2F", 3) == 0;
        *out++ = (char)(is_slash ? '/' : *begin);
        if (is_slash || strncmp(begin, "%25", 3) == 0)
            begin += 2;
    }
    return part;
}

kc_status kc_catalogue_name_column(kc_names *columns, const char *feature, const char *label,
                                   kc_test_field field, kc_error *error)
{
    kc_status status;
    kc_bytes text = {0};
    KC_TRY(kc_bytes_append(&text, PREFIX, strlen(PREFIX), error));
    KC_TRY(append_part(&text, feature, error));
    if (label)
        KC_TRY(append_part(&text, label, error));
    KC_TRY(kc_bytes_append(&text, field_names[field], strlen(field_names[field]), error));
    KC_TRY(kc_names_add(columns, (const char *)text.data, text.length, error));
cleanup:
    kc_bytes_free(&text);
    return status;
}

/* `end` is the slash before the field. */
static kc_status add_test(kc_catalogue *catalogue, const char *begin, const char *end,
                          const int32_t *columns, kc_error *error)
{
    KC_CHECK(kc_memory_reserve(&catalogue->tests, &catalogue->capacity,
                               (size_t)catalogue->count + 1, sizeof(kc_test), error));
    kc_test *test = &catalogue->tests[catalogue->count++];
    const char *slash = strchr(begin, '/');
    *test = (kc_test){.feature = read_part(begin, slash, error)};
    memcpy(test->columns, columns, sizeof test->columns);
    if (!test->feature || (slash < end && !(test->label = read_part(slash + 1, end, error))))
        return KC_FAILED;
    test->name = kc_memory_printf(error, "%s%s%s", test->feature, test->label ? "__" : "",
                                  test->label ? test->label : "");
    return test->name ? KC_OK : KC_FAILED;
}

static int32_t find_field(const kc_names *extras, const char *stem, size_t length, int field)
{
    for (int32_t column = 0; column < extras->count; column++) {
        const char *name = kc_names_get(extras, column);
        if (strncmp(name, stem, length) == 0 && strcmp(name + length, field_names[field]) == 0)
            return column;
    }
    return -1;
}

kc_status kc_catalogue_read(kc_catalogue *catalogue, const kc_names *extras, kc_error *error)
{
    *catalogue = (kc_catalogue){0};
    for (int32_t column = 0; column < extras->count; column++) {
        const char *name = kc_names_get(extras, column), *end = strrchr(name, '/');
        if (strncmp(name, PREFIX, strlen(PREFIX)) != 0 || end < name + strlen(PREFIX) ||
            strcmp(end + 1, field_names[KC_TEST_LOG10_P]) != 0)
            continue;
        int32_t columns[KC_TEST_FIELDS];
        for (int field = 0; field < KC_TEST_FIELDS; field++)
            columns[field] = find_field(extras, name, (size_t)(end + 1 - name), field);
        if (columns[KC_TEST_LOG10_Q] >= 0)
            KC_CHECK(add_test(catalogue, name + strlen(PREFIX), end, columns, error));
    }
    return KC_OK;
}

kc_status kc_catalogue_require_q_values(const kc_names *history, const char *path, kc_error *error)
{
    for (int32_t i = history->count - 1; i >= 0; i--) {
        const char *line = kc_names_get(history, i);
        if (strncmp(line, "cond-test ", strlen("cond-test ")) == 0)
            break;
        if (strcmp(line, KC_CATALOGUE_IMPORTED) == 0)
            return kc_fail(error,
                           "%s: its tests came from KINC and have no q-values; run kincc cond-test "
                           "on it first",
                           path);
    }
    return KC_OK;
}

void kc_catalogue_mark_columns(const kc_catalogue *catalogue, bool *marks)
{
    for (int32_t t = 0; t < catalogue->count; t++)
        for (int field = 0; field < KC_TEST_FIELDS; field++)
            if (catalogue->tests[t].columns[field] >= 0)
                marks[catalogue->tests[t].columns[field]] = true;
}

void kc_catalogue_free(kc_catalogue *catalogue)
{
    for (int32_t t = 0; t < catalogue->count; t++) {
        free(catalogue->tests[t].name);
        free(catalogue->tests[t].feature);
        free(catalogue->tests[t].label);
    }
    free(catalogue->tests);
    *catalogue = (kc_catalogue){0};
}
