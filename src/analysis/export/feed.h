/* The edges of a network that pass a filter, as numbered batches in the file's order. */
#ifndef KC_ANALYSIS_EXPORT_FEED_H
#define KC_ANALYSIS_EXPORT_FEED_H

#include "analysis/export/extra_values.h"
#include "analysis/export/filter.h"
#include "io/network/reader.h"

typedef struct kc_feed kc_feed;

/* What a caller will ask of the edges besides. */
typedef struct {
    bool samples, extra_columns;
} kc_feed_wishes;

/* The reader and the filter's marks must outlive it. It reads of the matrix only what the filter
 * and the wishes need. `threads` is at least 1. */
kc_status kc_feed_open(kc_feed **feed, kc_network_reader *reader, const kc_edge_filter *filter,
                       kc_feed_wishes wishes, int threads, kc_error *error) KC_MUST_USE;

int64_t kc_feed_batch_count(const kc_feed *feed);

/* From a kc_network_task, with its reader and thread. Replaces `edges`. No pair is split. */
kc_status kc_feed_read(const kc_feed *feed, kc_network_reader *reader, int64_t batch, int thread,
                       kc_edges *edges, kc_error *error) KC_MUST_USE;

/* The extra columns of the batch that this thread read last, if they were wished for. */
const kc_extra_values *kc_feed_extra_values(const kc_feed *feed, int thread);

/* As kc_strings_write, for an edge of the feed. */
void kc_feed_samples(const kc_feed *feed, const kc_edge *edge, const uint8_t *labels, char *codes);

/* Accepts NULL. */
void kc_feed_close(kc_feed *feed);

#endif
