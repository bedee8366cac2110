#include "server/connection_limit.h"

#include "core/clock.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>

struct kc_counted_connection {
    int socket;
    bool is_admitted, is_at_work, is_dismissed;
    double waiting_since;
    kc_counted_connection *next;
};

/* Those without a place stay only to be told so. */
enum { MOST_REFUSED = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kc_counted_connection *places;

static int count(bool is_admitted)
{
    int found = 0;
    for (const kc_counted_connection *place = places; place; place = place->next)
        found += !place->is_dismissed && place->is_admitted == is_admitted;
    return found;
}

static bool dismiss_longest_waiting(bool is_admitted)
{
    kc_counted_connection *longest = NULL;
    for (kc_counted_connection *place = places; place; place = place->next)
        if (!place->is_dismissed && !place->is_at_work && place->is_admitted == is_admitted &&
            (!longest || place->waiting_since <= longest->waiting_since))
            longest = place;
    if (longest) {
        longest->is_dismissed = true;
        shutdown(longest->socket, SHUT_RDWR);
    }
    return longest != NULL;
}

kc_counted_connection *kc_connection_limit_take(int socket, int limit)
{
    kc_counted_connection *place = malloc(sizeof *place);
    if (!place)
        return NULL;
    pthread_mutex_lock(&lock);
    bool is_admitted = count(true) < limit || dismiss_longest_waiting(true);
    if (!is_admitted && count(false) >= MOST_REFUSED)
        dismiss_longest_waiting(false);
    *place = (kc_counted_connection){socket, is_admitted, .waiting_since = kc_clock_now(),
                                     .next = places};
    places = place;
    pthread_mutex_unlock(&lock);
    return place;
}

void kc_connection_limit_leave(kc_counted_connection *place)
{
    if (!place)
        return;
    pthread_mutex_lock(&lock);
    kc_counted_connection **link = &places;
    while (*link != place)
        link = &(*link)->next;
    *link = place->next;
    pthread_mutex_unlock(&lock);
    free(place);
}

bool kc_connection_limit_begin_request(kc_counted_connection *place)
{
    pthread_mutex_lock(&lock);
    bool may = place && (place->is_at_work = place->is_admitted && !place->is_dismissed);
    pthread_mutex_unlock(&lock);
    return may;
}

void kc_connection_limit_end_request(kc_counted_connection *place)
{
    pthread_mutex_lock(&lock);
    if (place) {
        place->is_at_work = false;
        place->waiting_since = kc_clock_now();
    }
    pthread_mutex_unlock(&lock);
}

int kc_connection_limit_taken(void)
{
    pthread_mutex_lock(&lock);
    int taken = count(true);
    pthread_mutex_unlock(&lock);
    return taken;
}
