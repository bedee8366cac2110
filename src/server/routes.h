/* The routes of openapi.yaml, and their handlers. */
#ifndef KC_SERVER_ROUTES_H
#define KC_SERVER_ROUTES_H

#include "server/call.h"

enum {
    KC_ROUTE_PUBLIC = 1,   /* needs no token */
    KC_ROUTE_TICKET = 2,   /* a ticket will do */
    KC_ROUTE_QUEUE = 4,    /* not in a viewer */
    KC_ROUTE_JSON = 8,     /* the body is a JSON object */
    KC_ROUTE_UPLOAD = 16,  /* the body is a file */
    KC_ROUTE_NETWORK = 32, /* opens the network of this id */
};

typedef struct kc_route {
    const char *method, *path;
    kc_handler *handle;
    int traits;
    const char *arguments; /* those that it takes, each followed by a space */
} kc_route;

enum { KC_MAX_ROUTES = 40 };
extern const kc_route kc_routes[];
extern const size_t kc_route_count;

/* Sets the call's route, id and item, or refuses with 404 or 405. */
kc_status kc_routes_find(kc_call *call, const char *method, const char *path) KC_MUST_USE;

/* api_service.c */
kc_handler kc_api_health, kc_api_description, kc_api_server, kc_api_asset;

/* metrics.c */
kc_handler kc_api_metrics;
void kc_metrics_record(const kc_call *call);

/* api_uploads.c. The body goes to disk between begin and create; drop removes an unfinished one. */
kc_handler kc_api_list_uploads, kc_api_begin_upload, kc_api_create_upload, kc_api_delete_upload;
kc_status kc_api_continue_upload(kc_call *call, const char *data, size_t length) KC_MUST_USE;
void kc_api_drop_upload(kc_call *call);

/* The body's name, or else the upload's, in a new string. */
kc_status kc_api_choose_name(kc_call *call, const char *upload, char **name) KC_MUST_USE;

/* api_jobs.c and api_events.c */
kc_handler kc_api_list_options, kc_api_list_jobs, kc_api_create_job, kc_api_job, kc_api_delete_job,
    kc_api_cancel_job, kc_api_restore_uploads, kc_api_events;

/* The job as the API shows it, or a 404. */
kc_status kc_api_find_job(kc_call *call, const char *id, json_t **job) KC_MUST_USE;

/* api_trials.c */
kc_handler kc_api_reading, kc_api_estimate, kc_api_find_modules;

/* Has a child in `folder` read the network first, as HDF5 can crash on a damaged file. */
kc_status kc_api_vet_network(kc_call *call, const char *folder, const char *path) KC_MUST_USE;

/* api_files.c */
kc_handler kc_api_list_files, kc_api_file, kc_api_create_ticket;

/* download.c. Replies with a file or the range that was asked for. Its ending gives its type. */
kc_status kc_reply_file(kc_call *call, const char *path) KC_MUST_USE;

/* api_networks.c and api_queries.c */
kc_handler kc_api_list_networks, kc_api_add_network, kc_api_network, kc_api_delete_network,
    kc_api_genes, kc_api_neighbours, kc_api_subgraph, kc_api_list_modules, kc_api_module,
    kc_api_module_details, kc_api_pair;

/* Makes the network of the call's id its browser, in place of any other. */
kc_status kc_api_open_network(kc_call *call) KC_MUST_USE;

#endif
