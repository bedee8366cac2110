#include "workflow/trial.h"

#include "core/clock.h"
#include "core/folder.h"
#include "core/log.h"
#include "core/stop.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* These keep the trial to a few seconds. The work of mixtures is pairs times samples. */
enum { MOST_GENES = 1500, FEWEST_GENES = 150, MOST_VALUES = 1 << 21, MOST_MIXTURE_WORK = 1 << 23 };
static const double stored_value_bytes = 3.3;

/* How many times larger the whole run is. */
typedef struct {
    double genes, pairs, edges;
    double whole_edges; /* in the trial: those that grow with the genes, as a selection's do */
} growth;

static int32_t choose_genes(const kc_step_call *calls)
{
    int32_t samples = calls->workflow->dataset.matrix.samples.count,
            genes = KC_MIN(MOST_GENES, MOST_VALUES / samples);
    for (int i = 0; i < KC_NETWORK_STEP_COUNT; i++)
        if (calls[i].step == &kc_mixtures_step && !calls[i].is_left_out)
            genes = KC_MIN(genes, kc_pair_at(MOST_MIXTURE_WORK / samples).source);
    return KC_MAX(genes, FEWEST_GENES);
}

/* Call it when a step has made a network. */
static void follow_edges(growth *grown, const kc_network_info *info)
{
    double edges = (double)info->edges;
    if (!kc_network_has_mixtures(info))
        grown->whole_edges = kc_selection_is_set(info->selection) ? edges : 0;
    double selected = kc_selection_is_set(info->selection) ? fmin(grown->whole_edges, edges) : 0;
    grown->edges = edges > 0 ? (selected * grown->genes + (edges - selected) * grown->pairs) / edges
                             : grown->genes;
}

static double factor_of(unsigned traits, const growth *grown)
{
    if (traits & KC_READS_RESULTS)
        return 1;
    return traits & KC_GROWS_WITH_PAIRS ? grown->pairs
           : traits & KC_READS_NETWORK  ? grown->edges
                                        : grown->genes;
}

/* A step may fail for want of genes, such as its seeds; it then counts as far as it got. */
static kc_status try_step(kc_step_call *call, const kc_option_group *groups, growth *grown,
                          kc_error *error)
{
    kc_workflow *workflow = call->workflow;
    const kc_step *step = call->step;
    const kc_matrix *matrix = &workflow->dataset.matrix;
    double start = kc_clock_now(),
           before = (double)kc_folder_count_bytes(workflow->settings->output);
    kc_status status = KC_OK;
    if (step->release && step->check && !call->is_left_out) { /* it holds something for each gene */
        step->release(call->settings);
        status = step->check(call, error);
    }
    if (status == KC_OK)
        status = kc_steps_take(call, groups, error);
    if (call->is_left_out || status != KC_OK)
        return step->traits & KC_STARTS_FROM_MATRIX ? status : kc_stop_check(error);
    double seconds = kc_clock_now() - start,
           bytes = (double)kc_folder_count_bytes(workflow->settings->output) - before;
    if (!(step->traits & KC_STARTS_FROM_MATRIX))
        workflow->later.seconds += seconds * factor_of(step->traits, grown);
    if (step->traits & KC_WRITES_NETWORK)
        follow_edges(grown, workflow->network.info);
    /* The scoring has an estimate of its own, and the last network is kept once. */
    if (step->traits & KC_STARTS_FROM_MATRIX || step == &kc_copy_step)
        return KC_OK;
    double of_matrix =
        step->traits & KC_WRITES_NETWORK
            ? fmin(bytes, stored_value_bytes * matrix->genes.count * matrix->samples.count)
            : 0;
    workflow->later.bytes +=
        of_matrix * grown->genes +
        (bytes - of_matrix) *
            (step->traits & KC_WRITES_NETWORK ? grown->edges : factor_of(step->traits, grown));
    return KC_OK;
}

static kc_status try_steps(kc_step_call *calls, const kc_option_group *groups, int32_t genes,
                           kc_error *error)
{
    kc_workflow *workflow = calls->workflow;
    int32_t tried = workflow->dataset.matrix.genes.count;
    growth grown = {(double)genes / tried,
                    .pairs = (double)kc_pair_count(genes) / (double)kc_pair_count(tried)};
    kc_workflow_path steps = kc_workflow_path_of(workflow, "steps");
    if (mkdir(steps.text, 0700) != 0)
        return kc_output_fail(steps.text, errno, error);
    for (int i = 0; i < KC_NETWORK_STEP_COUNT; i++)
        KC_CHECK(try_step(&calls[i], groups, &grown, error));
    workflow->later.edges = (double)workflow->network.info->edges * grown.edges;
    return KC_OK;
}

kc_status kc_trial_run(kc_step_call calls[KC_NETWORK_STEP_COUNT], const kc_option_group *groups,
                       kc_error *error)
{
    kc_workflow *workflow = calls->workflow;
    const char *output = workflow->settings->output;
    kc_matrix whole = workflow->dataset.matrix, thin;
    char folder[PATH_MAX / 2];
    snprintf(folder, sizeof folder, "%s/kincc-trial-XXXXXX", kc_scratch_folder());
    if (!mkdtemp(folder))
        return kc_fail(error, "a dry run tries the steps in TMPDIR: %s: %s", folder,
                       strerror(errno));
    kc_status status = kc_matrix_thin(&thin, &whole, choose_genes(calls), error);
    if (status == KC_OK) {
        workflow->dataset.matrix = thin;
        workflow->settings->output = folder;
        workflow->trial_of_pairs = kc_pair_count(whole.genes.count);
        kc_log_set_quiet(true);
        status = try_steps(calls, groups, whole.genes.count, error);
        kc_log_set_quiet(false);
        workflow->trial_of_pairs = 0;
        kc_pass_close(&workflow->network);
        kc_pass_close(&workflow->whole);
        kc_matrix_free(&thin);
    }
    workflow->dataset.matrix = whole;
    workflow->settings->output = output;
    kc_folder_remove(folder);
    return status;
}
