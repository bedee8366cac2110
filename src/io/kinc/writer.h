/* Writes one of KINC's files, with big-endian floats. Equal content gives equal bytes. */
#ifndef KC_IO_KINC_WRITER_H
#define KC_IO_KINC_WRITER_H

#include "core/output.h"
#include "io/kinc/file.h"
#include "kernels/spec.h"

/* A zeroed one may be closed. */
typedef struct {
    kc_output output;
    kc_kinc_shape shape;
    json_t *system, *user;
    int64_t pairs, records, bytes; /* the last, once it is finished */
    kc_pair last;
    int32_t cluster; /* of the last record */
    kc_bytes pending;
    struct XXH3_state_s *hash;
} kc_kinc_writer;

/* `origin` comes from kc_kinc_origin_make. It takes over `user`, also on failure. */
kc_status kc_kinc_writer_open(kc_kinc_writer *writer, const char *path, kc_kinc_shape shape,
                              json_t *origin, json_t *user, kc_error *error) KC_MUST_USE;

/* Adds a record for each edge, numbering each pair's from 0. Before the next call, fill their
 * payloads: the first is at `*payloads`, and they are kc_kinc_record_bytes apart. */
kc_status kc_kinc_writer_add(kc_kinc_writer *writer, const kc_edge *edges, size_t count,
                             uint8_t **payloads, kc_error *error) KC_MUST_USE;

/* Finishes every writer that is open before any replaces its file, so that they stay a set. */
kc_status kc_kinc_writer_commit(kc_kinc_writer *writers, int count, kc_error *error) KC_MUST_USE;

void kc_kinc_writer_close(kc_kinc_writer *writer);

/* Opens an .emx and writes the matrix into it. */
kc_status kc_kinc_writer_open_matrix(kc_kinc_writer *writer, const char *path,
                                     const kc_matrix *matrix, json_t *origin,
                                     kc_error *error) KC_MUST_USE;

/* A .ccm and its .cmx, as two writers in a row. */
typedef struct {
    const char *ccm, *cmx;
    const kc_names *genes, *samples;
    int32_t max_clusters;
    const char *correlation;
    json_t *origin;
} kc_kinc_edge_files;

kc_status kc_kinc_writer_open_edges(kc_kinc_writer both[2], const kc_kinc_edge_files *files,
                                    kc_error *error) KC_MUST_USE;

/* Writes the sample string of edge number `index`, with KC_STRINGS_SLACK. Called on any thread. */
typedef void (*kc_kinc_codes_of)(const void *context, size_t index, char *codes);

kc_status kc_kinc_writer_add_edges(kc_kinc_writer both[2], const kc_edge *edges, size_t count,
                                   kc_kinc_codes_of codes_of, const void *context, int threads,
                                   kc_error *error) KC_MUST_USE;

#endif
