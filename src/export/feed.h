/* The edges of a network that pass a filter, as numbered batches in the file's order. */
#ifndef KC_EXPORT_FEED_H
#define KC_EXPORT_FEED_H

#include "export/filter.h"
#include "io/network/reader.h"

typedef struct kc_feed kc_feed;

/* The reader and the filter's marks must outlive it. It reads of the matrix only what the filter
 * needs, and with `wants_samples` what kc_feed_samples does. `threads` is at least 1. */
kc_status kc_feed_open(kc_feed **feed, kc_network_reader *reader, const kc_edge_filter *filter,
                       bool wants_samples, int threads, kc_error *error) KC_MUST_USE;

int64_t kc_feed_batch_count(const kc_feed *feed);

/* From a kc_network_task, with its reader and thread. Replaces `edges`. No pair is split. */
kc_status kc_feed_read(const kc_feed *feed, kc_network_reader *reader, int64_t batch, int thread,
                       kc_edges *edges, kc_error *error) KC_MUST_USE;

/* As kc_strings_write, for an edge of the feed. */
void kc_feed_samples(const kc_feed *feed, const kc_edge *edge, const uint8_t *labels, char *codes);

/* Accepts NULL. */
void kc_feed_close(kc_feed *feed);

#endif
