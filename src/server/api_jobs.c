/* Queues, lists, cancels and deletes jobs. */
#include "core/folder.h"
#include "server/inputs.h"
#include "server/job_request.h"
#include "server/queue.h"

static json_t *describe_option(const kc_option_group *group, const kc_option *option)
{
    static const char *const types[] = {
        [KC_OPTION_SWITCH] = "boolean", [KC_OPTION_BOOL] = "boolean", [KC_OPTION_INT] = "integer",
        [KC_OPTION_LONG] = "integer",   [KC_OPTION_REAL] = "number",  [KC_OPTION_SIZE] = "text",
        [KC_OPTION_CHOICE] = "choice",  [KC_OPTION_TEXT] = "text",    [KC_OPTION_TEXTS] = "text"};
    static const char *const answers[] = {"true", "false", NULL};
    const char *const *words = option->kind == KC_OPTION_BOOL ? answers : option->choices;
    json_t *choices = json_array();
    for (int i = 0; words && words[i]; i++)
        kc_json_append(&choices, json_string(words[i]));
    return json_pack("{ss ss ss ss? so ss sb sb ss?}", "name", option->name, "group", group->title,
                     "type", types[option->kind], "default", option->initial, "choices", choices,
                     "help", option->help, "for_reading", kc_job_argv_is_for_reading(option),
                     "repeats", option->kind == KC_OPTION_TEXTS, "example", option->placeholder);
}

static void describe_groups(const kc_option_group *groups, json_t **items, json_t **files)
{
    KC_FOR_OPTIONS (group, option, groups)
        if (group->title && option->kind == KC_OPTION_INPUT)
            kc_json_append(files,
                           json_pack("{ss ss ss sb}", "name", option->name, "key",
                                     kc_job_argv_upload_name(option).text, "help", option->help,
                                     "for_reading", kc_job_argv_is_for_reading(option)));
        else if (group->title && kc_job_argv_allows(option))
            kc_json_append(items, describe_option(group, option));
}

kc_status kc_api_list_options(kc_call *call)
{
    const kc_command *command;
    if (kc_job_argv_find(call->id, &command, &call->error) != KC_OK) {
        call->code = 404;
        return KC_FAILED;
    }
    json_t *items = json_array(), *files = json_array();
    describe_groups(command->groups, &items, &files);
    if (kc_job_argv_further_groups(command))
        describe_groups(kc_job_argv_further_groups(command), &items, &files);
    return kc_reply_json(call, 200, json_pack("{so so}", "items", items, "files", files));
}

kc_status kc_api_list_jobs(kc_call *call)
{
    return kc_reply_rows(call, KC_JOB_COLUMNS, "jobs", kc_queue_complete_job);
}

kc_status kc_api_find_job(kc_call *call, const char *id, json_t **job)
{
    KC_CHECK(kc_queue_find_job(call->server, id, job, &call->error));
    return *job ? KC_OK
                : kc_refuse(call, 404, "no job has the id '%s'; it may have been deleted", id);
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
    KC_TRY(kc_inputs_record(server->database, order.id.text, order.folder.text, call->body,
                            &call->error));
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
        kc_inputs_forget(server->database, order.id.text);
        kc_folder_remove(order.folder.text);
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

kc_status kc_api_restore_uploads(kc_call *call)
{
    json_t *job;
    KC_CHECK(kc_api_find_job(call, call->id, &job));
    json_decref(job);
    KC_CHECK(kc_inputs_restore_uploads(call->server->database, call->id, &call->error));
    return kc_api_job(call);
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
