#include "server/browse/json.h"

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
        kc_json_append(&list, kc_json_text(kc_names_get(names, i)));
    return list;
}

void kc_json_append(json_t **list, json_t *item)
{
    if (json_array_append_new(*list, item) != 0) {
        json_decref(*list);
        *list = NULL;
    }
}

json_t *kc_json_page(json_t *items, int64_t total, kc_paging page)
{
    return json_pack("{so sI sI sI}", "items", items, "total", (json_int_t)total, "offset",
                     (json_int_t)page.offset, "limit", (json_int_t)page.limit);
}
