/* Queues, lists, cancels and deletes jobs. */
#include "server/job_request.h"
#include "server/queue.h"

static json_t *describe_option(const kc_option_group *group, const kc_option *option)
{
    static const char *const types[] = {
        [KC_OPTION_SWITCH] = "boolean", [KC_OPTION_BOOL] = "boolean", [KC_OPTION_INT] = "integer",
        [KC_OPTION_LONG] = "integer",   [KC_OPTION_REAL] = "number",  [KC_OPTION_SIZE] = "text",
        [KC_OPTION_CHOICE] = "choice",  [KC_OPTION_TEXT] = "text",    [KC_OPTION_TEXTS] = "text"};
    json_t *choices = json_array();
    for (int i = 0; option->choices && option->choices[i]; i++)
        kc_json_append(&choices, json_string(option->choices[i]));
    return json_pack("{ss ss ss ss? so ss}", "name", option->name, "group", group->title, "type",
                     types[option->kind], "default", option->initial, "choices", choices, "help",
                     option->help);
}

kc_status kc_api_list_options(kc_call *call)
{
    const kc_command *command;
    if (kc_job_argv_find(call->id, &command, &call->error) != KC_OK) {
        call->code = 404;
        return KC_FAILED;
    }
    json_t *items = json_array();
    for (const kc_option_group *group = command->groups; group->options; group++)
        for (const kc_option *option = group->options; option->name; option++)
            if (group->title && kc_job_argv_allows(option))
                kc_json_append(&items, describe_option(group, option));
    return kc_reply_json(call, 200, json_pack("{so}", "items", items));
}

kc_status kc_api_list_jobs(kc_call *call)
{
    return kc_reply_rows(call, KC_JOB_COLUMNS, "jobs", kc_queue_complete_job);
}

kc_status kc_api_find_job(kc_call *call, const char *id, json_t **job)
{
    KC_CHECK(kc_queue_find_job(call->server, id, job, &call->error));
    return *job ? KC_OK : kc_refuse(call, 404, "no job has the id '%s'", id);
}

kc_status kc_api_job(kc_call *call)
{
    json_t *job;
    KC_CHECK(kc_api_find_job(call, call->id, &job));
    return kc_reply_json(call, 200, job);
}

kc_status kc_api_create_job(kc_call *call)
{
    kc_status status;
    kc_server *server = call->server;
    kc_job_request order;
    json_t *job;
    int added;
    char *name = NULL;
    KC_CHECK(kc_job_request_take(call, &order));
    char *options = json_dumps(order.options, JSON_COMPACT);
    KC_TRY(kc_api_choose_name(call, order.matrix, &name));
    KC_TRY(kc_files_sync_folder(order.folder.text, &call->error));
    KC_TRY(kc_database_change(
        server->database, &added, &call->error,
        "INSERT INTO jobs (id, kind, name, options, backend) SELECT ?, ?, ?, ?, ? "
        "WHERE (SELECT count(*) FROM jobs WHERE state = 'queued') < ?",
        "sssssi", order.id.text, order.command->name, name, options,
        kc_backend_names[order.backend], (int64_t)server->options.max_queue));
    if (added == 0)
        status = kc_refuse(call, 429, "the queue is full, with %d waiting; try again later",
                           server->options.max_queue);
cleanup:
    free(name);
    free(options);
    if (status != KC_OK) {
        kc_files_remove(order.folder.text);
        return status;
    }
    kc_queue_signal(server->queue);
    KC_CHECK(kc_api_find_job(call, order.id.text, &job));
    return kc_reply_json(call, 201, job);
}

kc_status kc_api_cancel_job(kc_call *call)
{
    json_t *job;
    KC_CHECK(kc_queue_cancel(call->server->queue, call->id, &call->error));
    KC_CHECK(kc_api_find_job(call, call->id, &job));
    const char *state = kc_json_get_text(job, "state");
    if (strcmp(state, "cancelled") == 0)
        return kc_reply_json(call, 200, job);
    kc_status status = kc_refuse(call, 409, "job %s has already ended: %s", call->id, state);
    json_decref(job);
    return status;
}

kc_status kc_api_delete_job(kc_call *call)
{
    json_t *job;
    KC_CHECK(kc_api_find_job(call, call->id, &job));
    json_decref(job);
    kc_status status = kc_queue_delete(call->server->queue, call->id, &call->error);
    if (status == KC_USAGE)
        call->code = 409;
    KC_CHECK(status);
    return kc_reply_nothing(call);
}
