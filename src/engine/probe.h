/* Samples a job on the devices that would run it, for a dry run. */
#ifndef KC_ENGINE_PROBE_H
#define KC_ENGINE_PROBE_H

#include "engine/setup.h"

/* Plain data, so it can be sent between ranks. */
typedef struct {
    double rate; /* pairs a second, with all of the machine's devices at work */
    int64_t tile_pairs;
    int64_t pairs, edges, record_bytes; /* in the tiles that it scored */
} kc_probe;

/* Scores evenly spread tiles of pairs for about a second. Fills a probe for each local device. */
kc_status kc_probe_devices(const kc_setup *setup, kc_probe *probes, kc_error *error) KC_MUST_USE;

/* Edges for each pair. Edges crowd in some rows, so it draws single pairs on the first device,
 * unless its probe has seen much more. `*pairs` says how many the answer rests on. */
kc_status kc_probe_density(const kc_setup *setup, const kc_probe *probe, double *density,
                           int64_t *pairs, kc_error *error) KC_MUST_USE;

/* Final edges in order, from whole stretches of pairs, so that they compress like the real ones. */
kc_status kc_probe_edges(const kc_setup *setup, const kc_probe *probe, kc_edges *sample,
                         kc_error *error) KC_MUST_USE;

#endif
