/* Pieces of the API's answers. */
#ifndef KC_SERVER_BROWSE_JSON_H
#define KC_SERVER_BROWSE_JSON_H

#include "core/json.h"
#include "server/browse/browser.h"

/* A string of any bytes: if they are not UTF-8, all beyond ASCII become "?". NULL gives null. */
json_t *kc_json_text(const char *text);

json_t *kc_json_names(const kc_names *names);

/* Adds `item` to `*list`. If either is NULL, as when memory ran out, the list becomes NULL. */
void kc_json_append(json_t **list, json_t *item);

/* Takes over `items`. */
json_t *kc_json_page(json_t *items, int64_t total, kc_paging page);

static inline bool kc_page_holds(kc_paging page, int64_t index)
{
    return index >= page.offset && index - page.offset < page.limit;
}

/* The string under this key, or NULL. */
static inline const char *kc_json_get_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

#endif
