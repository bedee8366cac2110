#include "core/json.h"

#include <string.h>

json_t *kc_json_real(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *kc_json_positive(int64_t count)
{
    return count > 0 ? json_integer(count) : json_null();
}

json_t *kc_json_text(const char *text)
{
    json_t *string = text ? json_string(text) : json_null();
    if (string || !text)
        return string;
    char *plain = strdup(text);
    for (char *c = plain; c && *c; c++)
        if ((unsigned char)*c > 127)
            *c = '?';
    string = json_string(plain);
    free(plain);
    return string;
}

json_t *kc_json_names(const kc_names *names)
{
    json_t *list = json_array();
    for (int32_t i = 0; i < names->count; i++)
        kc_json_append(&list, json_string(kc_names_get(names, i)));
    return list;
}

void kc_json_append(json_t **list, json_t *item)
{
    if (json_array_append_new(*list, item) != 0) {
        json_decref(*list);
        *list = NULL;
    }
}

void kc_json_set(json_t **object, const char *key, json_t *item)
{
    if (json_object_set_new(*object, key, item) != 0) {
        json_decref(*object);
        *object = NULL;
    }
}

kc_status kc_json_print_digits(json_t *report, int digits, FILE *stream, kc_error *error)
{
    if (!report)
        return kc_fail(error, "cannot build the JSON report: out of memory");
    json_dumpf(report, stream, JSON_INDENT(2) | JSON_REAL_PRECISION(digits));
    fputc('\n', stream);
    json_decref(report);
    return KC_OK;
}
