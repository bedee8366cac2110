#include "analysis/inspect/recompute.h"
#include "analysis/inspect/verify/verify.h"
#include "core/json.h"
#include "core/model/pairs.h"
#include "core/wording.h"

#include <inttypes.h>

static void print_recomputed(const kc_verify_result *result, const kc_network_info *info,
                             const kc_verify_options *options, FILE *stream)
{
    fprintf(stream, "Recomputed  %s with edges and %s without: ",
            kc_wording_count(result->stored_pairs, "pair").text,
            kc_wording_count(result->absent_pairs, "pair").text);
    if (result->every_pair)
        fputs("all of them\n", stream);
    else
        fprintf(stream, "a sample of %s (seed %" PRId64 ")\n",
                kc_wording_count(kc_pair_count(info->genes.count), "pair").text, options->seed);

    if (kc_recompute_is_filtered(info))
        fputs("Allowed     absent edges, as later steps filtered this network\n", stream);
    else if (info->selection.top_n > 0)
        fprintf(stream, "Selection   --top-n %" PRId64 "\n", info->selection.top_n);
    else if (info->selection.top_k > 0)
        fprintf(stream, "Selection   --top-k %d\n", info->selection.top_k);
    if (info->selection.rank_by == KC_TOP_BY_SCORE)
        fputs("Scores      and ranks were found again for those pairs, among all genes\n", stream);

    const kc_findings *findings = &result->findings;
    if (findings->count > 0)
        fprintf(stream, "Wrong       %s%s\n", kc_wording_count(findings->count, "edge").text,
                findings->count > findings->kept ? ", of which the first are:" : ":");
    for (int i = 0; i < findings->kept; i++) {
        const kc_edge *edge = &findings->first[i].stored;
        char problem[160];
        kc_finding_describe(&findings->first[i], problem, sizeof problem);
        fprintf(stream, "  %s and %s: cluster %d %s\n", kc_names_get(&info->genes, edge->source),
                kc_names_get(&info->genes, edge->target), edge->cluster, problem);
    }
}

void kc_verify_print(const kc_verify_result *result, const kc_network_info *info,
                     const kc_verify_options *options, FILE *stream)
{
    if (result->damaged)
        fprintf(stream, "Checksums   FAILED: %s\n", result->damage.message);
    else if (result->whole_file)
        fprintf(stream, "Checksums   all match, as does the digest %s\n", info->digest);
    else
        fputs("Checksums   a sample matches; --full reads them all, and the digest\n", stream);

    if (result->recomputed)
        print_recomputed(result, info, options, stream);
    else if (info->origin == KC_ORIGIN_IMPORTED)
        fputs("Recomputed  nothing, as the edges were imported from KINC\n", stream);
    else
        fputs("Recomputed  nothing\n", stream);

    if (!kc_verify_passed(result))
        fputs("Result      FAILED: do not use this file; restore a copy, or build it again\n",
              stream);
    else if (!result->recomputed)
        fputs("Result      OK: the file is undamaged\n", stream);
    else
        fprintf(stream, "Result      OK: %s %s is right in every bit\n",
                result->every_pair ? "every" : "every sampled",
                kc_recompute_is_filtered(info) ? "stored edge" : "pair");
}

static json_t *describe_findings(const kc_findings *findings, const kc_names *genes)
{
    static const char *const kinds[] = {"missing", "extra", "clusters", "size",
                                        "samples", "r",     "margin",   "score"};
    json_t *list = json_array();
    for (int i = 0; i < findings->kept; i++) {
        const kc_finding *finding = &findings->first[i];
        char problem[160];
        kc_finding_describe(finding, problem, sizeof problem);
        json_t *item =
            json_pack("{ss ss si ss ss}", "source", kc_names_get(genes, finding->stored.source),
                      "target", kc_names_get(genes, finding->stored.target), "cluster",
                      finding->stored.cluster, "kind", kinds[finding->kind], "detail", problem);
        kc_json_append(&list, item);
    }
    return list;
}

kc_status kc_verify_print_json(const kc_verify_result *result, const kc_network_info *info,
                               const kc_verify_options *options, FILE *stream, kc_error *error)
{
    /* A message may hold a path that is not UTF-8. */
    json_t *damage = result->damaged ? json_string(result->damage.message) : json_null();
    return kc_json_print(
        json_pack("{sb ss so sb sb sI sI sI sI so}", "ok", kc_verify_passed(result), "digest",
                  info->digest, "damage", damage ? damage : json_string("a check failed"),
                  "every_checksum", result->whole_file, "every_pair",
                  result->recomputed && result->every_pair, "seed", (json_int_t)options->seed,
                  "stored_pairs", (json_int_t)result->stored_pairs, "absent_pairs",
                  (json_int_t)result->absent_pairs, "wrong_edges",
                  (json_int_t)result->findings.count, "first_wrong",
                  describe_findings(&result->findings, &info->genes)),
        stream, error);
}
