#include "server/guard.h"

#include "core/machine.h"

#include <arpa/inet.h>
#include <gnutls/crypto.h>
#include <gnutls/gnutls.h>
#include <time.h>

enum { TICKET_SECONDS = 60 };

bool kc_guard_is_loopback(const char *address)
{
    struct in_addr four;
    struct in6_addr six;
    return (inet_pton(AF_INET, address, &four) == 1 && ntohl(four.s_addr) >> 24 == 127) ||
           (inet_pton(AF_INET6, address, &six) == 1 && IN6_IS_ADDR_LOOPBACK(&six));
}

static bool is_listed(const char *list, const char *name)
{
    for (size_t length; list && *list; list += length + strspn(list + length, ", "))
        if ((length = strcspn(list, ", ")) == strlen(name) && strncasecmp(list, name, length) == 0)
            return true;
    return false;
}

/* A page from elsewhere can point its own name at this server. The port is left open, for tunnels.
 */
static bool is_our_host(const kc_server *server, const char *host)
{
    char name[256];
    bool is_bracketed = *host == '[';
    size_t length = strcspn(host += is_bracketed, is_bracketed ? "]" : ":");
    if (length == 0 || length >= sizeof name || (is_bracketed && !host[length]))
        return false;
    const char *port = host + length + is_bracketed;
    if (*port && (*port != ':' || port[1 + strspn(port + 1, "0123456789")]))
        return false;
    memcpy(name, host, length);
    name[length] = '\0';
    if (strcasecmp(name, "localhost") == 0 || kc_guard_is_loopback(name) ||
        strcasecmp(name, server->options.address) == 0 || is_listed(server->options.hosts, name))
        return true;
    struct in6_addr address;
    kc_host_name machine = kc_machine_name();
    return !server->is_loopback &&
           (inet_pton(is_bracketed ? AF_INET6 : AF_INET, name, &address) == 1 ||
            strcasecmp(name, machine.text) == 0);
}

static bool is_cross_site(const kc_call *call, const char *host)
{
    const char *origin = kc_call_header(call, "Origin");
    const char *site = kc_call_header(call, "Sec-Fetch-Site");
    const char *authority = origin ? strstr(origin, "://") : NULL;
    return (origin && (!authority || strcasecmp(authority + 3, host) != 0)) ||
           (site && strcmp(site, "same-origin") != 0 && strcmp(site, "none") != 0);
}

/* In a time that says nothing of where they differ. */
static bool is_secret(const char *offered, const char *secret)
{
    size_t length = strlen(secret);
    return length > 0 && strlen(offered) == length && gnutls_memcmp(offered, secret, length) == 0;
}

static kc_ticket sign(const kc_server *server, const char *path, long long expiry)
{
    kc_ticket ticket = {""};
    unsigned char signature[32];
    kc_path claim = kc_path_of("%lld %s", expiry, path);
    if (gnutls_hmac_fast(GNUTLS_MAC_SHA256, server->token, strlen(server->token), claim.text,
                         strlen(claim.text), signature) != 0)
        return ticket;
    char *end = ticket.text + snprintf(ticket.text, sizeof ticket.text, "%lld-", expiry);
    for (size_t i = 0; i < sizeof signature; i++)
        end += snprintf(end, 3, "%02x", signature[i]);
    return ticket;
}

kc_ticket kc_guard_issue_ticket(const kc_server *server, const char *path)
{
    return sign(server, path, time(NULL) + TICKET_SECONDS);
}

static bool has_ticket(const kc_call *call, const char *path)
{
    const char *offered = kc_call_argument(call, "ticket");
    if (!offered || !call->route || !(call->route->traits & KC_ROUTE_TICKET))
        return false;
    long long expiry = strtoll(offered, NULL, 10);
    kc_ticket ticket = sign(call->server, path, expiry);
    return expiry >= time(NULL) && is_secret(offered, ticket.text);
}

kc_status kc_guard_admit(kc_call *call, const char *path)
{
    static const char scheme[] = "Bearer ";
    const char *host = kc_call_header(call, "Host");
    if (!host || !is_our_host(call->server, host))
        return kc_refuse(call, 403,
                         "the Host header is not a name of this server; its operator "
                         "can add names with --hosts");
    if (call->route && call->route->traits & KC_ROUTE_PUBLIC)
        return KC_OK;
    call->lacks_token = true;
    if (is_cross_site(call, host))
        return kc_refuse(call, 403, "requests from the pages of other sites are refused");
    const char *offered = kc_call_header(call, "Authorization");
    if ((offered && strncasecmp(offered, scheme, strlen(scheme)) == 0 &&
         is_secret(offered + strlen(scheme), call->server->token)) ||
        has_ticket(call, path)) {
        call->lacks_token = false;
        return KC_OK;
    }
    call->header = NULL;
    return kc_refuse(call, 401, "the token is %s; send the server's as Authorization: Bearer TOKEN",
                     offered ? "wrong" : "missing");
}
