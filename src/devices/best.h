/* One slot's way from some genes to their best partners. */
#ifndef KC_DEVICES_BEST_H
#define KC_DEVICES_BEST_H

#include "devices/pipeline.h"

/* As kc_device_find_best, without the audit's sample. */
kc_status kc_best_find(kc_pipeline *pipeline, kc_best_request request, kc_partner *best,
                       kc_error *error) KC_MUST_USE;

#endif
