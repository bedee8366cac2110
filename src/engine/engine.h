/* The engine scores a set of pairs on the devices of every rank, and reduces their edges to a
 * stream, a histogram or each gene's best. A process has one. Only the first rank gives it tasks.
 */
#ifndef KC_ENGINE_ENGINE_H
#define KC_ENGINE_ENGINE_H

#include "core/model/pair_set.h"
#include "core/model/strata.h"
#include "core/scratch.h"
#include "core/select/nearest.h"
#include "engine/resources.h"
#include "engine/sink.h"
#include "io/journal/folder.h"

typedef struct kc_engine kc_engine;

/* Call it on every rank. The first runs `lead`, and the others work for it until that returns.
 * Ranks with different `options_key`s are refused. */
kc_status kc_engine_launch(const kc_run_resources *resources, uint64_t options_key,
                           kc_status (*lead)(kc_engine *engine, void *context, kc_error *error),
                           void *context, kc_error *error) KC_MUST_USE;

/* Opens and tests the devices on another thread, so that the matrix can be read meanwhile. Without
 * this they open for the first task. */
void kc_engine_start_devices(kc_engine *engine);

/* For the first rank's own work. */
int kc_engine_threads(const kc_engine *engine);

typedef struct {
    const kc_matrix *matrix;
    kc_params params;
    double least_r; /* edges under this are known to be of no use, so need not be found */

    kc_pair_set pairs;
    const kc_scratch *list; /* of kc_pair, for KC_PAIRS_LIST */
    int32_t part, parts;    /* of every pair, for kincc merge; both 0 for all */
    double trial_seconds;   /* if above 0, only evenly spread stretches, for about so long;
                             * a sink then gets only `append` */

    /* The reducer. With none, a network or a part is written to `output`. */
    const kc_edge_sink *sink; /* not for a ring or a sample, whose pairs are in no order */
    kc_strata *histogram;     /* is added to, but for its count of pairs */
    kc_nearest *nearest;      /* zeroed, and only by gene; the caller frees it */
    kc_selection selection;   /* which a list has been through */

    /* The journal lies beside the output, or else in the folder, or else in memory. */
    const char *output;
    const kc_journal_folder *journals;
    const char *title; /* for the log; NULL for a task that shows no progress */
} kc_task;

typedef struct {
    int64_t pairs, resumed_pairs; /* the second are among the first */
    int64_t found_edges;          /* before any selection, without the resumed pairs */
    kc_borderline_counts borderline;
    kc_network_summary file; /* a part has no digest */
    int64_t journal_edges, journal_bytes, redealt_chunks;
    double waiting_seconds;   /* for the devices to open */
    double preparing_seconds; /* making the gene table and loading it */
    double busy_seconds;      /* in which some chunk was out */
    double finishing_seconds; /* from the last result until the output was in place */
    double total_seconds;
    size_t peak_memory; /* of the largest process */
} kc_outcome;

/* Resumes from the journal if there is one. A signal stops it tidily, as a failure. A rank that
 * stops answering is left behind, and a device that fails is dropped. `outcome` may be NULL. */
kc_status kc_engine_run(kc_engine *engine, const kc_task *task, kc_outcome *outcome,
                        kc_error *error) KC_MUST_USE;

#endif
