/* A bound for --top-n. The N strongest edges among some of the genes are no stronger than the N
 * strongest of all, so weaker ones need not be found, and the screen can rule them out. */
#ifndef KC_ENGINE_TOP_BOUND_H
#define KC_ENGINE_TOP_BOUND_H

#include "engine/setup.h"

/* Whether a pilot is worth its time. The same on every rank. */
bool kc_top_bound_is_useful(const kc_setup *setup);

/* On the master, after the budget is made and before the table is allocated, whose room it uses.
 * Raises `*mincorr`, by less than would lose a selected edge. */
kc_status kc_top_bound_raise(const kc_setup *setup, double *mincorr, kc_error *error) KC_MUST_USE;

#endif
