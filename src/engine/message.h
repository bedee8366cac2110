/* What passes between the master and its workers, whether they are threads or ranks. */
#ifndef KC_ENGINE_MESSAGE_H
#define KC_ENGINE_MESSAGE_H

#include "core/select/top_filter.h"
#include "devices/device.h"
#include "io/journal/record.h"

/* Edges are cut into records of about this many bytes, so that readers need little memory. */
enum { KC_RECORD_EDGE_BYTES = 1 << 20 };

typedef enum {
    /* From the master. */
    KC_MESSAGE_CHUNK,
    KC_MESSAGE_FINISH,
    KC_MESSAGE_ABANDON, /* a finish after a failure */
    /* To the master. */
    KC_MESSAGE_RESULT,       /* then journal records that cover the range */
    KC_MESSAGE_DEVICE_FAULT, /* then a kc_error */
    KC_MESSAGE_FAILURE,      /* then a kc_error; it ends the run */
    KC_MESSAGE_FAREWELL,     /* then a kc_farewell for each of the rank's devices; its last */
} kc_message_kind;

/* The start of every message. */
typedef struct {
    int32_t kind;
    int32_t worker; /* in a farewell, the rank */
    kc_pair_range range;
    uint64_t edge_bytes; /* as the device returned them */
    double seconds;      /* that the result took */
} kc_message;

typedef struct {
    bool has_totals; /* not if the device was left at work */
    bool has_failed; /* the master may have finished without hearing of it */
    kc_device_totals totals;
    size_t peak_memory; /* of its rank */
} kc_farewell;

/* Replaces `message`. */
kc_status kc_message_make(kc_bytes *message, kc_message head, const void *body, size_t length,
                          kc_error *error) KC_MUST_USE;

static inline const kc_message *kc_message_head(const kc_bytes *message)
{
    return (const kc_message *)message->data;
}

static inline const void *kc_message_body(const kc_bytes *message)
{
    return message->data + sizeof(kc_message);
}

typedef struct {
    const kc_gene_table *table;
    const kc_run_job *job;
    uint64_t author;
    kc_top_filter *top_filter; /* or NULL */
    double started_at;         /* when the chunk came */
} kc_result_maker;

/* Settles a device's edges, and replaces `message` with their records. `edges` is spoilt. */
kc_status kc_message_make_result(kc_bytes *message, const kc_result_maker *maker, int worker,
                                 kc_pair_range range, kc_edges *edges, kc_error *error) KC_MUST_USE;

#endif
