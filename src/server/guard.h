/* Who may ask. */
#ifndef KC_SERVER_GUARD_H
#define KC_SERVER_GUARD_H

#include "server/routes.h"

/* Refuses a foreign Host; and unless the route is public, another site's request and one without
 * the token. The route may be NULL. */
kc_status kc_guard_admit(kc_call *call, const char *path) KC_MUST_USE;

typedef struct {
    char text[96];
} kc_ticket;

/* Stands in for the token at this one path, for a minute. Empty if it cannot be signed. */
kc_ticket kc_guard_issue_ticket(const kc_server *server, const char *path);

/* Whether this is a loopback address, written in numbers. */
bool kc_guard_is_loopback(const char *address);

#endif
