/* Lists, adds and removes networks. */
#include "server/routes.h"

#define COLUMNS "id, name, job, genes, samples, edges, created"

kc_status kc_api_open_network(kc_call *call)
{
    kc_network_cache *cache = &call->server->cache;
    kc_network_cache_release(cache, call->cached);
    kc_status status = kc_network_cache_acquire(cache, call->id, &call->cached, &call->error);
    if (status == KC_USAGE)
        call->code = 404;
    call->browser = call->cached ? call->cached->browser : NULL;
    return status;
}

kc_status kc_api_list_networks(kc_call *call)
{
    return kc_reply_rows(call, COLUMNS, "networks", NULL);
}

static kc_status find_row(kc_call *call, json_t **row)
{
    KC_CHECK(kc_database_row(call->server->database,
                             "SELECT " COLUMNS " FROM networks WHERE id = ?", call->id, row,
                             &call->error));
    return *row ? KC_OK : kc_refuse(call, 404, "no network has the id '%s'", call->id);
}

static kc_status describe(kc_call *call, unsigned code)
{
    json_t *row;
    KC_CHECK(find_row(call, &row));
    if (json_object_update_new(row, kc_browser_describe(call->browser)) != 0) {
        json_decref(row);
        row = NULL;
    }
    return kc_reply_json(call, code, row);
}

kc_status kc_api_network(kc_call *call)
{
    return describe(call, 200);
}

static kc_status remove_network(kc_call *call, kc_error *error)
{
    kc_path folder = kc_path_of("networks/%s", call->id);
    KC_CHECK(kc_database_run(call->server->database, NULL, error,
                             "DELETE FROM networks WHERE id = ?", "s", call->id));
    kc_network_cache_forget(&call->server->cache, call->id);
    kc_files_remove(folder.text);
    return KC_OK;
}

kc_status kc_api_add_network(kc_call *call)
{
    kc_status status;
    const char *upload = NULL, *table = NULL;
    char *name = NULL;
    kc_error *error = &call->error, second;
    kc_id id = kc_id_make();
    kc_path folder = kc_path_of("networks/%s", id.text);
    kc_path network = kc_path_of("%s/network.h5", folder.text);
    kc_path annotations = kc_path_of("%s/annotations", folder.text);
    KC_CHECK(kc_call_allow_keys(call, (const char *[]){"network", "annotations", "name", NULL}));
    KC_CHECK(kc_call_body_text(call, "network", true, &upload));
    KC_CHECK(kc_call_body_text(call, "annotations", false, &table));
    KC_CHECK(kc_api_choose_name(call, upload, &name));
    memcpy(call->id, id.text, sizeof id.text);
    KC_TRY(kc_files_make_folder(folder.text, error));
    KC_TRY(kc_files_take_upload(upload, folder.text, "network.h5", error));
    if (table)
        KC_TRY(kc_files_take_upload(table, folder.text, "annotations", error));
    KC_TRY(kc_files_sync_folder(folder.text, error));
    KC_TRY(kc_api_vet_network(call, folder.text));
    kc_browser_files files = {.network = network.text,
                              .annotations = table ? annotations.text : NULL};
    if (kc_network_cache_add(&call->server->cache, id.text, name, NULL, &files, error) != KC_OK ||
        kc_api_open_network(call) != KC_OK) {
        call->code = 422;
        KC_TRY(KC_FAILED);
    }
    status = describe(call, 201);
cleanup:
    if (status != KC_OK)
        remove_network(call, &second);
    free(name);
    return status;
}

kc_status kc_api_delete_network(kc_call *call)
{
    json_t *row;
    KC_CHECK(find_row(call, &row));
    bool has_job = kc_json_get_text(row, "job") != NULL;
    json_decref(row);
    if (has_job)
        return kc_refuse(call, 409, "this network is a job's result; delete the job");
    KC_CHECK(remove_network(call, &call->error));
    return kc_reply_nothing(call);
}
