/* The scientific options of similarity, as KINC's command lines and metadata spell them. */
#ifndef KC_CLI_KINC_SCIENCE_H
#define KC_CLI_KINC_SCIENCE_H

#include "cli/kinc/analytic.h"
#include "core/model/params.h"

/* Entries of an option table, for the kc_params at `at` in SETTINGS. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `at` names a member */
/* clang-format off */
#define KC_KINC_SCIENCE_FLAGS(at) \
    KC_KINC_FLAG("clusmethod", CHOICE, at.clusmethod, .choices = kc_clusmethod_names, \
                 .initial = "none", .help = "gmm splits each pair's samples into clusters"), \
    KC_KINC_FLAG("corrmethod", CHOICE, at.corrmethod, .choices = kc_corrmethod_names, \
                 .initial = "pearson", .help = "the correlation"), \
    KC_KINC_REAL("minexpr", at.minexpr, -INFINITY, INFINITY, "-inf", "leave out lower samples"), \
    KC_KINC_REAL("maxexpr", at.maxexpr, -INFINITY, INFINITY, "inf", "leave out higher samples"), \
    KC_KINC_COUNT("minsamp", at.minsamp, 1, INFINITY, "30", "fewest samples in a cluster"), \
    KC_KINC_COUNT("minclus", at.minclus, 1, KC_MAX_CLUSTERS, "1", "fewest clusters to try"), \
    KC_KINC_COUNT("maxclus", at.maxclus, 1, KC_MAX_CLUSTERS, "5", "most clusters to try"), \
    KC_KINC_FLAG("crit", CHOICE, at.crit, .choices = kc_crit_names, .initial = "ICL", \
                 .help = "the criterion that picks their number"), \
    KC_KINC_FLAG("preout", BOOL, at.preout, .initial = "true", \
                 .help = "remove outliers before clustering"), \
    KC_KINC_FLAG("postout", BOOL, at.postout, .initial = "true", \
                 .help = "remove outliers within each cluster"), \
    KC_KINC_REAL("mincorr", at.mincorr, 0, 1, "0.5", "least |r| of an edge"), \
    KC_KINC_REAL("maxcorr", at.maxcorr, 0, 1, "1", "greatest |r| of an edge")
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

/* A new map of the options as text; NULL if memory ran out. */
json_t *kc_kinc_science_describe(const kc_params *params);

/* Reads such a map, or one of KINC's. Fails if it is not a sound set of options. */
kc_status kc_kinc_science_recall(const json_t *options, kc_params *params,
                                 kc_error *error) KC_MUST_USE;

#endif
