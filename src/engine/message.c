#include "engine/message.h"

#include "core/clock.h"

kc_status kc_message_make(kc_bytes *message, kc_message head, const void *body, size_t length,
                          kc_error *error)
{
    message->length = 0;
    KC_CHECK(kc_bytes_append(message, &head, sizeof head, error));
    return kc_bytes_append(message, body, length, error);
}

/* Moves a record's worth of whole pairs from the front of `rest` into a view. */
static kc_edges take_slice(kc_edges *rest)
{
    size_t count = 0, label_bytes = 0;
    for (; count < rest->count; count++) {
        const kc_edge *edge = &rest->items[count];
        if (count * sizeof *edge + label_bytes >= KC_RECORD_EDGE_BYTES &&
            (edge->target != edge[-1].target || edge->source != edge[-1].source))
            break;
        label_bytes += kc_edge_has_labels(edge) ? rest->label_bytes : 0;
    }
    kc_edges slice = {rest->items,
                      count,
                      count,
                      {rest->labels.data, label_bytes, label_bytes},
                      rest->label_bytes};
    if (count > 0)
        rest->items += count;
    if (label_bytes > 0)
        rest->labels.data += label_bytes;
    rest->count -= count;
    return slice;
}

kc_status kc_message_make_result(kc_bytes *message, const kc_result_maker *maker, int worker,
                                 kc_pair_range range, kc_edges *edges, kc_error *error)
{
    size_t edge_bytes = edges->count * sizeof(kc_edge) + edges->labels.length;
    kc_message head = {KC_MESSAGE_RESULT, worker, range, edge_bytes, 0};
    KC_CHECK(
        kc_bytes_reserve(message, sizeof head + sizeof(kc_journal_record) + edge_bytes, error));
    KC_CHECK(kc_message_make(message, head, NULL, 0, error));
    for (kc_edges rest = *edges; range.begin < range.end;) {
        kc_edges slice = take_slice(&rest);
        kc_journal_record record = {.author = maker->author, .range = range};
        if (rest.count > 0)
            record.range.end = kc_pair_number(rest.items->source, rest.items->target);
        kc_exact_settle(maker->table, &slice, &record.borderline);
        if (maker->top_filter)
            KC_CHECK(kc_top_filter_pass(maker->top_filter, record.range, &slice, error));
        KC_CHECK(kc_journal_record_encode(record, maker->job, &slice, message, error));
        range.begin = record.range.end;
    }
    ((kc_message *)message->data)->seconds = kc_clock_now() - maker->started_at;
    return KC_OK;
}
