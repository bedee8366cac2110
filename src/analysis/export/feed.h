/* The edges of a network that pass a filter, as the source of a pass. */
#ifndef KC_ANALYSIS_EXPORT_FEED_H
#define KC_ANALYSIS_EXPORT_FEED_H

#include "analysis/edge_pass/scan.h"
#include "analysis/export/filter.h"

typedef struct kc_feed kc_feed;

/* What a caller will ask of the edges besides. */
typedef struct {
    bool samples;
    const bool *extra_columns; /* a mark for each; or NULL */
} kc_feed_needs;

/* The reader and the filter's marks must outlive it. It reads of the matrix only what the filter
 * and the needs need. `threads` is at least 1. */
kc_status kc_feed_open(kc_feed **feed, kc_network_reader *reader, const kc_edge_filter *filter,
                       kc_feed_needs needs, int threads, kc_error *error) KC_MUST_USE;

/* A pass over its edges, for the caller to add its visits to. The batches hold the extra columns in
 * the file's order, if they were asked for. */
kc_edge_pass kc_feed_pass(const kc_feed *feed);

/* As kc_strings_write, for an edge of the feed. */
void kc_feed_samples(const kc_feed *feed, const kc_edge *edge, const uint8_t *labels, char *codes);

/* Accepts NULL. */
void kc_feed_close(kc_feed *feed);

#endif
