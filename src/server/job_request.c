#include "server/job_request.h"

#include "server/queue.h"

kc_status kc_job_request_take(kc_call *call, kc_job_request *order)
{
    static const char *const keys[] = {"kind", "matrix", "annotations", "name", "options", NULL};
    kc_status status;
    kc_error *error = &call->error;
    const char *kind = "similarity";
    *order = (kc_job_request){.id = kc_id_make()};
    KC_CHECK(kc_call_allow_keys(call, keys));
    KC_CHECK(kc_call_body_text(call, "kind", false, &kind));
    KC_CHECK(kc_call_body_text(call, "matrix", true, &order->matrix));
    KC_CHECK(kc_call_body_text(call, "annotations", false, &order->annotations));
    KC_CHECK(kc_job_argv_find(kind, &order->command, error));
    if (!json_object_get(call->body, "options"))
        json_object_set_new(call->body, "options", json_object());
    if (!json_is_object(order->options = json_object_get(call->body, "options")))
        return kc_fail_usage(error, "the body's \"options\" must be an object");
    KC_CHECK(kc_job_argv_check(order->command, order->options, &order->backend, error));
    if (!(order->slot = kc_queue_find_slot(call->server->queue, order->backend)))
        return kc_fail_usage(error, "this server has no CUDA device; leave out --backend");

    order->folder = kc_path_of("jobs/%s", order->id.text);
    KC_CHECK(kc_files_make_folder(order->folder.text, error));
    KC_TRY(kc_files_take_upload(order->matrix, order->folder.text, "matrix", error));
    if (order->annotations)
        KC_TRY(kc_files_take_upload(order->annotations, order->folder.text, "annotations", error));
cleanup:
    if (status != KC_OK)
        kc_files_remove(order->folder.text);
    return status;
}
