/* Streams ordered edges into a network file, kincc-network(5), in bounded memory. */
#ifndef KC_IO_NETWORK_WRITER_H
#define KC_IO_NETWORK_WRITER_H

#include "core/model/edges.h"
#include "core/model/matrix.h"
#include "io/network/info.h"

/* All that a network holds besides its edges. */
typedef struct {
    const kc_matrix *matrix; /* must outlive the writer */
    kc_params params;
    kc_selection selection; /* the writer applies it, unless `is_selected` */
    bool is_selected;

    /* The rest stays zero for a network that was just computed; see kc_network_info. */
    int32_t origin;
    int32_t spec_version; /* 0: this build's */
    const kc_names *history, *extras;
} kc_network_header;

/* These never change a byte of the file. */
typedef struct {
    int threads;   /* for compression and the index; at least 1 */
    size_t memory; /* bytes that the writer may use; at least kc_network_writer_least_memory() */
} kc_network_resources;

typedef struct {
    int64_t edges, file_bytes;
    char digest[33]; /* of the content, in hexadecimal */
} kc_network_summary;

typedef struct kc_network_writer kc_network_writer;

/* Enough for one thread. Each further one takes 1.5 MB, and is not started if that is lacking. */
size_t kc_network_writer_least_memory(const kc_network_header *header);

/* Nothing appears at `path` before the commit. Use a writer from one thread at a time. */
kc_status kc_network_writer_open(kc_network_writer **writer, const char *path,
                                 const kc_network_header *header, kc_network_resources resources,
                                 kc_error *error) KC_MUST_USE;

/* Takes final edges that follow all earlier ones. How they are cut into batches does not show. */
kc_status kc_network_writer_append(kc_network_writer *writer, const kc_edges *edges,
                                   kc_error *error) KC_MUST_USE;

/* For a network with extra columns: `values` has a row for each edge, a value for each column. */
kc_status kc_network_writer_append_extras(kc_network_writer *writer, const kc_edges *edges,
                                          const double *values, kc_error *error) KC_MUST_USE;

/* Builds the index and puts the file in place. */
kc_status kc_network_writer_commit(kc_network_writer *writer, kc_network_summary *summary,
                                   kc_error *error) KC_MUST_USE;

/* Releases the writer; with no commit, also removes what it wrote. Accepts NULL. */
void kc_network_writer_close(kc_network_writer *writer);

#endif
