/* Faults injected through KINCC_FAULT, to show that the audit and the scheduler catch them. */
#ifndef KC_DEVICES_FAULT_H
#define KC_DEVICES_FAULT_H

#include "devices/device.h"

typedef enum {
    KC_FAULT_BITS,  /* the last bit of every r is wrong */
    KC_FAULT_EDGES, /* the same, sparing the known answers, so that only the sample can tell */
    KC_FAULT_ERROR,
    KC_FAULT_START, /* wrong bits from the start-up test on */
    KC_FAULT_STALL, /* the chunk never ends */
    KC_FAULT_NONE,
} kc_fault_kind;

typedef struct {
    kc_fault_kind kind;
    int64_t from_chunk;
} kc_fault;

kc_status kc_fault_read(kc_backend_kind backend, kc_fault *fault, kc_error *error) KC_MUST_USE;

/* Flips the last bit of r in the edges from number `first` on. */
void kc_fault_spoil(kc_edges *edges, size_t first);

#endif
