/* What every GPU kernel is given, besides the gene records and its slot's arena. Shared by C, CUDA
 * and OpenCL C. */
#ifndef KC_DEVICES_GPU_LAUNCH_H
#define KC_DEVICES_GPU_LAUNCH_H

#include "kernels/job.h"
#include "kernels/laplacian.h"
#include "kernels/shortlist.h"

#define KC_GROUP_THREADS 128

/* Edges are counted in a tree: each node totals this many nodes of the level below, or items. */
#define KC_TALLY_FAN 32
#define KC_TALLY_LEVELS 5

/* The screen's tile of pairs for one group of threads. */
#define KC_TILE_SOURCES(masked) ((masked) ? 32 : 128)
#define KC_TILE_TARGETS(masked) ((masked) ? 64 : 128)

/* The order of their numbers. `each` is given every name. */
// clang-format off
#define KC_GPU_KERNELS(each)                                                                       \
    each(mask) each(start_1) each(start_2) each(start_3) each(start_4) each(start_5)               \
    each(start_many) each(fit_1) each(fit_2) each(fit_3) each(fit_4) each(fit_5) each(fit_many)    \
    each(label) KC_MEASURES(each) each(tally) each(emit) each(solve)
#define KC_GPU_SCREENS(each) each(screen_complete) each(screen_masked) \
    each(shortlist_complete) each(shortlist_masked) each(raise_bars)
// clang-format on

/* Where things lie in an arena, in words. The counters are at 0. */
typedef struct {
    kc_long places, pairs, state, scratch, edges, labels, survivors;
    /* For each source: its bar and its count; KC_SHORTLIST_ROOM of each of the next three; and at
     * the end a kc_shortlist. Those point into the last. */
    kc_long bars, counts, targets, likely, bounds, shortlists, shortlisted;
    kc_long tallies[KC_TALLY_LEVELS]; /* a node is its edges and then its rows of labels */
} kc_arena;

enum { KC_COUNTERS = 2 * KC_MAX_CLUSTERS + 1 };

typedef struct {
    kc_arena at;
    kc_solve solve; /* all that the solve kernel needs; its graph takes the records' place */
    kc_job job;
    int count, canaries;
    int step;    /* the K to fit, or the level to tally */
    int counter; /* which one hands out the items */
    int near;    /* whether scratch is in the group's shared memory */
    /* For the screen: the block, as places among the records. */
    int first_source, sources, first_target, targets;
    int has_bars; /* else the job's holds for all */
    int refines;
    kc_shortlist_round round;
} kc_launch;

/* How many nodes lie below those of this level. */
KC_INLINE int kc_tally_inputs(int count, int level)
{
    for (; level > 0; level--)
        count = (count + KC_TALLY_FAN - 1) / KC_TALLY_FAN;
    return count;
}

#endif
