/* Pieces of the API's answers. */
#ifndef KC_SERVER_BROWSE_JSON_H
#define KC_SERVER_BROWSE_JSON_H

#include "core/json.h"
#include "server/browse/browser.h"

#endif
