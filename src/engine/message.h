/* What passes between the master and its workers, whether they are threads or ranks. */
#ifndef KC_ENGINE_MESSAGE_H
#define KC_ENGINE_MESSAGE_H

#include "engine/budget.h"

typedef enum {
    /* From the master. A task may come by way of other ranks, and so after its own finish. */
    KC_MESSAGE_TASK,  /* then a kc_order, and for each rank the one that passes it on, or -1 */
    KC_MESSAGE_CHUNK, /* then its pairs, if they are listed */
    KC_MESSAGE_FINISH,
    KC_MESSAGE_EXIT, /* which is answered in kind */
    /* To the master. */
    KC_MESSAGE_READY,        /* then a kc_device_plan for each of the rank's devices */
    KC_MESSAGE_RESULT,       /* then journal records that cover the range */
    KC_MESSAGE_DEVICE_FAULT, /* then a kc_error */
    KC_MESSAGE_FAILURE,      /* then a kc_error; it ends the task */
    KC_MESSAGE_FAREWELL,     /* then a kc_farewell for each of its devices; its last of the task */
} kc_message_kind;

/* The start of every message. */
typedef struct {
    int32_t kind, task;
    int32_t rank;         /* that sent it */
    int32_t device, slot; /* among all devices; if it is about a rank, the rank's first */
    int32_t segment;      /* the id of a task's table, or -1 if a copy follows */
    kc_pair_range range;
    int64_t edges;       /* before any selection */
    uint64_t edge_bytes; /* that the chunk needed room for */
    double seconds;      /* that the result took */
} kc_message;

/* All that a worker must know of a task, besides the gene table. */
typedef struct {
    int32_t number;
    bool is_histogram;
    kc_run_job job;
    kc_pair_set pairs;
    kc_budget budget;
    size_t table_bytes;
} kc_order;

typedef struct {
    bool has_totals; /* not if the device was left at work */
    bool has_failed; /* the master may have finished without hearing of it */
    kc_device_totals totals;
    size_t peak_memory; /* of its rank */
} kc_farewell;

/* Replaces `message`. */
static inline kc_status kc_message_make(kc_bytes *message, kc_message head, const void *body,
                                        size_t length, kc_error *error)
{
    message->length = 0;
    KC_CHECK(kc_bytes_append(message, &head, sizeof head, error));
    return kc_bytes_append(message, body, length, error);
}

static inline kc_message *kc_message_head(const kc_bytes *message)
{
    return (kc_message *)message->data;
}

static inline const void *kc_message_body(const kc_bytes *message)
{
    return message->data + sizeof(kc_message);
}

#endif
