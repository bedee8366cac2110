/* The engine finds each group's links, and then their r in the other group. Only those pairs are
 * compared. */
#include "analysis/contrast/contrast.h"

#include "analysis/contrast/split.h"
#include "analysis/contrast/tables.h"
#include "core/log.h"
#include "core/stats/elementary.h"

const char *const kc_link_change_names[KC_LINK_CHANGES] = {"gained", "lost", "reversed"};

/* Two correlations that are both weaker than this cannot differ with a z of 4.4, a p of 1e-5. */
static double choose_mincorr(const kc_matrix groups[2])
{
    double error = sqrt(1.0 / (groups[0].samples.count - 3) + 1.0 / (groups[1].samples.count - 3));
    double growth = kc_stats_expm1(4.4 * error);
    double twentieths = floor(20 * growth / (growth + 2));
    return KC_MAX(6, KC_MIN(twentieths, 14)) / 20;
}

static kc_status find_links(kc_engine *engine, kc_task task, int group,
                            kc_contrast_comparison *comparison, kc_error *error)
{
    kc_edge_sink sink = kc_links_sink(&comparison->links[group]);
    task.sink = &sink;
    task.title = group ? "group B" : "group A";
    return kc_engine_run(engine, &task, NULL, error);
}

static kc_status score_others_links(kc_engine *engine, kc_task task, int group,
                                    kc_contrast_comparison *comparison, kc_error *error)
{
    kc_scratch list = {.output = comparison->spool.output};
    kc_edge_sink sink = kc_links_sink(&comparison->others[group]);
    kc_status status =
        kc_links_subtract(&comparison->links[1 - group], &comparison->links[group], &list, error);
    task.sink = &sink;
    task.params.mincorr = 0;
    task.list = &list;
    task.pairs = (kc_pair_set){KC_PAIRS_LIST, .count = list.length / (int64_t)sizeof(kc_pair)};
    if (status == KC_OK)
        status = kc_engine_run(engine, &task, NULL, error);
    kc_scratch_free(&list);
    return status;
}

/* Stands for all that the comparison depends on. */
static kc_run_job describe_job(const kc_contrast_outcome *outcome, const kc_params *params,
                               double max_q)
{
    kc_run_job job = kc_run_job_describe(&outcome->groups[0], params, (kc_selection){0}, 0, 0);
    kc_run_job other = kc_run_job_describe(&outcome->groups[1], params, (kc_selection){0}, 0, 0);
    kc_run_job_vary(&job, &other, sizeof other);
    kc_run_job_vary(&job, &max_q, sizeof max_q);
    return job;
}

static kc_status group_donors(kc_donors *donors, const kc_contrast_data *data,
                              const kc_groups *groups, kc_run_job *job, kc_error *error)
{
    kc_status status;
    int32_t samples = data->matrix->samples.count, count = 0, *by_name = NULL, *compared = NULL;
    KC_TRY(kc_names_sort(&data->matrix->samples, &by_name, error));
    KC_TRY(KC_ALLOCATE(compared, samples, error));
    for (int group = 0; group < 2; group++)
        for (int32_t i = 0; i < samples; i++)
            if (kc_groups_has(groups, group, by_name[i]))
                compared[count++] = by_name[i];
    KC_TRY(kc_donors_group(donors, data->donor, compared, count, error));
    kc_run_job_vary(job, donors->places, (size_t)count * sizeof *donors->places);
    kc_run_job_vary(job, donors->starts, (size_t)donors->count * sizeof *donors->starts);
cleanup:
    free(by_name);
    free(compared);
    return status;
}

static kc_status compare(kc_engine *engine, const kc_contrast_options *options,
                         const kc_contrast_data *data, const kc_groups *groups,
                         kc_journal_folder *journals, kc_contrast_outcome *outcome, kc_error *error)
{
    kc_status status;
    int threads = kc_engine_threads(engine);
    kc_task task = {.params = options->params, .journals = journals};
    kc_output place = {.path = journals->path,
                       .temporary = journals->path}; /* the spools lie beside it */
    kc_contrast_comparison comparison = {.spool.output = &place};
    KC_TRY(kc_contrast_split(outcome->groups, data->matrix, groups, &task.params, threads, error));
    if (task.params.mincorr < 0)
        task.params.mincorr = choose_mincorr(outcome->groups);
    outcome->mincorr = task.params.mincorr;
    outcome->pairs = kc_pair_count(outcome->groups[0].genes.count);
    kc_log_info("a link has |r| >= %g", outcome->mincorr);
    kc_run_job job = describe_job(outcome, &task.params, options->max_q);
    if (data->donor)
        KC_TRY(group_donors(&comparison.donors, data, groups, &job, error));
    if (!*journals->path)
        KC_TRY(kc_journal_folder_open(journals, data->pairs->target, job.checksum, error));
    for (int group = 0; group < 2; group++) {
        comparison.links[group].edges.output = comparison.others[group].edges.output = &place;
        task.matrix = &outcome->groups[group];
        KC_TRY(find_links(engine, task, group, &comparison, error));
    }
    for (int group = 0; group < 2; group++) {
        task.matrix = &outcome->groups[group];
        KC_TRY(score_others_links(engine, task, group, &comparison, error));
    }
    KC_TRY(
        kc_contrast_comparison_make(&comparison, options, journals, &job, threads, outcome, error));
    if (!data->pairs->target) /* now, as a closed pipe ends the process at once */
        KC_TRY(kc_journal_folder_close(journals, KC_OK, error));
    KC_TRY(kc_contrast_write(&comparison, data, groups, options, threads, outcome, error));
cleanup:
    kc_contrast_comparison_free(&comparison);
    for (int group = 0; group < 2; group++) {
        free(outcome->groups[group].values);
        outcome->groups[group].values = NULL;
    }
    return status;
}

kc_status kc_contrast(kc_engine *engine, const kc_contrast_options *options,
                      const kc_contrast_data *data, kc_contrast_outcome *outcomes, kc_error *error)
{
    kc_status status = KC_OK;
    kc_journal_folder journals = {0};
    for (int32_t i = 0; i < data->plan->count && status == KC_OK; i++)
        status =
            compare(engine, options, data, &data->plan->items[i], &journals, &outcomes[i], error);
    return kc_journal_folder_close(&journals, status, error);
}

void kc_contrast_outcome_free(kc_contrast_outcome *outcome)
{
    kc_matrix_free(&outcome->groups[0]);
    kc_matrix_free(&outcome->groups[1]);
    free(outcome->ranking);
    *outcome = (kc_contrast_outcome){0};
}
