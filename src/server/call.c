#include "server/call.h"

#include "core/log.h"
#include "io/text/escape.h"
#include "server/routes.h"

kc_status kc_reply(kc_call *call, unsigned code, struct MHD_Response *response, const char *type)
{
    if (!response)
        return kc_fail(&call->error, "out of memory");
    if (type)
        MHD_add_response_header(response, "Content-Type", type);
    call->code = code;
    call->response = response;
    return KC_OK;
}

/* Takes over the text. */
static struct MHD_Response *respond_with(char *text, size_t length)
{
    struct MHD_Response *response =
        text ? MHD_create_response_from_buffer(length, text, MHD_RESPMEM_MUST_FREE) : NULL;
    if (!response)
        free(text);
    return response;
}

kc_status kc_reply_json(kc_call *call, unsigned code, json_t *answer)
{
    char *text = json_dumps(answer, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(answer);
    return kc_reply(call, code, respond_with(text, text ? strlen(text) : 0), "application/json");
}

kc_status kc_reply_nothing(kc_call *call)
{
    return kc_reply(call, 204, MHD_create_response_from_buffer(0, "", MHD_RESPMEM_PERSISTENT),
                    NULL);
}

kc_status kc_reply_printed(kc_call *call, const char *type,
                           kc_status (*write)(kc_call *call, const void *context, FILE *stream),
                           const void *context)
{
    char *text = NULL;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        return kc_fail(&call->error, "out of memory");
    kc_status status = write(call, context, stream);
    if ((ferror(stream) | fclose(stream)) && status == KC_OK)
        status = kc_fail(&call->error, "out of memory");
    if (status == KC_OK)
        return kc_reply(call, 200, respond_with(text, length), type);
    free(text);
    return status;
}

static const char *name_of(unsigned code)
{
    static const struct {
        unsigned code;
        const char *name;
    } names[] = {
        {400, "bad_request"},        {401, "unauthorized"}, {403, "forbidden"}, {404, "not_found"},
        {405, "method_not_allowed"}, {409, "conflict"},     {413, "too_large"}, {416, "bad_range"},
        {422, "unreadable"},         {429, "queue_full"},   {503, "busy"},      {507, "disk_full"}};
    for (size_t i = 0; i < KC_COUNT_OF(names); i++)
        if (names[i].code == code)
            return names[i].name;
    return "internal";
}

static kc_status print_error_page(kc_call *call, const void *untyped, FILE *stream)
{
    const char *cause = untyped;
    fputs("<!doctype html><meta name=viewport content='width=device-width'><title>kincc</title>"
          "<h1>This cannot be shown</h1><p>",
          stream);
    kc_escape_print_markup(stream, cause, strlen(cause), false);
    fprintf(stream, "<p><a href='%s'>Go to the first page</a>\n", call->root);
    return KC_OK;
}

/* A browser sends no token when it goes to an address, so the explorer fetches a file for it. */
static kc_status reply_to_person(kc_call *call, unsigned code)
{
    const char *cause = call->lacks_token ? "Only the explorer and programs with the token can "
                                            "open this address."
                                          : call->error.message;
    KC_CHECK(kc_reply_printed(call, "text/html; charset=utf-8", print_error_page, cause));
    MHD_add_response_header(call->response, "Content-Security-Policy",
                            "default-src 'none'; frame-ancestors 'none'");
    call->code = code;
    if (call->lacks_token && call->route && call->route->traits & KC_ROUTE_TICKET) {
        kc_path page = kc_path_of("%s#job=%s&file=%s", call->root, call->id, call->item);
        MHD_add_response_header(call->response, "Location", page.text);
        call->code = 303;
    }
    return KC_OK;
}

static kc_status reply_to_program(kc_call *call, unsigned code)
{
    return kc_reply_json(call, code,
                         json_pack("{s{si ss so}}", "error", "status", (int)code, "code",
                                   name_of(code), "cause", kc_json_text(call->error.message)));
}

void kc_reply_error(kc_call *call, kc_status status)
{
    unsigned code = call->code ? call->code : status == KC_USAGE ? 400 : 500;
    const char *accepted = kc_call_header(call, "Accept");
    bool is_person =
        accepted && strstr(accepted, "text/html") && !kc_call_header(call, "Authorization");
    if (code == 500)
        kc_log_error("%s", call->error.message);
    if ((is_person ? reply_to_person : reply_to_program)(call, code) != KC_OK)
        return;
    if (code == 401)
        MHD_add_response_header(call->response, "WWW-Authenticate", "Bearer realm=\"kincc\"");
    if (code == 429 || code == 503)
        MHD_add_response_header(call->response, "Retry-After", "5");
    if (call->header)
        MHD_add_response_header(call->response, call->header, call->header_value);
}

const char *kc_call_header(const kc_call *call, const char *name)
{
    return MHD_lookup_connection_value(call->connection, MHD_HEADER_KIND, name);
}

const char *kc_call_argument(const kc_call *call, const char *name)
{
    return MHD_lookup_connection_value(call->connection, MHD_GET_ARGUMENT_KIND, name);
}

kc_status kc_call_real(kc_call *call, const char *name, double min, double max, double *value)
{
    const char *text = kc_call_argument(call, name);
    char *end;
    if (!text)
        return KC_OK;
    *value = strtod(text, &end);
    if (end == text || *end || !(*value >= min && *value <= max))
        return kc_fail_usage(&call->error, "%s: '%s' is not a number from %.16g to %.16g", name,
                             text, min, max);
    return KC_OK;
}

kc_status kc_call_integer(kc_call *call, const char *name, int64_t min, int64_t max, int64_t *value)
{
    double real = (double)*value;
    KC_CHECK(kc_call_real(call, name, (double)min, (double)max, &real));
    if (real != floor(real))
        return kc_fail_usage(&call->error, "%s: %g is not a whole number", name, real);
    *value = (int64_t)real;
    return KC_OK;
}

kc_status kc_call_body_text(kc_call *call, const char *key, bool is_required, const char **text)
{
    const json_t *value = json_object_get(call->body, key);
    if (json_is_string(value))
        *text = json_string_value(value);
    else if (is_required || (value && !json_is_null(value)))
        return kc_fail_usage(&call->error, "the body's \"%s\" must be a string", key);
    return KC_OK;
}

kc_status kc_call_page(kc_call *call, kc_paging *page)
{
    *page = (kc_paging){.limit = 100};
    KC_CHECK(kc_call_integer(call, "offset", 0, INT32_MAX, &page->offset));
    return kc_call_integer(call, "limit", 0, KC_MAX_PAGE, &page->limit);
}

kc_status kc_call_allow_keys(kc_call *call, const char *const *keys)
{
    for (void *at = json_object_iter(call->body); at; at = json_object_iter_next(call->body, at)) {
        const char *key = json_object_iter_key(at), *const *known = keys;
        while (*known && strcmp(*known, key) != 0)
            known++;
        if (!*known)
            return kc_fail_usage(&call->error, "the body has an unknown key, \"%s\"", key);
    }
    return KC_OK;
}

kc_status kc_reply_rows(kc_call *call, const char *columns, const char *table,
                        void (*adjust)(kc_server *server, json_t *row))
{
    char sql[1024];
    kc_paging page;
    int64_t total;
    json_t *rows;
    KC_CHECK(kc_call_page(call, &page));
    snprintf(sql, sizeof sql, "SELECT count(*) AS count FROM %s", table);
    KC_CHECK(kc_database_count(call->server->database, sql, NULL, &total, &call->error));
    snprintf(sql, sizeof sql, "SELECT %s FROM %s ORDER BY number DESC LIMIT ? OFFSET ?", columns,
             table);
    if (kc_database_run(call->server->database, &rows, &call->error, sql, "ii", page.limit,
                        page.offset) != KC_OK) {
        json_decref(rows);
        return KC_FAILED;
    }
    for (size_t i = 0; adjust && i < json_array_size(rows); i++)
        adjust(call->server, json_array_get(rows, i));
    return kc_reply_json(call, 200, kc_json_page(rows, total, page));
}
