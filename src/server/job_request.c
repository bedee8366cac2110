#include "server/job_request.h"

#include "core/folder.h"
#include "server/inputs.h"
#include "server/queue.h"

#include <string.h>

static bool is_upload(const kc_command *command, const char *key)
{
    KC_FOR_OPTIONS (group, option, command->groups)
        if (option->kind == KC_OPTION_INPUT &&
            strcmp(kc_job_argv_upload_name(option).text, key) == 0)
            return true;
    return strcmp(key, "annotations") == 0; /* the explorer shows them beside any network */
}

static kc_status take_uploads(kc_call *call, const kc_job_request *order)
{
    const char *key;
    json_t *value;
    json_object_foreach (call->body, key, value) {
        const char *upload = NULL;
        if (strcmp(key, "kind") == 0 || strcmp(key, "name") == 0 || strcmp(key, "options") == 0)
            continue;
        if (!is_upload(order->command, key))
            return kc_fail_usage(&call->error, "the body has an unknown key, \"%s\"", key);
        KC_CHECK(kc_call_body_text(call, key, false, &upload));
        if (upload)
            KC_CHECK(kc_inputs_take(call->server->database, upload, order->folder.text, key,
                                    &call->error));
    }
    return KC_OK;
}

kc_status kc_job_request_take(kc_call *call, kc_job_request *order)
{
    kc_error *error = &call->error;
    const char *kind = "similarity";
    *order = (kc_job_request){.id = kc_id_make()};
    KC_CHECK(kc_call_body_text(call, "kind", false, &kind));
    KC_CHECK(kc_call_body_text(call, "matrix", true, &order->matrix));
    KC_CHECK(kc_job_argv_find(kind, &order->command, error));
    if (!json_object_get(call->body, "options"))
        json_object_set_new(call->body, "options", json_object());
    if (!json_is_object(order->options = json_object_get(call->body, "options")))
        return kc_fail_usage(error, "the body's \"options\" must be an object");
    KC_CHECK(kc_job_argv_check(order->command, order->options, call->body, &order->backend, error));
    if (!(order->slot = kc_queue_find_slot(call->server->queue, order->backend)))
        return kc_fail_usage(error, "--backend: this server has no CUDA device");

    order->folder = kc_path_of("jobs/%s", order->id.text);
    KC_CHECK(kc_files_make_folder(order->folder.text, error));
    kc_status status = take_uploads(call, order);
    if (status != KC_OK)
        kc_folder_remove(order->folder.text);
    return status;
}
