/* The driver of similarity finds each group's links. Only those pairs are then compared. */
#include "analysis/contrast/contrast.h"

#include "analysis/contrast/split.h"
#include "analysis/contrast/tables.h"
#include "core/log.h"
#include "core/parallel.h"
#include "core/stats/elementary.h"
#include "core/wait.h"
#include "engine/device_set.h"
#include "engine/similarity.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

const char *const kc_link_change_names[KC_LINK_CHANGES] = {"gained", "lost", "reversed"};

/* From the first rank. */
typedef struct {
    double mincorr;
    char folder[PATH_MAX]; /* for the driver's journals; empty until it is made */
} job;

typedef struct {
    const kc_contrast_options *options;
    const kc_contrast_data *data;
    kc_contrast_outcome *outcome;
    kc_comm *comm;
    int threads;
    kc_isa host_isa;
    job shared;
    kc_local_devices devices;
    kc_links links[2];
    kc_contrast_comparison comparison;
    kc_status planned; /* with its error, from the thread that plans */
    kc_error plan_error;
} contrast;

/* Two correlations that are both weaker than this cannot differ with a z of 4.4, a p of 1e-5. */
static double choose_mincorr(const kc_matrix groups[2])
{
    double error = sqrt(1.0 / (groups[0].samples.count - 3) + 1.0 / (groups[1].samples.count - 3));
    double growth = kc_stats_expm1(4.4 * error);
    double twentieths = floor(20 * growth / (growth + 2));
    return KC_MAX(6, KC_MIN(twentieths, 14)) / 20;
}

static kc_status make_folder(const kc_output *output, char *folder, kc_error *error)
{
    const char *temporary = getenv("TMPDIR");
    char name[PATH_MAX];
    if (output->target)
        snprintf(name, sizeof name, "%.*s.contrast-XXXXXX",
                 (int)(basename(output->target) - output->target), output->target);
    else
        snprintf(name, sizeof name, "%s/kincc-contrast-XXXXXX",
                 temporary && *temporary ? temporary : "/tmp");
    if (!mkdtemp(name))
        return kc_fail(error,
                       "%s: cannot make a folder to work in: %s; name an --output in another place",
                       name, strerror(errno));
    memcpy(folder, name, sizeof name);
    return KC_OK;
}

static void remove_folder(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
    rmdir(folder);
}

static kc_status plan(contrast *self, kc_error *error)
{
    const kc_contrast_data *data = self->data;
    const kc_params *params = &self->options->params;
    kc_contrast_outcome *outcome = self->outcome;
    if (data->read)
        KC_CHECK(data->read(data->context, error));
    KC_CHECK(kc_contrast_split(outcome->groups, data->matrix, &data->groups, params, self->threads,
                               error));
    outcome->pairs = kc_pair_count(outcome->groups[0].genes.count);
    outcome->mincorr = self->shared.mincorr =
        params->mincorr < 0 ? choose_mincorr(outcome->groups) : params->mincorr;
    kc_log_info("a link has |r| >= %g", outcome->mincorr);
    return make_folder(data->pairs, self->shared.folder, error);
}

static void *plan_on_a_thread(void *context)
{
    contrast *self = context;
    self->planned = plan(self, &self->plan_error);
    return NULL;
}

/* Collective, and so is its status. A GPU takes about as long to start as a matrix to read. */
static kc_status start(contrast *self, kc_error *error)
{
    const kc_run_resources *resources = &self->options->resources;
    pthread_t planner;
    bool is_planning = false;
    KC_CHECK(kc_device_set_limit_drivers(resources, self->comm, error));
    if (self->comm->rank == 0) {
        is_planning =
            kc_wait_start_thread(&planner, plan_on_a_thread, self, &self->plan_error) == KC_OK;
        if (!is_planning)
            self->planned = KC_FAILED;
    }
    kc_status opened = kc_device_set_open(&self->devices, resources, self->comm, error);
    if (is_planning)
        pthread_join(planner, NULL);
    KC_CHECK(opened);
    *error = self->plan_error;
    KC_CHECK(kc_comm_agree(self->comm, self->planned, error));
    return kc_comm_broadcast(self->comm, &self->shared, sizeof self->shared, error);
}

/* Collective, and so is its status. */
static kc_status find_links(contrast *self, int group, kc_error *error)
{
    const kc_contrast_options *options = self->options;
    kc_comm *comm = self->comm;
    char journal[PATH_MAX + 16];
    snprintf(journal, sizeof journal, "%s/group-%c", self->shared.folder, "AB"[group]);
    kc_edge_sink sink = kc_links_sink(&self->links[group]);
    kc_run_request request = {.matrix = &self->outcome->groups[group],
                              .output = journal,
                              .sink = &sink,
                              .title = group ? "group B" : "group A",
                              .params = options->params,
                              .resources = options->resources,
                              .progress = options->progress,
                              .stop_signal = options->stop_signal,
                              .comm = comm,
                              .devices = &self->devices};
    request.params.mincorr = self->shared.mincorr;
    kc_outcome outcome;
    kc_status status = kc_similarity_run(&request, &outcome, error);
    char *advice = status != KC_OK ? strstr(error->message, "; the work so far") : NULL;
    if (advice) /* the journal is about to go */
        *advice = '\0';
    if (!comm->has_lost_ranks)
        return kc_comm_agree(comm, status, error);
    /* Nothing collective may follow, and the other ranks wait until the launch is ended. */
    self->comm = kc_comm_solo();
    if (status == KC_OK && group == 0)
        kc_log_warning("the first rank scores group B alone");
    return status;
}

static bool has_backend(const kc_local_devices *devices, kc_backend_kind backend)
{
    for (int i = 0; i < devices->count; i++)
        if (devices->members[i].info.backend == backend)
            return true;
    return false;
}

/* Task 0 makes the tables. A GPU is also slow to close, so task 1 does that meanwhile. */
static kc_status finish(void *context, int64_t task, int thread, kc_error *error)
{
    contrast *self = context;
    (void)thread;
    if (task == 1) {
        kc_device_set_close(&self->devices);
        return KC_OK;
    }
    remove_folder(self->shared.folder); /* now, as a closed pipe ends the process at once */
    KC_CHECK(kc_contrast_comparison_make(&self->comparison, self->links, self->options,
                                         self->host_isa, self->threads, self->outcome, error));
    return kc_contrast_write(&self->comparison, self->data, self->options, self->threads,
                             self->outcome, error);
}

kc_status kc_contrast(const kc_contrast_options *options, const kc_contrast_data *data,
                      kc_contrast_outcome *outcome, kc_error *error)
{
    kc_status status;
    int threads = options->resources.threads;
    contrast self = {options,
                     data,
                     outcome,
                     .comm = options->comm ? options->comm : kc_comm_solo(),
                     .threads = threads > 0 ? threads : kc_parallel_cores(),
                     .planned = KC_OK};
    /* The spools lie beside the folder. */
    kc_output place = {.path = self.shared.folder, .temporary = self.shared.folder};
    self.links[0].edges.output = self.links[1].edges.output = self.comparison.spool.output = &place;
    *outcome = (kc_contrast_outcome){0};
    KC_TRY(start(&self, error));
    bool had_processor =
        has_backend(&self.devices, KC_BACKEND_CPU) || has_backend(&self.devices, KC_BACKEND_SERIAL);
    for (int group = 0; group < 2; group++)
        KC_TRY(find_links(&self, group, error));
    /* The host scores some pairs too: without vectors, if those were dropped or passed over. */
    self.host_isa = had_processor && !has_backend(&self.devices, KC_BACKEND_CPU)
                        ? KC_ISA_SCALAR
                        : (kc_isa)options->resources.isa;
    if (self.comm->rank == 0)
        KC_TRY(kc_parallel_for(2, 2, finish, &self, error));
cleanup:
    kc_device_set_close(&self.devices);
    kc_contrast_comparison_free(&self.comparison);
    kc_links_free(&self.links[0]);
    kc_links_free(&self.links[1]);
    if (self.comm->rank == 0 && self.shared.folder[0])
        remove_folder(self.shared.folder);
    return status;
}

void kc_contrast_outcome_free(kc_contrast_outcome *outcome)
{
    kc_matrix_free(&outcome->groups[0]);
    kc_matrix_free(&outcome->groups[1]);
    free(outcome->ranking);
    *outcome = (kc_contrast_outcome){0};
}
