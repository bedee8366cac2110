#include "cli/backend_list.h"

#include "core/options.h"

#include <stdio.h>
#include <string.h>

kc_status kc_backend_list_parse(const char *text, kc_run_resources *resources, kc_error *error)
{
    for (;; text++) {
        char name[64];
        int32_t backend;
        int length = (int)strcspn(text, ",");
        snprintf(name, sizeof name, "%.*s", length, text);
        KC_CHECK(kc_options_choose("backend", kc_backend_names, name, &backend, error));
        if (resources->backend_count == KC_MAX_BACKEND_LIST)
            return kc_fail_usage(error,
                                 "--backend: give at most %d names; the list is repeated "
                                 "over the ranks",
                                 KC_MAX_BACKEND_LIST);
        resources->backends[resources->backend_count++] = backend;
        text += length;
        if (!*text)
            return KC_OK;
    }
}
