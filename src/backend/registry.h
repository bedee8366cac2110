/* The back ends of this build. */
#ifndef KC_BACKEND_REGISTRY_H
#define KC_BACKEND_REGISTRY_H

#include "backend/engine.h"

/* Fails, with the remedy, if the back end was left out of the build. */
kc_status kc_registry_engine(kc_backend_kind backend, const kc_engine **calls,
                             kc_error *error) KC_MUST_USE;

#endif
