#include "server/listener.h"

#include "core/log.h"
#include "server/guard.h"

#include <errno.h>
#include <netdb.h>
#include <unistd.h>

static kc_status read_whole(const char *path, kc_bytes *bytes, kc_error *error)
{
    enum { MOST = 1 << 20 };
    KC_CHECK(kc_bytes_reserve(bytes, MOST + 1, error));
    FILE *file = fopen(path, "re");
    if (!file)
        return kc_fail(error, "%s: cannot read: %s; check the path and its permissions", path,
                       strerror(errno));
    bytes->length = fread(bytes->data, 1, MOST, file);
    bytes->data[bytes->length] = '\0';
    fclose(file);
    return KC_OK;
}

static kc_status listen_at(kc_listener *listener, const struct addrinfo *place,
                           const kc_server_options *options, kc_error *error)
{
    char host[64] = "", port[8];
    struct sockaddr_storage bound;
    socklen_t length = sizeof bound;
    getnameinfo(place->ai_addr, place->ai_addrlen, host, sizeof host, NULL, 0, NI_NUMERICHOST);
    listener->is_loopback = kc_guard_is_loopback(host);
    if (!listener->is_loopback && !options->key) {
        if (!options->allow_plain_http)
            return kc_fail_usage(
                error,
                "--listen %s would send the token and the data over the network "
                "unencrypted; give --tls-cert and --tls-key, or --allow-plain-http",
                options->address);
        kc_log_warning("the token and the data cross the network unencrypted");
    }
    listener->socket = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener->socket < 0 ||
        setsockopt(listener->socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(listener->socket, place->ai_addr, place->ai_addrlen) != 0 ||
        listen(listener->socket, SOMAXCONN) != 0 ||
        getsockname(listener->socket, (struct sockaddr *)&bound, &length) != 0 ||
        getnameinfo((struct sockaddr *)&bound, length, NULL, 0, port, sizeof port, NI_NUMERICSERV))
        return kc_fail(error, "cannot listen on %s, port %d: %s; give another --port or --listen",
                       host, options->port, strerror(errno));
    bool is_six = place->ai_family == AF_INET6;
    snprintf(listener->url, sizeof listener->url, "http%s://%s%s%s:%s/", options->key ? "s" : "",
             is_six ? "[" : "", host, is_six ? "]" : "", port);
    return KC_OK;
}

kc_status kc_listener_open(kc_listener *listener, const kc_server_options *options, kc_error *error)
{
    struct addrinfo *places, hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    char port[12];
    *listener = (kc_listener){.socket = -1};
    if (!options->certificate != !options->key)
        return kc_fail_usage(error, "--tls-cert and --tls-key go together");
    if (options->key) {
        KC_CHECK(read_whole(options->certificate, &listener->certificate, error));
        KC_CHECK(read_whole(options->key, &listener->key, error));
    }
    snprintf(port, sizeof port, "%d", options->port);
    int refusal = getaddrinfo(options->address, port, &hints, &places);
    if (refusal)
        return kc_fail_usage(error, "--listen %s: %s; give an address such as 127.0.0.1, no port",
                             options->address, gai_strerror(refusal));
    kc_status status = listen_at(listener, places, options, error);
    freeaddrinfo(places);
    if (status == KC_OK || !options->is_port_a_wish)
        return status;
    kc_server_options any = *options;
    any.port = 0;
    any.is_port_a_wish = false;
    kc_log_warning("port %d is taken, so the links of earlier runs do not lead to this one",
                   options->port);
    kc_listener_close(listener);
    return kc_listener_open(listener, &any, error);
}

void kc_listener_close(kc_listener *listener)
{
    if (listener->socket >= 0)
        close(listener->socket);
    kc_bytes_free(&listener->certificate);
    kc_bytes_free(&listener->key);
}
