/* The back ends of this build. */
#ifndef KC_DEVICES_REGISTRY_H
#define KC_DEVICES_REGISTRY_H

#include "devices/backend_ops.h"

/* Fails, with the remedy, if the back end was left out of the build. */
kc_status kc_registry_ops(kc_backend_kind backend, const kc_backend_ops **calls,
                          kc_error *error) KC_MUST_USE;

#endif
