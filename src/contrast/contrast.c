/* The driver of similarity finds each group's links. Only those pairs are then compared. */
#include "contrast/contrast.h"

#include "base/log.h"
#include "base/parallel.h"
#include "contrast/split.h"
#include "contrast/tables.h"
#include "run/similarity.h"
#include "stats/elementary.h"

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

static kc_status plan(const kc_contrast_options *options, const kc_contrast_data *data, job *shared,
                      kc_contrast_outcome *outcome, kc_error *error)
{
    KC_CHECK(
        kc_contrast_split(outcome->groups, data->matrix, &data->groups, &options->params, error));
    outcome->pairs = kc_pair_count(outcome->groups[0].genes.count);
    outcome->mincorr = shared->mincorr =
        options->params.mincorr < 0 ? choose_mincorr(outcome->groups) : options->params.mincorr;
    kc_log_info("a link has |r| >= %g", shared->mincorr);
    return make_folder(data->pairs, shared->folder, error);
}

/* Collective, and so is its status. */
static kc_status find_links(const kc_contrast_options *options, kc_link *link, const job *shared,
                            const kc_matrix *matrix, char letter, kc_links *links, kc_error *error)
{
    char journal[PATH_MAX + 16];
    snprintf(journal, sizeof journal, "%s/group-%c", shared->folder, letter);
    kc_edge_sink sink = kc_links_sink(links);
    kc_run_request request = {.matrix = matrix,
                              .output = journal,
                              .sink = &sink,
                              .params = options->params,
                              .resources = options->resources,
                              .progress = options->progress,
                              .stop_signal = options->stop_signal,
                              .link = link};
    request.params.mincorr = shared->mincorr;
    kc_outcome outcome;
    kc_status status = kc_similarity_run(&request, &outcome, error);
    char *advice = status != KC_OK ? strstr(error->message, "; the work so far") : NULL;
    if (advice) /* the journal is about to go */
        *advice = '\0';
    if (link->has_lost_ranks && status == KC_OK)
        return kc_fail(error, "some ranks stopped answering; run it again");
    return link->has_lost_ranks ? status : kc_link_agree(link, status, error);
}

kc_status kc_contrast(const kc_contrast_options *options, const kc_contrast_data *data,
                      kc_status status, kc_contrast_outcome *outcome, kc_error *error)
{
    kc_link *link = options->link ? options->link : kc_link_solo();
    int threads = options->resources.threads > 0 ? options->resources.threads : kc_parallel_cores();
    job shared = {0};
    kc_output place = {.path = shared.folder,
                       .temporary = shared.folder}; /* spools lie beside it */
    kc_links links[2] = {{.edges.output = &place}, {.edges.output = &place}};
    kc_contrast_comparison comparison = {.spool.output = &place};
    *outcome = (kc_contrast_outcome){0};
    if (link->rank == 0 && status == KC_OK)
        status = plan(options, data, &shared, outcome, error);
    KC_TRY(kc_link_agree(link, status, error));
    KC_TRY(kc_link_broadcast(link, &shared, sizeof shared, error));
    for (int group = 0; group < 2; group++)
        KC_TRY(find_links(options, link, &shared, &outcome->groups[group], "AB"[group],
                          &links[group], error));
    if (link->rank == 0) {
        remove_folder(shared.folder); /* now, as a closed pipe ends the process at once */
        KC_TRY(kc_contrast_comparison_make(&comparison, links, options, threads, outcome, error));
        KC_TRY(kc_contrast_write(&comparison, data, options, threads, outcome, error));
    }
cleanup:
    kc_contrast_comparison_free(&comparison);
    kc_links_free(&links[0]);
    kc_links_free(&links[1]);
    if (link->rank == 0 && shared.folder[0])
        remove_folder(shared.folder);
    return status;
}

void kc_contrast_outcome_free(kc_contrast_outcome *outcome)
{
    kc_matrix_free(&outcome->groups[0]);
    kc_matrix_free(&outcome->groups[1]);
    free(outcome->ranking);
    *outcome = (kc_contrast_outcome){0};
}
