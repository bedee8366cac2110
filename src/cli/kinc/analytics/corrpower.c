/* corrpower: keeps the edges whose cluster is large enough for their r, by KINC's formula. */
#include "analysis/threshold/power.h"
#include "cli/kinc/step.h"
#include "core/log.h"
#include "io/kinc/origin.h"
#include "io/kinc/writer.h"

#include <inttypes.h>
#include <xxhash.h>

typedef struct {
    kc_kinc_paths paths;
    const char *ccm, *cmx;
    double alpha, power;
} power_settings;
#define SETTINGS power_settings

static const kc_option options[] = {
    KC_KINC_FILE("ccm-in", paths.ccm, "IN.ccm", "the edges' samples"),
    KC_KINC_FILE("cmx-in", paths.cmx, "IN.cmx", "their correlations"),
    KC_KINC_FILE("ccm-out", ccm, "OUT.ccm", "the samples of those that stay"),
    KC_KINC_FILE("cmx-out", cmx, "OUT.cmx", "their correlations"),
    KC_KINC_REAL("alpha", alpha, 1e-300, 1, "0.001", "the two-sided significance level"),
    KC_KINC_REAL("power", power, 0, 1, "0.8", "the least power of an edge that stays"),
    {0},
};

typedef struct {
    const power_settings *settings;
    kc_kinc_set set;
    _Atomic double *critical_z; /* for each size; 0 until it is needed */
    kc_kinc_writer both[2];
} filter;

static void judge(void *context, size_t index, uint8_t *stays)
{
    filter *self = context;
    const kc_edge *edge = &self->set.batch.edges[index];
    double critical_z = self->critical_z[edge->size];
    if (critical_z == 0)
        self->critical_z[edge->size] = critical_z =
            kc_power_critical_z(edge->size, self->settings->alpha);
    *stays = kc_power_of(edge->r, edge->size, critical_z, true) >= self->settings->power ||
             self->settings->power == 0;
}

static void codes_of(const void *set, size_t index, char *codes)
{
    memcpy(codes, kc_kinc_set_codes(set, index), (size_t)((const kc_kinc_set *)set)->samples);
}

static kc_status keep(void *context, const uint8_t *stays, kc_error *error)
{
    filter *self = context;
    kc_kinc_set *set = &self->set;
    size_t kept = 0;
    for (size_t i = 0; i < set->batch.count; i++)
        if (stays[i]) {
            memmove(kc_kinc_set_codes(set, kept), kc_kinc_set_codes(set, i), (size_t)set->samples);
            set->batch.edges[kept++] = set->batch.edges[i];
        }
    return kc_kinc_writer_add_edges(self->both, set->batch.edges, kept, codes_of, set, 1, error);
}

static kc_status run(void *untyped, const kc_kinc_call *call, kc_error *error)
{
    kc_status status;
    const power_settings *settings = untyped;
    filter self = {.settings = settings};
    const kc_kinc_set *set = &self.set;
    double levels[] = {settings->alpha, settings->power};
    kc_kinc_step step = {&self.set, 1, XXH3_64bits(levels, sizeof levels), &self, judge, keep};
    KC_TRY(kc_kinc_set_open(&self.set, settings->paths, error));
    KC_TRY(kc_kinc_set_add_inputs(set, call->origin, error));
    KC_TRY(KC_ALLOCATE(self.critical_z, set->samples + 1, error));
    kc_kinc_edge_files files = {settings->ccm,
                                settings->cmx,
                                set->genes,
                                &set->ccm.samples,
                                set->cmx.shape.max_clusters,
                                kc_kinc_meta_text(set->cmx.user, "correlation"),
                                call->origin};
    if (call->verb != KC_KINC_CHUNKRUN)
        KC_TRY(kc_kinc_writer_open_edges(self.both, &files, error));
    KC_TRY(kc_kinc_step_run(&step, call, error));
    KC_TRY(kc_kinc_writer_commit(self.both, 2, error));
    if (call->verb != KC_KINC_CHUNKRUN)
        kc_log_info("kept %" PRId64 " of %" PRId64 " edges", self.both[1].records,
                    set->cmx.records);
cleanup:
    kc_kinc_writer_close(&self.both[0]);
    kc_kinc_writer_close(&self.both[1]);
    kc_kinc_set_close(&self.set);
    free((void *)self.critical_z);
    return status;
}

const kc_kinc_analytic kc_kinc_corrpower = {
    .name = "corrpower",
    .title = KC_KINC_CORRPOWER,
    .summary = "keep the edges whose cluster is large enough for their r",
    .advice = "kincc corrpower has the textbook formula, and kincc fdr controls false edges",
    .options = options,
    .settings_size = sizeof(power_settings),
    .runs_in_chunks = true,
    .run = run,
};
