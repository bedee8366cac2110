#include "engine/resources.h"

#include <stdio.h>
#include <string.h>

kc_status kc_resources_backends(const kc_run_resources *resources, kc_backend_list *list,
                                kc_error *error)
{
    list->count = 0;
    for (const char *text = resources->backends ? resources->backends : "auto";; text++) {
        char name[64];
        int32_t backend;
        int length = (int)strcspn(text, ",");
        snprintf(name, sizeof name, "%.*s", length, text);
        KC_CHECK(kc_options_choose("backend", kc_backend_names, name, &backend, error));
        if (list->count == KC_MAX_DEVICES)
            return kc_fail_usage(
                error, "--backend: give at most %d names; the list is repeated over the ranks",
                KC_MAX_DEVICES);
        list->items[list->count++] = backend;
        text += length;
        if (!*text)
            return KC_OK;
    }
}
