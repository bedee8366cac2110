/* Merges samples: near copies, or those that share their labels. */
#include "analysis/prepare/copies.h"
#include "analysis/prepare/labels.h"
#include "analysis/prepare/single_cells.h"
#include "analysis/prepare/steps.h"

#include "core/log.h"
#include "io/matrix/samples.h"
#include "io/matrix/subset.h"
#include "io/text/clean.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

typedef struct {
    kc_dataset *dataset;
    int32_t *by_name;
    int32_t *leaders; /* each sample's: the first of its group by name */
    kc_names labels;  /* with --merge-by COLUMN: each sample's, which name its group */
} merge_job;

/* Sets `*first` to a new array, with each sample's first of its group. */
static kc_status group_by_labels(merge_job *job, const char *list, int32_t **first, kc_error *error)
{
    int32_t samples = job->dataset->matrix.samples.count, repeats;
    kc_column_list columns = {0};
    KC_CHECK(kc_column_list_parse(&columns, &job->dataset->annotations, list, error));
    KC_CHECK(kc_column_list_check_complete(&columns, &job->dataset->matrix.samples, error));
    KC_CHECK(kc_column_list_label(&columns, samples, &job->labels, error));
    KC_CHECK(kc_clean_find_repeats(&job->labels, first, &repeats, error));
    for (size_t i = 0; i < job->labels.text.length; i++)
        job->labels.text.data[i] =
            job->labels.text.data[i] == '\t' ? '_' : job->labels.text.data[i];
    return samples - repeats >= 2 ? KC_OK
                                  : kc_fail(error, "--merge-by %s would leave one sample", list);
}

enum { HAS_COPIES = 1, DIFFERS = 2 };

/* A lane or a run differs within most groups of copies, and a file's name between all samples. An
 * annotation that also divides the samples without copies is more likely a condition, unless
 * copies are a rare slip, as in a compendium. One or two groups tell nothing. */
static bool is_condition(const merge_job *job, const kc_annotation *column, const uint8_t *flags)
{
    int32_t samples = job->dataset->matrix.samples.count, code = KC_ANNOTATION_MISSING;
    int32_t copies = 0, groups = 0, differing = 0, singles = 0;
    bool divides_singles = false;
    for (int32_t i = 0; i < samples; i++) {
        copies += job->leaders[i] != i;
        groups += flags[i] != 0, differing += (flags[i] & DIFFERS) != 0;
        if (job->leaders[i] != i || flags[i] || column->codes[i] == KC_ANNOTATION_MISSING)
            continue;
        divides_singles |= singles++ && column->codes[i] != code;
        code = column->codes[i];
    }
    int32_t against = groups - differing + (divides_singles && 50 * copies > samples) * singles;
    return 10 * column->levels.count < 9 * samples && (differing < 3 || differing < against);
}

static kc_status check_conditions(const merge_job *job, kc_error *error)
{
    kc_status status = KC_OK;
    const kc_annotations *annotations = &job->dataset->annotations;
    const kc_names *samples = &job->dataset->matrix.samples;
    uint8_t *flags; /* of each leader */
    KC_CHECK(KC_ALLOCATE(flags, samples->count, error));
    for (int32_t k = 0; k < annotations->names.count && status == KC_OK; k++) {
        const kc_annotation *column = &annotations->columns[k];
        kc_name_list pairs = {0};
        memset(flags, 0, (size_t)samples->count);
        for (int32_t i = 0; i < samples->count; i++) {
            int32_t sample = job->by_name[i], leader = job->leaders[sample];
            const char *own = kc_annotation_text(column, sample),
                       *other = kc_annotation_text(column, leader);
            flags[leader] |= sample != leader ? HAS_COPIES : 0;
            if (!own || !other || own == other)
                continue;
            flags[leader] |= DIFFERS;
            kc_name_list_add(&pairs, kc_clean_span(samples, leader));
            kc_name_list_add(&pairs, kc_clean_span(samples, sample));
        }
        if (pairs.count && is_condition(job, column, flags))
            status =
                kc_fail(error,
                        "these samples are, two by two, near copies of one sample, yet they "
                        "differ in '%s': "
                        "%s; correct the annotations, keep them apart with --merge-by none, or "
                        "name the column that tells the true samples with --merge-by COLUMN",
                        kc_names_get(&annotations->names, k), kc_name_list_text(&pairs));
    }
    free(flags);
    return status;
}

/* Into the leaders' places. A count that one lane lacks is taken to be the mean of the others'. */
static kc_status combine_values(const merge_job *job, bool adds_up, kc_error *error)
{
    kc_matrix *matrix = &job->dataset->matrix;
    int32_t samples = matrix->samples.count;
    struct {
        double sum, present, members;
    } * groups;
    KC_CHECK(KC_ALLOCATE(groups, samples, error));
    for (int32_t gene = 0; gene < matrix->genes.count; gene++) {
        float *row = kc_matrix_row(matrix, gene);
        memset(groups, 0, (size_t)samples * sizeof *groups);
        for (int32_t i = 0; i < samples; i++) {
            int32_t sample = job->by_name[i], leader = job->leaders[sample];
            groups[leader].members++;
            groups[leader].present += !isnan(row[sample]);
            groups[leader].sum += isnan(row[sample]) ? 0 : row[sample];
        }
        for (int32_t i = 0; i < samples; i++) {
            double value = adds_up ? groups[i].sum * (groups[i].members / groups[i].present)
                                   : groups[i].sum / groups[i].present;
            row[i] = fabs(value) <= FLT_MAX ? (float)value : NAN;
        }
    }
    free(groups);
    return KC_OK;
}

/* Into a new matrix, with a column for each leader. */
static kc_status combine_sparse(const merge_job *job, bool adds_up, float **values, kc_error *error)
{
    int32_t samples = job->dataset->matrix.samples.count, groups = 0, *group_of;
    KC_CHECK(KC_ALLOCATE(group_of, samples, error));
    for (int32_t i = 0; i < samples; i++)
        if (job->leaders[i] == i)
            group_of[i] = groups++;
    for (int32_t i = 0; i < samples; i++)
        group_of[i] = group_of[job->leaders[i]];
    kc_status status =
        kc_dataset_sum_groups(job->dataset, group_of, groups, !adds_up, values, error);
    free(group_of);
    return status;
}

/* Sparse values stay so, unless the work needs them dense. */
static kc_status tell_counts(kc_dataset *dataset, bool finds_copies, kc_matrix_summary *summary,
                             bool *are_counts, kc_error *error)
{
    kc_single_cells found = {0};
    KC_CHECK(kc_dataset_summarise(dataset, summary, error));
    if (finds_copies || summary->missing)
        KC_CHECK(kc_dataset_make_dense(dataset, error));
    if (dataset->sparse)
        KC_CHECK(kc_single_cells_examine(&found, dataset, error));
    *are_counts = dataset->sparse
                      ? found.counts == KC_COUNTS_PLAIN
                      : kc_values_kind_of(&dataset->matrix, summary) == KC_VALUES_COUNTS;
    return KC_OK;
}

/* A merged sample keeps what its members agree on. Cells that are merged by their labels make
 * samples like any other. */
static kc_status combine_annotations(const merge_job *job, kc_error *error)
{
    kc_annotations *annotations = &job->dataset->annotations;
    int32_t samples = job->dataset->matrix.samples.count;
    bool *differs;
    KC_CHECK(KC_ALLOCATE(differs, samples, error));
    for (int32_t k = 0; k < annotations->names.count; k++) {
        int32_t *codes = annotations->columns[k].codes;
        bool is_void =
            job->labels.count && strcmp(kc_names_get(&annotations->names, k), KC_POOLED_CELLS) == 0;
        memset(differs, is_void, (size_t)samples);
        for (int32_t i = 0; i < samples; i++) {
            int32_t *shared = &codes[job->leaders[i]];
            *shared = *shared == KC_ANNOTATION_MISSING ? codes[i] : *shared;
            differs[job->leaders[i]] |= codes[i] != KC_ANNOTATION_MISSING && codes[i] != *shared;
        }
        for (int32_t i = 0; i < samples; i++)
            codes[i] = differs[i] ? KC_ANNOTATION_MISSING : codes[i];
    }
    free(differs);
    return KC_OK;
}

static kc_status keep_leaders(merge_job *job, kc_error *error)
{
    kc_status status = KC_OK;
    kc_matrix *matrix = &job->dataset->matrix;
    const kc_names *groups = job->labels.count ? &job->labels : &matrix->samples;
    bool *keep;
    KC_CHECK(KC_ALLOCATE(keep, matrix->samples.count, error));
    for (int32_t i = 0; i < matrix->samples.count; i++) {
        char reason[KC_MAX_NAME_BYTES + 64];
        keep[i] = job->leaders[i] == i;
        snprintf(reason, sizeof reason, "%s into %s",
                 job->labels.count ? "merged" : "a near copy, merged",
                 kc_names_get(groups, job->leaders[i]));
        if (!keep[i] || job->labels.count)
            KC_TRY(kc_dataset_omit(job->dataset, "sample", kc_clean_span(&matrix->samples, i),
                                   reason, error));
    }
    KC_TRY(kc_dataset_keep_samples(job->dataset, keep, NULL, error));
    if (job->labels.count) {
        kc_clean_keep(&job->labels, keep);
        kc_names_free(&matrix->samples);
        matrix->samples = job->labels;
        job->labels = (kc_names){0};
        status = kc_clean_rename_repeats(&matrix->samples, error);
    }
cleanup:
    free(keep);
    return status;
}

kc_status kc_prepare_merge(kc_dataset *dataset, const kc_prepare_params *params, int threads,
                           kc_error *error)
{
    kc_status status;
    int32_t samples = dataset->matrix.samples.count, *first = NULL;
    merge_job job = {.dataset = dataset};
    kc_name_list copies = {0};
    kc_matrix_summary summary;
    float *merged = NULL;
    bool adds_up, finds_copies = strcmp(params->merge_by, "auto") == 0;
    KC_TRY(tell_counts(dataset, finds_copies, &summary, &adds_up, error));
    KC_TRY(kc_names_sort(&dataset->matrix.samples, &job.by_name, error));
    KC_TRY(KC_ALLOCATE(job.leaders, samples, error));
    KC_TRY(finds_copies ? KC_ALLOCATE(first, samples, error)
                        : group_by_labels(&job, params->merge_by, &first, error));
    if (finds_copies)
        KC_TRY(kc_copies_find(&dataset->matrix, &summary, job.by_name, first, threads, error));
    for (int32_t i = samples - 1; i >= 0; i--)
        job.leaders[first[job.by_name[i]]] = job.by_name[i];
    for (int32_t i = 0; i < samples; i++)
        if ((job.leaders[i] = job.leaders[first[i]]) != i)
            kc_name_list_add(&copies, kc_clean_span(&dataset->matrix.samples, i));
    if (finds_copies && copies.count == 0)
        goto cleanup;
    if (finds_copies)
        KC_TRY(check_conditions(&job, error));
    KC_TRY(dataset->sparse ? combine_sparse(&job, adds_up, &merged, error)
                           : combine_values(&job, adds_up, error));
    KC_TRY(combine_annotations(&job, error));
    KC_TRY(keep_leaders(&job, error));
    if (merged)
        kc_dataset_replace_values(dataset, merged);
    merged = NULL;
    kc_log_info("%s %d samples into %d%s%s", adds_up ? "summed" : "averaged", samples,
                dataset->matrix.samples.count, finds_copies ? "; the near copies were " : "",
                finds_copies ? kc_name_list_text(&copies) : "");
cleanup:
    free(merged);
    free(first);
    free(job.by_name);
    free(job.leaders);
    kc_names_free(&job.labels);
    return status;
}
