#include "daemon/seats.h"

#include "base/clock.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>

struct kc_client_seat {
    int socket;
    bool is_seated, is_at_work, is_dismissed;
    double waiting_since;
    kc_client_seat *next;
};

/* Those without a seat stay only to be told so. */
enum { MOST_STANDING = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kc_client_seat *seats;

static int count(bool is_seated)
{
    int found = 0;
    for (const kc_client_seat *seat = seats; seat; seat = seat->next)
        found += !seat->is_dismissed && seat->is_seated == is_seated;
    return found;
}

static bool dismiss_longest_waiting(bool is_seated)
{
    kc_client_seat *longest = NULL;
    for (kc_client_seat *seat = seats; seat; seat = seat->next)
        if (!seat->is_dismissed && !seat->is_at_work && seat->is_seated == is_seated &&
            (!longest || seat->waiting_since <= longest->waiting_since))
            longest = seat;
    if (longest) {
        longest->is_dismissed = true;
        shutdown(longest->socket, SHUT_RDWR);
    }
    return longest != NULL;
}

kc_client_seat *kc_seats_take(int socket, int limit)
{
    kc_client_seat *seat = malloc(sizeof *seat);
    if (!seat)
        return NULL;
    pthread_mutex_lock(&lock);
    bool is_seated = count(true) < limit || dismiss_longest_waiting(true);
    if (!is_seated && count(false) >= MOST_STANDING)
        dismiss_longest_waiting(false);
    *seat = (kc_client_seat){socket, is_seated, .waiting_since = kc_clock_now(), .next = seats};
    seats = seat;
    pthread_mutex_unlock(&lock);
    return seat;
}

void kc_seats_leave(kc_client_seat *seat)
{
    if (!seat)
        return;
    pthread_mutex_lock(&lock);
    kc_client_seat **place = &seats;
    while (*place != seat)
        place = &(*place)->next;
    *place = seat->next;
    pthread_mutex_unlock(&lock);
    free(seat);
}

bool kc_seats_begin_request(kc_client_seat *seat)
{
    pthread_mutex_lock(&lock);
    bool may = seat && (seat->is_at_work = seat->is_seated && !seat->is_dismissed);
    pthread_mutex_unlock(&lock);
    return may;
}

void kc_seats_end_request(kc_client_seat *seat)
{
    pthread_mutex_lock(&lock);
    if (seat) {
        seat->is_at_work = false;
        seat->waiting_since = kc_clock_now();
    }
    pthread_mutex_unlock(&lock);
}

int kc_seats_taken(void)
{
    pthread_mutex_lock(&lock);
    int taken = count(true);
    pthread_mutex_unlock(&lock);
    return taken;
}
