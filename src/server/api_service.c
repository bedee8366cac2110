/* What the server says of itself, and the explorer's files. */
#include "config.h"

#include "devices/gpu/driver.h"
#include "server/queue.h"
#include "server/routes.h"

KC_EMBED(kc_api_yaml, "src/server/openapi.embedded");

kc_status kc_api_health(kc_call *call)
{
    return kc_reply_json(call, 200, json_pack("{ss}", "status", "ok"));
}

kc_status kc_api_description(kc_call *call)
{
    struct MHD_Response *response = MHD_create_response_from_buffer(
        strlen(kc_api_yaml), (void *)kc_api_yaml, MHD_RESPMEM_PERSISTENT);
    return kc_reply(call, 200, response, "application/yaml");
}

kc_status kc_api_server(kc_call *call)
{
    const kc_server_options *options = &call->server->options;
    /* clang-format off */
    return kc_reply_json(call, 200, json_pack("{ss ss so s{sI si si si}}",
        "version", PACKAGE_VERSION, "mode", call->server->queue ? "serve" : "view",
        "devices", kc_queue_list_slots(call->server->queue),
        "limits", "upload_bytes", (json_int_t)options->max_upload, "body_bytes", KC_MAX_BODY_BYTES,
        "connections", options->max_connections, "queue", options->max_queue));
    /* clang-format on */
}

kc_status kc_api_asset(kc_call *call)
{
    const char *folder = call->server->assets.text;
    if (!*folder)
        return kc_refuse(call, 404,
                         "this kincc lacks the explorer's files; a build from git needs npm");
    kc_path path = kc_path_of("%s/%s", folder, *call->id ? call->id : "index.html");
    KC_CHECK(kc_reply_file(call, path.text));
    MHD_add_response_header(call->response, "Content-Security-Policy",
                            "default-src 'self'; img-src 'self' data: blob:; style-src 'self' "
                            "'unsafe-inline'; worker-src 'self' blob:; object-src 'none'; "
                            "base-uri 'none'; form-action 'self'; frame-ancestors 'none'");
    return KC_OK;
}
