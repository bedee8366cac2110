/* The limit on connections. When it is reached, the one that has waited longest without an
 * admitted request makes way, so that idle and trickling clients cannot lock others out. */
#ifndef KC_DAEMON_SEATS_H
#define KC_DAEMON_SEATS_H

#include <stdbool.h>

typedef struct kc_client_seat kc_client_seat;

/* NULL if memory ran out. The others accept NULL. */
kc_client_seat *kc_seats_take(int socket, int limit);
void kc_seats_leave(kc_client_seat *seat);

/* False for a connection that came when every seat was at work. */
bool kc_seats_begin_request(kc_client_seat *seat);
void kc_seats_end_request(kc_client_seat *seat);

int kc_seats_taken(void);

#endif
