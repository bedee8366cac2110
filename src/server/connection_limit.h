/* The limit on connections. When it is reached, the one that has waited longest without an
 * admitted request makes way, so that idle and trickling clients cannot lock others out. */
#ifndef KC_SERVER_CONNECTION_LIMIT_H
#define KC_SERVER_CONNECTION_LIMIT_H

#include <stdbool.h>

typedef struct kc_counted_connection kc_counted_connection;

/* NULL if memory ran out. The others accept NULL. */
kc_counted_connection *kc_connection_limit_take(int socket, int limit);
void kc_connection_limit_leave(kc_counted_connection *place);

/* False for a connection that came when every place was at work. */
bool kc_connection_limit_begin_request(kc_counted_connection *place);
void kc_connection_limit_end_request(kc_counted_connection *place);

int kc_connection_limit_taken(void);

#endif
