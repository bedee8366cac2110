/* Takes numbered pieces of text from many threads, and writes them in order. */
#ifndef KC_ANALYSIS_EXPORT_SINK_H
#define KC_ANALYSIS_EXPORT_SINK_H

#include "core/memory.h"
#include "core/output.h"

#include <pthread.h>
#include <stdint.h>

typedef struct {
    kc_output *output;
    bool gzip; /* each piece is then a member of its own */
    pthread_mutex_t lock;
    pthread_cond_t turn_passed;
    int64_t turn;
    bool is_broken;     /* nothing is written after a gap */
    size_t dirty_bytes; /* since writeback was last started */
} kc_sink;

/* One thread's piece. A zeroed one is empty. */
typedef struct {
    kc_bytes text, packed;
    struct libdeflate_compressor *compressor;
} kc_sink_piece;

/* It compresses if the output's name ends in .gz. It needs no release. */
kc_sink kc_sink_make(kc_output *output);

/* Waits for all earlier pieces, writes this one and empties it. Every number from 0 up must come,
 * also one whose making failed: pass that `status`, and it is returned. */
kc_status kc_sink_write(kc_sink *sink, int64_t number, kc_sink_piece *piece, kc_status status,
                        kc_error *error) KC_MUST_USE;

/* Fails if any write did. */
kc_status kc_sink_flush(kc_sink *sink, kc_error *error) KC_MUST_USE;

void kc_sink_piece_free(kc_sink_piece *piece);

#endif
