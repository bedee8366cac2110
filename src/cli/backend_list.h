/* The value of --backend. */
#ifndef KC_CLI_BACKEND_LIST_H
#define KC_CLI_BACKEND_LIST_H

#include "engine/request.h"

/* Adds names that are separated by commas to the list. */
kc_status kc_backend_list_parse(const char *text, kc_run_resources *resources,
                                kc_error *error) KC_MUST_USE;

#endif
