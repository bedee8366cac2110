/* The test that every device takes at start-up: a few awkward genes, with answers that the numeric
 * spec fixes. */
#ifndef KC_DEVICES_KNOWN_ANSWER_H
#define KC_DEVICES_KNOWN_ANSWER_H

#include "devices/device.h"

/* Runs on the device, whose jobs it replaces. `*table` is the last of them: free it once the device
 * has another job or is closed. */
kc_status kc_known_answer_test(kc_device *device, kc_gene_table **table,
                               kc_error *error) KC_MUST_USE;

#endif
