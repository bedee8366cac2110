/* Where the final edges go: into a network file, unless the caller has another use for them. */
#ifndef KC_ENGINE_SINK_H
#define KC_ENGINE_SINK_H

#include "io/network/writer.h"

/* The calls come from one thread at a time. After a device is dropped the edges start over, so
 * `open` may come again, and must then discard what was appended. The sink applies the selection.
 * Its owner releases it. */
typedef struct {
    kc_status (*open)(void *context, const kc_network_header *header,
                      kc_network_resources resources, kc_error *error);
    /* In order. A pair's edges come together. */
    kc_status (*append)(void *context, const kc_edges *edges, kc_error *error);
    kc_status (*commit)(void *context, kc_network_summary *summary, kc_error *error);
    void *context;
} kc_edge_sink;

/* Start with the path alone, and end with kc_network_writer_close. */
typedef struct {
    const char *path;
    kc_network_writer *writer;
} kc_file_sink;

/* `*given`, or if that is NULL, a sink that writes the file. */
kc_edge_sink kc_sink_choose(const kc_edge_sink *given, kc_file_sink *file);

#endif
