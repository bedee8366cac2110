/* What `kincc info` says of a network. */
#ifndef KC_IO_NETWORK_DESCRIBE_H
#define KC_IO_NETWORK_DESCRIBE_H

#include "io/network/reader.h"

#include <jansson.h>
#include <stdio.h>

/* Prints a summary, as lines of text or as one JSON object. It reads no edge. */
kc_status kc_network_describe(const char *path, bool json, FILE *stream,
                              kc_error *error) KC_MUST_USE;

/* As info and the run reports give them. */
json_t *kc_network_options_as_json(const kc_params *params, kc_selection selection);

#endif
