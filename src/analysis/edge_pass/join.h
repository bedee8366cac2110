/* One network of a matrix's whole pairs and of its clusters. */
#ifndef KC_ANALYSIS_EDGE_PASS_JOIN_H
#define KC_ANALYSIS_EDGE_PASS_JOIN_H

#include "analysis/edge_pass/input.h"
#include "io/network/writer.h"

/* `clusters` has only edges with labels. The result has the columns of `whole`, in which a cluster
 * has its own value or NaN, and the history of both. */
kc_status kc_pass_join(kc_pass_input *whole, kc_pass_input *clusters, const char *output,
                       kc_network_summary *summary, kc_error *error) KC_MUST_USE;

#endif
