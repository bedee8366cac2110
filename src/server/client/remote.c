#include "config.h"

#include "server/client/remote.h"

#include "server/state.h"

#include <curl/curl.h>
#include <sys/stat.h>

enum { MOST_ANSWER_BYTES = 256 << 20, CONNECT_SECONDS = 15, STALLED_SECONDS = 60 };

#define FIELD(field) .offset = offsetof(kc_remote_options, field)

/* clang-format off */
const kc_option kc_remote_option_table[] = {
    {.name = "server", .kind = KC_OPTION_TEXT, FIELD(url), .placeholder = "URL", .required = true,
     .help = "the address that kincc serve printed"},
    {.name = "token-file", .kind = KC_OPTION_TEXT, FIELD(token_file), .placeholder = "FILE",
     .required = true, .help = "a copy of the file token in the server's state folder"},
    {.name = "ca-file", .kind = KC_OPTION_TEXT, FIELD(ca_file), .placeholder = "FILE",
     .help = "trust this certificate, for a server that signed its own"},
    {0},
};
/* clang-format on */

kc_status kc_remote_open(kc_remote *remote, const kc_remote_options *options, kc_error *error)
{
    char token[KC_MAX_TOKEN_BYTES + 1];
    *remote = (kc_remote){.options = *options};
    KC_CHECK(kc_state_read_token(options->token_file, token, error));
    snprintf(remote->authorization, sizeof remote->authorization, "Authorization: Bearer %s",
             token);
    if (strncmp(options->url, "http://", 7) != 0 && strncmp(options->url, "https://", 8) != 0)
        return kc_fail_usage(error, "--server: '%s' is not an address like http://127.0.0.1:8642",
                             options->url);
    return (remote->curl = curl_easy_init()) ? KC_OK : kc_fail(error, "cannot start libcurl");
}

void kc_remote_close(kc_remote *remote)
{
    curl_easy_cleanup(remote->curl);
}

typedef struct {
    CURL *curl;
    kc_exchange *exchange;
    kc_bytes text;
} reception;

static size_t take_body(char *data, size_t size, size_t count, void *context)
{
    reception *r = context;
    kc_exchange *exchange = r->exchange;
    kc_error error;
    long code = 0;
    curl_easy_getinfo(r->curl, CURLINFO_RESPONSE_CODE, &code);
    bool is_taken = exchange->receive && code == (exchange->from ? 206 : 200)
                        ? exchange->receive(exchange->context, data, size * count)
                        : r->text.length < MOST_ANSWER_BYTES &&
                              kc_bytes_append(&r->text, data, size * count, &error) == KC_OK;
    return is_taken ? size * count : 0;
}

static size_t take_header(char *data, size_t size, size_t count, void *context)
{
    kc_exchange *exchange = context;
    if (size * count > 8 && strncasecmp(data, "ETag: ", 6) == 0)
        snprintf(exchange->tag, sizeof exchange->tag, "%.*s", (int)(size * count - 8), data + 6);
    return size * count;
}

static struct curl_slist *prepare(const kc_remote *remote, reception *r, const char *body)
{
    CURL *curl = remote->curl;
    const kc_exchange *exchange = r->exchange;
    const char *server = remote->options.url;
    int length = (int)strcspn(server, "#");
    while (server[length - 1] == '/')
        length--;
    kc_path url = kc_path_of("%.*s/api/v1/%s", length, server, exchange->path);
    kc_path range = kc_path_of("Range: bytes=%lld-", (long long)exchange->from);
    struct curl_slist *headers = curl_slist_append(NULL, remote->authorization);
    struct stat facts;
    curl_easy_reset(curl);
    curl_easy_setopt(curl, CURLOPT_URL, url.text);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, exchange->method);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "kincc/" PACKAGE_VERSION);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, r);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, exchange);
    /* A proxy could not reach this machine's loopback, and would see the token. */
    if (strstr(server, "://127.") || strstr(server, "://localhost") || strstr(server, "://[::1]"))
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    if (remote->options.ca_file)
        curl_easy_setopt(curl, CURLOPT_CAINFO, remote->options.ca_file);
    if (exchange->receive) {
        curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
        curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)STALLED_SECONDS);
    }
    if (exchange->from) {
        kc_path condition = kc_path_of("If-Range: %s", exchange->if_range);
        headers = curl_slist_append(curl_slist_append(headers, range.text), condition.text);
    }
    if (body) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
        headers = curl_slist_append(headers, "Content-Type: application/json");
    }
    if (exchange->upload) {
        curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
        curl_easy_setopt(curl, CURLOPT_READDATA, exchange->upload);
        if (fstat(fileno(exchange->upload), &facts) == 0 && S_ISREG(facts.st_mode))
            curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE, (curl_off_t)facts.st_size);
    }
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    return headers;
}

static kc_status judge(const kc_remote *remote, kc_exchange *exchange, CURLcode outcome,
                       kc_error *error)
{
    const char *url = remote->options.url;
    const char *cause =
        json_string_value(json_object_get(json_object_get(exchange->answer, "error"), "cause"));
    long code = 0;
    curl_easy_getinfo(remote->curl, CURLINFO_RESPONSE_CODE, &code);
    exchange->is_interrupted = (code >= 502 && code <= 504) ||
                               (code < 300 && outcome != CURLE_OK && outcome != CURLE_WRITE_ERROR);
    if (code == 401)
        return kc_fail(error, "%s refuses the token in %s (401); ask its operator for the token",
                       url, remote->options.token_file);
    if (cause && code >= 400)
        return code == 400 ? kc_fail_usage(error, "%s", cause) : kc_fail(error, "%s", cause);
    if (outcome != CURLE_OK)
        return kc_fail(error, "%s: %s; %s", url, curl_easy_strerror(outcome),
                       outcome == CURLE_PEER_FAILED_VERIFICATION
                           ? "give its certificate with --ca-file"
                           : "check the address, and that kincc serve is running");
    if (code >= 300 || (exchange->receive ? code != (exchange->from ? 206 : 200)
                                          : code != 204 && !exchange->answer))
        return kc_fail(error,
                       "%s gave an answer (%ld) that kincc serve would not; check the address", url,
                       code);
    return KC_OK;
}

kc_status kc_remote_ask(kc_remote *remote, kc_exchange *exchange, kc_error *error)
{
    reception r = {.curl = remote->curl, .exchange = exchange};
    char *body = exchange->body ? json_dumps(exchange->body, JSON_COMPACT) : NULL;
    struct curl_slist *headers = prepare(remote, &r, body);
    CURLcode outcome = curl_easy_perform(remote->curl);
    exchange->answer = json_loadb((const char *)r.text.data, r.text.length, 0, NULL);
    kc_status status = judge(remote, exchange, outcome, error);
    if (status != KC_OK) {
        json_decref(exchange->answer);
        exchange->answer = NULL;
    }
    curl_slist_free_all(headers);
    kc_bytes_free(&r.text);
    free(body);
    return status;
}
