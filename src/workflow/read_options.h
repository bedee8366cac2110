/* The flags of every command that takes a matrix, and of those that take annotations. */
#ifndef KC_WORKFLOW_READ_OPTIONS_H
#define KC_WORKFLOW_READ_OPTIONS_H

#include "analysis/conditions/features.h"
#include "core/options.h"
#include "io/annotations/join.h"
#include "io/matrix/read.h"

/* Fills a kc_read_options, but for its threads. */
extern const kc_option kc_read_option_table[];

/* Fills a kc_join_options. */
extern const kc_option kc_join_option_table[];

/* Fills a kc_feature_options. */
extern const kc_option kc_feature_option_table[];

#endif
