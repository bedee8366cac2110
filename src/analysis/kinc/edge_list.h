/* The text that export-cmx writes and import-cmx reads: a line for each edge. */
#ifndef KC_ANALYSIS_KINC_EDGE_LIST_H
#define KC_ANALYSIS_KINC_EDGE_LIST_H

#include "io/kinc/set.h"
#include "io/text/stream.h"

typedef struct {
    kc_stream *stream;   /* readied as text */
    kc_kinc_shape shape; /* that the user gave */
    kc_edge edge;        /* the last that was read; starts zeroed */
    const char *codes;   /* its sample string, until the next call; NULL at the end */
} kc_kinc_edge_list;

/* Errors name the line, but not the file. */
kc_status kc_kinc_edge_list_next(kc_kinc_edge_list *list, kc_error *error) KC_MUST_USE;

/* Appends the set's current batch. */
kc_status kc_kinc_edge_list_print(const kc_kinc_set *set, kc_bytes *text,
                                  kc_error *error) KC_MUST_USE;

#endif
