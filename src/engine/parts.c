#include "engine/parts.h"

#include "core/log.h"
#include "core/model/ranges.h"
#include "core/parallel.h"
#include "core/stop.h"
#include "engine/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { MOST_OPEN_FILES = 16, MOST_PROBLEMS_SHOWN = 20, LONGEST_LIST = 1500 };

kc_status kc_parts_open(const kc_part_file *file, int *descriptor, kc_error *error)
{
    /* Without blocking, in case it is a pipe. */
    *descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return *descriptor >= 0 ? KC_OK : kc_fail(error, "it cannot be read: %s", strerror(errno));
}

static kc_status check_complete(const kc_part_file *file, kc_error *problem)
{
    const kc_run_job *job = &file->job;
    kc_ranges work = {0};
    kc_status status = kc_ranges_add_part(&work, job->genes, job->part, job->parts, problem);
    int64_t held = 0, inside = 0;
    for (size_t i = 0; i < file->contents.count; i++) {
        held += kc_range_size(file->contents.entries[i].range);
        inside += kc_ranges_overlap(&work, file->contents.entries[i].range);
    }
    if (status == KC_OK && (!file->contents.is_whole || held != work.pairs || inside != held ||
                            (job->part == 0 && file->contents.matrix_offset == 0)))
        status =
            kc_fail(problem, "it is damaged or unfinished (chunk %d/%d)", job->part, job->parts);
    kc_ranges_free(&work);
    return status;
}

static kc_status examine(kc_part_file *file, kc_error *problem)
{
    kc_status status;
    kc_run_job job;
    int descriptor;
    KC_CHECK(kc_parts_open(file, &descriptor, problem));
    KC_TRY(kc_scan_job(descriptor, &job, problem));
    if (job.parts == 0)
        KC_TRY(
            kc_fail(problem, "it is the journal of a whole run, which kincc similarity resumes"));
    file->job = job;
    KC_TRY(kc_scan_records(descriptor, &job, &file->contents, problem));
    KC_TRY(check_complete(file, problem));
cleanup:
    close(descriptor);
    return status;
}

static kc_status examine_one(void *context, int64_t index, int thread, kc_error *error)
{
    kc_part_file *file = &((kc_parts *)context)->files[index];
    kc_error problem;
    (void)thread;
    KC_CHECK(kc_stop_check(error));
    if (examine(file, &problem) == KC_OK)
        return KC_OK;
    file->problem = kc_memory_printf(error, "%s", problem.message);
    return file->problem ? KC_OK : KC_FAILED;
}

/* The job of most of the files, if most have one: the vote of Boyer and Moore. */
static const kc_part_file *find_majority(const kc_parts *parts)
{
    const kc_part_file *leader = NULL;
    int lead = 0;
    for (int32_t i = parts->file_count - 1; i >= 0; i--) {
        const kc_part_file *file = &parts->files[i];
        if (file->job.parts == 0)
            continue;
        lead += leader && kc_run_job_difference(&file->job, &leader->job) ? -1 : 1;
        if (!leader || lead <= 0) {
            leader = file;
            lead = 1;
        }
    }
    return leader;
}

/* Logs the bad files, and puts each chunk's first good one into `chosen`. Returns how many. */
static int choose(const kc_parts *parts, const kc_part_file *model, const kc_part_file **chosen)
{
    int bad = 0;
    for (const kc_part_file *file = parts->files; file < parts->files + parts->file_count; file++) {
        const char *difference =
            file->job.parts ? kc_run_job_difference(&file->job, &model->job) : NULL;
        if (!difference && !file->problem && !chosen[file->job.part])
            chosen[file->job.part] = file;
        if ((!difference && !file->problem) || ++bad > MOST_PROBLEMS_SHOWN)
            continue;
        if (difference)
            kc_log_info("%s: it does not belong with %s: it was %s", file->path, model->path,
                        difference);
        else
            kc_log_info("%s: %s", file->path, file->problem);
    }
    if (bad > MOST_PROBLEMS_SHOWN)
        kc_log_info("and %d more bad files", bad - MOST_PROBLEMS_SHOWN);
    return bad;
}

/* As sbatch --array takes them, "3,7-9". All but the last line of a long list is logged. */
static int list_absent(const kc_part_file *const *chosen, int32_t count, kc_error *list)
{
    int absent = 0;
    *list = (kc_error){""};
    for (int32_t first = 0, last; first < count; first = last + 1) {
        last = first;
        if (chosen[first])
            continue;
        while (last + 1 < count && !chosen[last + 1])
            last++;
        absent += last - first + 1;
        if (strlen(list->message) > LONGEST_LIST) {
            kc_log_info("chunks to run again: %s", list->message);
            *list = (kc_error){""};
        }
        kc_error_set(list, last > first ? "%s%s%d-%d" : "%s%s%d", list->message,
                     list->message[0] ? "," : "", first, last);
    }
    return absent;
}

static kc_status judge(const kc_parts *parts, const kc_part_file *model,
                       const kc_part_file **chosen, kc_error *error)
{
    kc_error list;
    int bad = choose(parts, model, chosen), absent = list_absent(chosen, model->job.parts, &list);
    if (absent > 0)
        return kc_fail(error,
                       "nothing was written: %d of the %d parts %s missing, damaged or foreign; "
                       "chunks to run again: %s",
                       absent, model->job.parts, absent == 1 ? "is" : "are", list.message);
    if (bad > 0)
        return kc_fail(error, "nothing was written: every chunk has a good part, so merge again "
                              "without the files named above");
    return KC_OK;
}

static int compare_records(const void *left, const void *right)
{
    const kc_part_record *a = left, *b = right;
    return (a->range.begin > b->range.begin) - (a->range.begin < b->range.begin);
}

static kc_status collect_records(kc_parts *parts, const kc_part_file *file, kc_error *error)
{
    KC_CHECK(kc_memory_reserve(&parts->records, &parts->record_capacity,
                               parts->record_count + file->contents.count, sizeof *parts->records,
                               error));
    for (size_t i = 0; i < file->contents.count; i++) {
        const kc_entry *entry = &file->contents.entries[i];
        parts->records[parts->record_count++] =
            (kc_part_record){entry->range, entry->offset, (int32_t)(file - parts->files)};
        parts->borderline.kept += entry->borderline.kept;
        parts->borderline.dropped += entry->borderline.dropped;
    }
    return KC_OK;
}

/* A shell pattern that matches the parts often matches their reports too. */
static bool is_run_report(const char *path)
{
    size_t length = strlen(path), suffix = strlen(KC_REPORT_SUFFIX);
    return length > suffix && strcmp(path + length - suffix, KC_REPORT_SUFFIX) == 0;
}

kc_status kc_parts_check(kc_parts *parts, char *const *paths, int32_t count, int threads,
                         kc_error *error)
{
    *parts = (kc_parts){0};
    KC_CHECK(KC_ALLOCATE(parts->files, count, error));
    for (int32_t i = 0; i < count; i++)
        if (!is_run_report(paths[i]))
            parts->files[parts->file_count++].path = paths[i];
    if (parts->file_count == 0)
        return kc_fail(error, "these are run reports; give the parts that lie beside them");
    KC_CHECK(kc_parallel_for(KC_MIN(threads, MOST_OPEN_FILES), parts->file_count, examine_one,
                             parts, error));
    const kc_part_file *model = find_majority(parts);
    if (!model)
        return kc_fail(error, "%s: %s; give the files that kincc similarity --chunk wrote",
                       parts->files[0].path, parts->files[0].problem);

    kc_status status;
    const kc_part_file **chosen =
        kc_memory_zeroed((size_t)model->job.parts, sizeof(const kc_part_file *), error);
    KC_TRY(chosen ? judge(parts, model, chosen, error) : KC_FAILED);
    parts->first = chosen[0];
    for (int32_t part = 0; part < model->job.parts; part++)
        KC_TRY(collect_records(parts, chosen[part], error));
    qsort(parts->records, parts->record_count, sizeof *parts->records, compare_records);
cleanup:
    free(chosen);
    return status;
}

void kc_parts_free(kc_parts *parts)
{
    for (int32_t i = 0; i < parts->file_count; i++) {
        free(parts->files[i].problem);
        free(parts->files[i].contents.entries);
    }
    free(parts->files);
    free(parts->records);
    *parts = (kc_parts){0};
}
