/* The step that ranks genes by closeness to known ones. */
#include "workflow/parts.h"

#include "analysis/propagate/ranking.h"
#include "core/wording.h"
#include "io/text/stream.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <xxhash.h>

enum { SHOWN_CANDIDATES = 100, MOST_ITERATIONS = 100000 };

/* "seeds" has gene numbers; "candidates" has [gene, score, degree] for the best of the others. */
static kc_status record(const kc_ranking *ranking, json_t *facts, kc_error *error)
{
    if (json_object_update_new(facts, json_pack("{s[] s[]}", "seeds", "candidates")) != 0)
        return kc_fail(error, "out of memory");
    json_t *seeds = json_object_get(facts, "seeds"), *best = json_object_get(facts, "candidates");
    for (const kc_ranked_gene *row = ranking->genes; row < ranking->genes + ranking->count; row++)
        if (row->is_seed)
            KC_CHECK(kc_workflow_append(seeds, json_integer(row->gene), error));
        else if (row->score > ranking->outcome.residual && json_array_size(best) < SHOWN_CANDIDATES)
            KC_CHECK(kc_workflow_append(
                best, json_pack("[ifi]", row->gene, row->score, row->degree), error));
    return KC_OK;
}

static kc_status run_propagate(kc_workflow *workflow, const char *network, json_t *facts,
                               kc_error *error)
{
    kc_status status;
    kc_output table = {0};
    kc_ranking ranking = {0};
    kc_propagation propagation = workflow->settings.propagation;
    const kc_run_resources *resources = &workflow->settings.resources;
    (void)network;
    propagation.max_iterations = MOST_ITERATIONS;
    propagation.threads = workflow->network.threads;
    KC_TRY(kc_workflow_open_output(workflow, "candidates.tsv", &table, error));
    KC_TRY(kc_ranking_make(&ranking, &workflow->network, workflow->settings.seeds, &propagation,
                           resources->backends[0], error));
    KC_TRY(kc_ranking_print(&ranking, &workflow->network.info->genes, true, table.stream, error));
    KC_TRY(kc_output_commit(&table, error));
    KC_TRY(record(&ranking, facts, error));
cleanup:
    kc_output_discard(&table);
    kc_ranking_free(&ranking);
    return status;
}

/* The file is read once to see whether it changed, and again for its names. */
static kc_status digest_seeds(const char *path, uint64_t *digest, kc_error *error)
{
    kc_status status;
    kc_stream *stream = NULL;
    kc_span content;
    struct stat found;
    if (strcmp(path, "-") == 0 || (stat(path, &found) == 0 && !S_ISREG(found.st_mode)))
        KC_TRY(kc_fail_usage(error, "--seeds must name a regular file; save the list in one"));
    KC_TRY(kc_stream_open(&stream, path, error));
    KC_TRY(kc_stream_peek_all(stream, &content, error));
    *digest = XXH3_64bits(content.data, content.length);
cleanup:
    if (status != KC_OK)
        kc_error_prefix(error, "%s", kc_stream_name(path));
    kc_stream_close(stream);
    return status;
}

kc_status kc_workflow_check_seeds(kc_workflow *workflow, kc_error *error)
{
    uint64_t digest;
    return workflow->settings.seeds ? digest_seeds(workflow->settings.seeds, &digest, error)
                                    : KC_OK;
}

kc_status kc_workflow_propagate(kc_workflow *workflow, kc_error *error)
{
    const kc_propagation *propagation = &workflow->settings.propagation;
    uint64_t digest;
    char options[80];
    if (!workflow->settings.seeds)
        return KC_OK;
    KC_CHECK(digest_seeds(workflow->settings.seeds, &digest, error));
    snprintf(options, sizeof options, "%a %d %" PRIx64, propagation->lambda,
             propagation->normalised, digest);
    kc_workflow_step step = {"propagate",
                             options,
                             NULL,
                             {{"candidates.tsv", "every gene, ranked by closeness to the seeds"}},
                             run_propagate};
    KC_CHECK(kc_workflow_do(workflow, &step, error));
    int64_t seeds = (int64_t)json_array_size(kc_workflow_fact(workflow, "propagate", "seeds"));
    return kc_workflow_describe(
        workflow, error,
        "Genes were ranked by closeness to %s, by solving (I + \u03bbL)x = s "
        "with \u03bb = %g and the %sLaplacian of the weights |r|.",
        kc_wording_count(seeds, "known gene").text, propagation->lambda,
        propagation->normalised ? "degree-normalised " : "");
}
