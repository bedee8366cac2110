#include "server/routes.h"

#define API "/api/v1/"
#define PAGE "offset limit "
#define EDGES PAGE "min_r max_r sign max_q max_rank condition order "

enum {
    PUBLIC = KC_ROUTE_PUBLIC,
    QUEUE = KC_ROUTE_QUEUE,
    BODY = KC_ROUTE_JSON,
    NETWORK = KC_ROUTE_NETWORK,
};

const kc_route kc_routes[] = {
    {"GET", "/", kc_api_asset, PUBLIC, ""},
    {"GET", "/assets/{name}", kc_api_asset, PUBLIC, ""},
    {"GET", "/healthz", kc_api_health, PUBLIC, ""},
    {"GET", "/metrics", kc_api_metrics, 0, ""},
    {"GET", API "openapi.yaml", kc_api_description, 0, ""},
    {"GET", API "server", kc_api_server, 0, ""},
    {"GET", API "uploads", kc_api_list_uploads, QUEUE, PAGE},
    {"POST", API "uploads", kc_api_create_upload, QUEUE | KC_ROUTE_UPLOAD, "name "},
    {"DELETE", API "uploads/{id}", kc_api_delete_upload, QUEUE, ""},
    {"GET", API "options/{kind}", kc_api_list_options, QUEUE, ""},
    {"POST", API "readings", kc_api_reading, QUEUE | BODY, ""},
    {"POST", API "estimates", kc_api_estimate, QUEUE | BODY, ""},
    {"GET", API "jobs", kc_api_list_jobs, QUEUE, PAGE},
    {"POST", API "jobs", kc_api_create_job, QUEUE | BODY, ""},
    {"GET", API "jobs/{id}", kc_api_job, QUEUE, ""},
    {"DELETE", API "jobs/{id}", kc_api_delete_job, QUEUE, ""},
    {"POST", API "jobs/{id}/cancel", kc_api_cancel_job, QUEUE, ""},
    {"POST", API "jobs/{id}/uploads", kc_api_restore_uploads, QUEUE, ""},
    {"GET", API "jobs/{id}/events", kc_api_events, QUEUE, ""},
    {"GET", API "jobs/{id}/files", kc_api_list_files, QUEUE, PAGE},
    {"GET", API "jobs/{id}/files/{name}", kc_api_file, QUEUE | KC_ROUTE_TICKET, "ticket "},
    {"POST", API "tickets", kc_api_create_ticket, QUEUE | BODY, ""},
    {"GET", API "networks", kc_api_list_networks, 0, PAGE},
    {"POST", API "networks", kc_api_add_network, QUEUE | BODY, ""},
    {"GET", API "networks/{id}", kc_api_network, NETWORK, ""},
    {"DELETE", API "networks/{id}", kc_api_delete_network, QUEUE, ""},
    {"GET", API "networks/{id}/genes", kc_api_genes, NETWORK, PAGE "search module "},
    {"GET", API "networks/{id}/neighbours", kc_api_neighbours, NETWORK, EDGES "gene "},
    {"POST", API "networks/{id}/subgraph", kc_api_subgraph, NETWORK | BODY, EDGES},
    {"GET", API "networks/{id}/modules", kc_api_list_modules, NETWORK, PAGE},
    {"POST", API "networks/{id}/modules", kc_api_find_modules, NETWORK, ""},
    {"GET", API "networks/{id}/modules/{module}", kc_api_module, NETWORK, EDGES "max_genes "},
    {"GET", API "networks/{id}/modules/{module}/details", kc_api_module_details, NETWORK, ""},
    {"GET", API "networks/{id}/pair", kc_api_pair, NETWORK, "x y "},
};

const size_t kc_route_count = KC_COUNT_OF(kc_routes);
_Static_assert(KC_COUNT_OF(kc_routes) <= KC_MAX_ROUTES, "raise KC_MAX_ROUTES");

/* A variable part matches only a plain name, so none can lead out of a folder. */
static bool matches(kc_call *call, const char *pattern, const char *path)
{
    call->id[0] = call->item[0] = '\0';
    while (*pattern) {
        if (*pattern != '{') {
            if (*pattern++ != *path++)
                return false;
            continue;
        }
        char *part = call->id[0] ? call->item : call->id;
        size_t length = strcspn(path, "/");
        if (length >= (call->id[0] ? sizeof call->item : sizeof call->id))
            return false;
        memcpy(part, path, length);
        part[length] = '\0';
        if (!kc_files_is_plain_name(part))
            return false;
        path += length;
        pattern += strcspn(pattern, "/");
    }
    return *path == '\0';
}

kc_status kc_routes_find(kc_call *call, const char *method, const char *path)
{
    char *allowed = call->header_value;
    if (strcmp(method, "HEAD") == 0)
        method = "GET";
    for (const kc_route *route = kc_routes; route < kc_routes + kc_route_count; route++) {
        if (!matches(call, route->path, path))
            continue;
        if (strcmp(route->method, method) == 0) {
            call->route = route;
            if (route->traits & KC_ROUTE_QUEUE && !call->server->queue)
                return kc_refuse(call, 404,
                                 "this is kincc view, which has no queue; jobs and "
                                 "uploads need kincc serve");
            return KC_OK;
        }
        size_t used = strlen(allowed);
        snprintf(allowed + used, sizeof call->header_value - used, "%s%s", used ? ", " : "",
                 route->method);
    }
    if (!*allowed)
        return kc_refuse(call, 404, "no such route; " API "openapi.yaml describes them");
    call->header = "Allow";
    return kc_refuse(call, 405, "this route takes %s", allowed);
}
