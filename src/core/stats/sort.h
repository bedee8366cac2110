/* Sorts numbers in linear time. */
#ifndef KC_CORE_STATS_SORT_H
#define KC_CORE_STATS_SORT_H

#include "core/error.h"

#include <stddef.h>

/* Into rising order. None may be NaN. It takes as much memory again while it works. */
kc_status kc_sort_doubles(double *values, size_t count, kc_error *error) KC_MUST_USE;

#endif
