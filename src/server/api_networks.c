/* Lists, adds and removes networks. */
#include "server/routes.h"

#include "core/folder.h"
#include "io/matrix/write.h"
#include "server/inputs.h"
#include "workflow/read_options.h"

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
    return *row ? KC_OK
                : kc_refuse(call, 404, "no network has the id '%s'; it may have been deleted",
                            call->id);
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
    kc_folder_remove(folder.text);
    return KC_OK;
}

static kc_status read_join_options(kc_call *call, kc_join_options *join)
{
    const kc_option_group groups[] = {{.options = kc_join_option_table}, {0}};
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(call->body, "options"), name, value) {
        const kc_option *option = kc_options_find(groups, name);
        if (!option || option->kind != KC_OPTION_TEXT || !json_is_string(value))
            return kc_fail_usage(
                &call->error, "--%s: a network takes only the options of its annotations, as text",
                name);
        KC_CHECK(kc_options_set(option, json_string_value(value),
                                kc_options_field(join, groups, option), &call->error));
    }
    return KC_OK;
}

/* Writes them as a plain table, which needs no options to be read. */
static kc_status convert_annotations(const char *network, const kc_join_options *join,
                                     const char *path, kc_error *error)
{
    kc_status status;
    kc_network_reader *reader;
    kc_dataset dataset = {0};
    kc_output output = {0};
    KC_CHECK(kc_network_reader_open(&reader, network, error));
    KC_TRY(kc_names_copy(&dataset.matrix.samples, &kc_network_reader_info(reader)->samples, error));
    KC_TRY(kc_annotations_join(&dataset.annotations, &dataset.matrix.samples, join, error));
    KC_TRY(kc_output_open(&output, path, error));
    KC_TRY(kc_dataset_write_annotations(&dataset, false, &output, error));
    KC_TRY(kc_output_commit(&output, error));
cleanup:
    kc_output_discard(&output);
    kc_dataset_free(&dataset);
    kc_network_reader_close(reader);
    return status;
}

kc_status kc_api_add_network(kc_call *call)
{
    kc_status status;
    kc_database *database = call->server->database;
    const char *upload = NULL, *table = NULL;
    char *name = NULL;
    kc_error *error = &call->error, second;
    kc_join_options join = {0};
    kc_id id = kc_id_make();
    kc_path folder = kc_path_of("networks/%s", id.text);
    KC_CHECK(kc_call_allow_keys(
        call, (const char *[]){"network", "annotations", "name", "options", NULL}));
    KC_CHECK(kc_call_body_text(call, "network", true, &upload));
    KC_CHECK(kc_call_body_text(call, "annotations", false, &table));
    KC_CHECK(read_join_options(call, &join));
    KC_CHECK(kc_api_choose_name(call, upload, &name));
    memcpy(call->id, id.text, sizeof id.text);
    KC_TRY(kc_files_make_folder(folder.text, error));
    KC_TRY(kc_inputs_take(database, upload, folder.text, "network", error));
    if (table)
        KC_TRY(kc_inputs_take(database, table, folder.text, "annotations", error));
    kc_path inner = kc_inputs_find(folder.text, "network");
    kc_path network = kc_path_of("%s/%s", folder.text, inner.text);
    kc_path given =
        kc_path_of("%s/%s", folder.text, kc_inputs_find(folder.text, "annotations").text);
    kc_path annotations = kc_path_of("%s/" KC_WORKFLOW_ANNOTATIONS, folder.text);
    join.path = given.text;
    KC_TRY(kc_api_vet_network(call, folder.text, inner.text));
    if (table && convert_annotations(network.text, &join, annotations.text, error) != KC_OK) {
        call->code = 422;
        KC_TRY(KC_FAILED);
    }
    KC_TRY(kc_files_sync_folder(folder.text, error));
    KC_TRY(kc_inputs_record(database, id.text, folder.text, call->body, error));
    kc_browser_files files = {.network = network.text,
                              .annotations = table ? annotations.text : NULL};
    if (kc_network_cache_add(&call->server->cache, id.text, name, NULL, &files, error) != KC_OK ||
        kc_api_open_network(call) != KC_OK) {
        call->code = 422;
        KC_TRY(KC_FAILED);
    }
    status = describe(call, 201);
cleanup:
    if (status != KC_OK) {
        kc_inputs_forget(database, id.text);
        remove_network(call, &second);
    }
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
    KC_CHECK(kc_inputs_delete_uploads(call->server->database, call->id, &call->error));
    KC_CHECK(remove_network(call, &call->error));
    return kc_reply_nothing(call);
}
