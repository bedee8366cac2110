/* The inside of the engine, for the files of this folder. */
#ifndef KC_ENGINE_STATE_H
#define KC_ENGINE_STATE_H

#include "core/model/table_layout.h"
#include "engine/device_set.h"
#include "engine/engine.h"
#include "engine/message.h"

/* Plain data, gathered when the devices have opened. */
typedef struct {
    kc_host_name host;
    int node;        /* the lowest rank on its machine */
    int table_group; /* the lowest rank with which it can share a gene table */
    kc_memory_limit limit;
    kc_memory_use use;
    int32_t awaited; /* the task whose farewell it owes, or 0; till then it gets no other */
} kc_rank;

/* What a device did in the latest task. */
typedef struct {
    int64_t pairs, chunks; /* that were used */
    double busy_seconds;   /* summed over slots, from dealing to result */
    double useful_seconds; /* of those, scoring the pairs that were used */
    double rate;           /* in pairs a second */
    kc_farewell farewell;  /* zero if its rank did not answer */
    char *fault;           /* why it was dropped, in this task or an earlier one; or NULL */
} kc_device_outcome;

struct kc_engine {
    kc_run_resources resources;
    kc_backend_list backends;
    kc_comm *comm;
    int threads;

    pthread_t starter;
    enum { KC_DEVICES_CLOSED, KC_DEVICES_OPENING, KC_DEVICES_TRIED } stage;
    kc_status opened;
    kc_error refusal;

    kc_local_devices local;
    kc_device_set all;
    kc_rank *ranks;

    /* Only on the first rank. All but the first are of the latest task. */
    bool is_announced;
    kc_order order;
    kc_screen_kind screen;
    kc_device_outcome *outcomes; /* for each of `all` */
};

kc_status kc_engine_await_devices(kc_engine *engine, kc_error *error) KC_MUST_USE;

#endif
