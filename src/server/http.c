#include "server/http.h"

#include "core/clock.h"
#include "server/connection_limit.h"
#include "server/guard.h"

enum {
    SILENT_SECONDS = 60,
    SPARE_CONNECTIONS = 64,       /* for those that are being refused or closed */
    MOST_DISCARDED = 64 << 20,    /* of a refused body, so that its sender can be told why */
    CONNECTION_BYTES = 64 << 10,  /* headers, and a piece of the body */
    THREAD_STACK_BYTES = 2 << 20, /* of address space */
};

static kc_counted_connection *place_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static void note_connection(void *untyped, struct MHD_Connection *connection, void **place,
                            enum MHD_ConnectionNotificationCode event)
{
    const kc_server *server = untyped;
    if (event == MHD_CONNECTION_NOTIFY_CLOSED)
        kc_connection_limit_leave(*place);
    else
        *place = kc_connection_limit_take(
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
            server->options.max_connections);
}

static uint64_t most_body_bytes(const kc_call *call)
{
    return call->route->traits & KC_ROUTE_UPLOAD ? call->server->options.max_upload
                                                 : KC_MAX_BODY_BYTES;
}

static kc_status check_size(kc_call *call, uint64_t bytes)
{
    if (bytes <= most_body_bytes(call))
        return KC_OK;
    return kc_refuse(call, 413, "the body is over this server's limit of %llu bytes%s",
                     (unsigned long long)most_body_bytes(call),
                     call->route->traits & KC_ROUTE_UPLOAD
                         ? "; compress the file, or ask the operator to raise --max-upload"
                         : "");
}

/* A misspelt filter must not pass for no filter. */
static enum MHD_Result check_argument(void *untyped, enum MHD_ValueKind kind, const char *name,
                                      const char *value)
{
    kc_call *call = untyped;
    (void)kind, (void)value;
    for (const char *known = call->route->arguments; *known; known = strchr(known, ' ') + 1)
        if (strcspn(known, " ") == strlen(name) && strncmp(known, name, strlen(name)) == 0)
            return MHD_YES;
    kc_error_set(&call->error, "unknown parameter '%s'; this route takes: %s", name,
                 *call->route->arguments ? call->route->arguments : "none");
    call->code = 400;
    return MHD_NO;
}

static void find_root(kc_call *call, const char *path)
{
    char *end = stpcpy(call->root, "./");
    for (const char *c = path + (*path == '/'); *c; c++)
        if (*c == '/' && end + sizeof "../" <= call->root + sizeof call->root)
            end = stpcpy(end, "../");
}

static kc_status begin(kc_call *call, const char *method, const char *path)
{
    find_root(call, path);
    /* Without the token, nobody learns which routes exist. */
    kc_status found = kc_routes_find(call, method, path);
    KC_CHECK(kc_guard_admit(call, path));
    KC_CHECK(found);
    const char *length = kc_call_header(call, "Content-Length");
    KC_CHECK(check_size(call, length ? strtoull(length, NULL, 10) : 0));
    if (call->route->traits & KC_ROUTE_PUBLIC)
        return KC_OK;
    if (!kc_connection_limit_begin_request(place_of(call->connection)))
        return kc_refuse(call, 503, "all %d connections of this server are in use; try again soon",
                         call->server->options.max_connections);
    MHD_get_connection_values(call->connection, MHD_GET_ARGUMENT_KIND, check_argument, call);
    if (call->code)
        return KC_FAILED;
    return call->route->traits & KC_ROUTE_UPLOAD ? kc_api_begin_upload(call) : KC_OK;
}

static kc_status receive(kc_call *call, const char *data, size_t length)
{
    KC_CHECK(check_size(call, call->received += length));
    if (call->route->traits & KC_ROUTE_UPLOAD)
        return kc_api_continue_upload(call, data, length);
    if (call->route->traits & KC_ROUTE_JSON)
        return kc_bytes_append(&call->text, data, length, &call->error);
    return KC_OK;
}

static kc_status handle(kc_call *call)
{
    if (call->route->traits & KC_ROUTE_JSON) {
        json_error_t fault = {.text = "it is empty"};
        if (call->text.length > 0)
            call->body = json_loadb((const char *)call->text.data, call->text.length,
                                    JSON_REJECT_DUPLICATES, &fault);
        if (!json_is_object(call->body))
            return kc_fail_usage(&call->error, "the body must be a JSON object: %s",
                                 call->body ? "it is a list" : fault.text);
    }
    if (call->route->traits & KC_ROUTE_NETWORK)
        KC_CHECK(kc_api_open_network(call));
    return call->route->handle(call);
}

static enum MHD_Result send_answer(kc_call *call)
{
    static const char *const headers[][2] = {
        {"Cache-Control", "no-store"},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "no-referrer"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Content-Security-Policy", "sandbox; default-src 'none'; frame-ancestors 'none'"},
    };
    kc_network_cache_release(&call->server->cache, call->cached);
    call->cached = NULL;
    if (!call->response)
        return MHD_NO;
    for (size_t i = 0; i < KC_COUNT_OF(headers); i++)
        if (!MHD_get_response_header(call->response, headers[i][0]))
            MHD_add_response_header(call->response, headers[i][0], headers[i][1]);
    kc_metrics_record(call);
    return MHD_queue_response(call->connection, call->code, call->response);
}

/* Called once for the headers, once for each piece of the body, and once at its end. */
static enum MHD_Result serve(void *server, struct MHD_Connection *connection, const char *path,
                             const char *method, const char *version, const char *data,
                             size_t *length, void **context)
{
    kc_call *call = *context;
    kc_status status;
    (void)version;
    if (!call) {
        if (!(*context = call = malloc(sizeof *call)))
            return MHD_NO;
        *call = (kc_call){.server = server, .connection = connection, .started_at = kc_clock_now()};
        if ((status = begin(call, method, path)) == KC_OK)
            return MHD_YES;
    } else if (*length > 0) {
        size_t piece = *length;
        *length = 0;
        if (call->response)
            return (call->received += piece) > MOST_DISCARDED ? MHD_NO : MHD_YES;
        if ((status = receive(call, data, piece)) != KC_OK) {
            kc_api_drop_upload(call);
            kc_reply_error(call, status);
            call->received = 0;
            return call->response ? MHD_YES : MHD_NO;
        }
        return MHD_YES;
    } else {
        status = call->response ? KC_OK : handle(call);
    }
    if (status != KC_OK)
        kc_reply_error(call, status);
    return send_answer(call);
}

static void finish(void *server, struct MHD_Connection *connection, void **context,
                   enum MHD_RequestTerminationCode reason)
{
    kc_call *call = *context;
    (void)server, (void)reason;
    kc_connection_limit_end_request(place_of(connection));
    if (!call)
        return;
    kc_api_drop_upload(call);
    if (call->response)
        MHD_destroy_response(call->response);
    kc_bytes_free(&call->text);
    json_decref(call->body);
    free(call);
    *context = NULL;
}

kc_status kc_http_start(struct MHD_Daemon **daemon, kc_server *server, kc_listener *listener,
                        kc_error *error)
{
    bool is_secure = listener->key.data != NULL;
    struct MHD_OptionItem secure[] = {
        {MHD_OPTION_HTTPS_MEM_KEY, 0, listener->key.data},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, listener->certificate.data},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"},
        {MHD_OPTION_END, 0, NULL}};
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_INTERNAL_POLLING_THREAD |
                     MHD_USE_POLL | MHD_USE_ITC | (is_secure ? MHD_USE_TLS : 0);
    /* clang-format off */
    *daemon = MHD_start_daemon(flags, 0, NULL, NULL, serve, server,
        MHD_OPTION_LISTEN_SOCKET, listener->socket,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)server->options.max_connections + SPARE_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)SILENT_SECONDS,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BYTES,
        MHD_OPTION_THREAD_STACK_SIZE, (size_t)THREAD_STACK_BYTES,
        MHD_OPTION_NOTIFY_CONNECTION, note_connection, server,
        MHD_OPTION_NOTIFY_COMPLETED, finish, server,
        MHD_OPTION_ARRAY, is_secure ? secure : secure + KC_COUNT_OF(secure) - 1,
        MHD_OPTION_END);
    /* clang-format on */
    listener->socket = -1;
    if (*daemon)
        return KC_OK;
    return kc_fail(error, "cannot start the server%s",
                   is_secure ? "; check that --tls-cert and --tls-key are a PEM certificate and "
                               "its key, with no passphrase"
                             : "");
}
