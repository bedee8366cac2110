/* What `kincc info` says of a network. */
#ifndef KC_IO_NETWORK_DESCRIBE_H
#define KC_IO_NETWORK_DESCRIBE_H

#include "io/network/reader.h"

#include <stdio.h>

/* Prints a summary, as lines of text or as one JSON object. It reads no edge. */
kc_status kc_network_describe(const char *path, bool json, FILE *stream,
                              kc_error *error) KC_MUST_USE;

#endif
