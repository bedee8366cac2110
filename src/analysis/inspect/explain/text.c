/* An explanation in words: the answer, then each step that led to it. */
#include "analysis/inspect/explain/explain.h"
#include "core/model/exact.h"
#include "core/wording.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { LISTED_SAMPLES = 8 };
#define CLOSE_MARGIN 2.0 /* "not worth more than a bare mention": Kass and Raftery, 1995 */

static void print_constant_gene(const kc_explanation *e, int cluster, FILE *stream)
{
    const float *first = kc_matrix_row(&e->matrix, 0);
    float least = INFINITY, greatest = -INFINITY;
    for (int32_t s = 0; s < e->matrix.samples.count; s++) {
        if (e->trace.code[s] == KC_CODE_MEMBER && e->trace.cluster_of[s] == cluster) {
            least = fminf(least, first[s]);
            greatest = fmaxf(greatest, first[s]);
        }
    }
    fprintf(stream, "no edge, as %s has the same value in all of them, so r is undefined.\n",
            kc_names_get(&e->matrix.genes, least == greatest ? 0 : 1));
}

static void print_not_selected(const kc_explanation *e, FILE *stream)
{
    kc_selection selection = e->info->selection;
    if (e->has_score && !(e->score > 0) && selection.sign == KC_PARTNERS_POSITIVE)
        fputs("no edge: only a positive score selects a pair (--sign both, or --edges all).\n",
              stream);
    else if (e->has_score)
        fprintf(stream,
                "no edge: by score, it is not among either gene's %d nearest (--top-k, or --edges "
                "all).\n",
                selection.top_k);
    else if (selection.top_n > 0)
        fprintf(stream,
                "no edge: it passes the threshold, but is not among the %" PRId64
                " strongest (--top-n).\n",
                selection.top_n);
    else
        fprintf(stream,
                "no edge: it passes the threshold, but is not among either gene's %d strongest "
                "(--top-k).\n",
                selection.top_k);
}

static void print_score(const kc_explanation *e, FILE *stream)
{
    if (isnan(e->score))
        return;
    fprintf(stream, "  Their score is %.4f", e->score);
    if (e->rank > 0)
        fprintf(stream, ", and their rank %d", e->rank);
    for (int g = 0; g < 2 && (e->score > 0 || e->info->selection.sign); g++) {
        fprintf(stream, "%s %s is ", g ? ";" : ":", kc_names_get(&e->matrix.genes, 1 - g));
        fprintf(stream, e->places[g] ? "number %d" : "past number %d",
                e->places[g] ? e->places[g]
                             : KC_MAX(e->info->selection.top_k, KC_EXPLAINED_PLACES));
        fprintf(stream, " among the %spartners of %s", e->score > 0 ? "" : "negative ",
                kc_names_get(&e->matrix.genes, g));
    }
    fputs(".\n", stream);
}

static void print_outcome(const kc_explanation *e, int cluster, FILE *stream)
{
    const kc_params *params = &e->params;
    const kc_cluster_outcome *outcome = &e->outcomes[cluster];
    if (kc_explain_has_mixtures(e))
        fprintf(stream, "  Cluster %d, ", cluster);
    else
        fputs("  Over ", stream);
    fputs(kc_wording_count(e->trace.size[cluster], "sample").text, stream);
    if (!isnan(outcome->exact_r))
        fprintf(stream, ", %s r = %s", kc_wording_method(params),
                kc_wording_r(outcome->exact_r, params).text);
    fputs(": ", stream);
    switch (outcome->verdict) {
    case KC_VERDICT_TOO_SMALL:
        fprintf(stream, "no edge, as that is fewer than %d (--minsamp).\n", params->minsamp);
        break;
    case KC_VERDICT_CONSTANT:
        print_constant_gene(e, cluster, stream);
        break;
    case KC_VERDICT_TOO_WEAK:
        fprintf(stream, "no edge, as |r| is below %.15g (--mincorr).\n", params->mincorr);
        break;
    case KC_VERDICT_TOO_STRONG:
        fprintf(stream, "no edge, as |r| is above %.15g (--maxcorr).\n", params->maxcorr);
        break;
    case KC_VERDICT_NOT_SELECTED:
        print_not_selected(e, stream);
        break;
    case KC_VERDICT_FILTERED:
        fprintf(stream,
                "no edge: it %s, but fdr or another later step dropped it; kincc info "
                "lists them.\n",
                e->has_score ? "was selected" : "passes the threshold");
        break;
    case KC_VERDICT_EDGE:
        if (e->has_score)
            fprintf(stream, "an edge, as its rank is %d or better.\n", e->info->selection.top_k);
        else
            fprintf(stream, "an edge, as |r| is between %.15g and %.15g.\n", params->mincorr,
                    params->maxcorr);
        break;
    case KC_VERDICT_UNSPLIT:
        fputs("no further edge, as the pair was not split.\n", stream);
        break;
    }
}

static void print_outcomes(const kc_explanation *e, FILE *stream)
{
    if (e->trace.usable < e->params.minsamp) {
        fprintf(stream, "  With %s to use, no r is computed: that is fewer than %d (--minsamp).\n",
                kc_wording_count(e->trace.usable, "sample").text, e->params.minsamp);
        return;
    }
    if (e->trace.clusters == 0)
        fputs("  No mixture could be fitted: in each, a cluster collapsed to a point or a line.\n",
              stream);
    for (int cluster = 1; cluster <= e->trace.clusters; cluster++)
        print_outcome(e, cluster, stream);
}

static void print_value(float value, int width, FILE *stream)
{
    if (isnan(value))
        fprintf(stream, "  %*s", width, "missing");
    else
        fprintf(stream, "  %*.6g", width, value);
}

/* Prints nothing if no sample has the code. `cluster` narrows the list, unless it is 0. */
static void print_group(const kc_explanation *e, char code, int cluster, const char *reason,
                        int32_t limit, FILE *stream)
{
    const kc_matrix *matrix = &e->matrix;
    int32_t count = 0, listed = 0;
    int name_width = 0, widths[2];
    for (int32_t s = 0; s < matrix->samples.count; s++) {
        count += e->trace.code[s] == code && (!cluster || e->trace.cluster_of[s] == cluster);
        name_width = KC_MAX(name_width, (int)strlen(kc_names_get(&matrix->samples, s)));
    }
    if (count == 0)
        return;
    fprintf(stream, "  %s %s:\n    %*s", kc_wording_count(count, "sample").text, reason, name_width,
            "");
    for (int g = 0; g < 2; g++)
        widths[g] = fprintf(stream, "  %12s", kc_names_get(&matrix->genes, g)) - 2;
    fputc('\n', stream);
    for (int32_t s = 0; s < matrix->samples.count && listed < limit; s++) {
        if (e->trace.code[s] != code || (cluster && e->trace.cluster_of[s] != cluster))
            continue;
        fprintf(stream, "    %-*s", name_width, kc_names_get(&matrix->samples, s));
        for (int g = 0; g < 2; g++)
            print_value(kc_matrix_row(matrix, g)[s], widths[g], stream);
        fputc('\n', stream);
        listed++;
    }
    if (listed < count)
        fprintf(stream, "    and %d more, which --all-samples lists\n", count - listed);
}

static void print_samples(const kc_explanation *e, bool all_samples, FILE *stream)
{
    const kc_params *params = &e->params;
    int32_t samples = e->matrix.samples.count, used = 0;
    int32_t limit = all_samples ? samples : LISTED_SAMPLES;
    for (int32_t s = 0; s < samples; s++)
        used += e->trace.code[s] == KC_CODE_MEMBER || e->trace.code[s] == KC_CODE_OTHER_CLUSTER;
    fprintf(stream, "\nLeft out: %d of %s.\n", samples - used,
            kc_wording_count(samples, "sample").text);

    char reason[160];
    snprintf(reason, sizeof reason, "with a value outside %g to %g (--minexpr, --maxexpr)",
             params->minexpr, params->maxexpr);
    print_group(e, KC_CODE_MISSING, 0, "with a missing value", limit, stream);
    print_group(e, KC_CODE_OUT_OF_RANGE, 0, reason, limit, stream);
    print_group(e, KC_CODE_PRE_OUTLIER, 0,
                "with an outlier, more than 1.5 IQR beyond a gene's quartiles (--preout)", limit,
                stream);
    print_group(e, KC_CODE_POST_OUTLIER, 0, "with an outlier within its cluster (--postout)", limit,
                stream);
    for (int cluster = 1; all_samples && cluster <= e->trace.clusters; cluster++) {
        snprintf(reason, sizeof reason, "used in cluster %d", cluster);
        print_group(e, KC_CODE_MEMBER, cluster, reason, limit, stream);
    }
}

static void print_mixture(const kc_explanation *e, FILE *stream)
{
    const kc_params *params = &e->params;
    const kc_pair_trace *trace = &e->trace;
    const char *criterion = kc_wording_criterion(params);
    fprintf(stream, "\nClusters: mixtures of K clusters were fitted to %s; the lowest %s wins.\n",
            kc_wording_count(trace->usable, "sample").text, criterion);
    fprintf(stream, "  %2s  %12s\n", "K", criterion);
    int runner_up = 0;
    for (int k = params->minclus; k <= params->maxclus; k++) {
        float value = trace->criterion[k];
        if (!isfinite(value)) {
            fprintf(stream, "  %2d  %12s\n", k, isnan(value) ? "not tried" : "no fit");
            continue;
        }
        fprintf(stream, "  %2d  %12.2f%s\n", k, value, k == trace->clusters ? "  chosen" : "");
        if (k != trace->clusters && (!runner_up || value < trace->criterion[runner_up]))
            runner_up = k;
    }
    if (runner_up)
        fprintf(stream, "  The margin over K = %d is %.2f%s\n", runner_up, trace->margin,
                trace->margin < CLOSE_MARGIN
                    ? ": a close call, which slightly different data could turn."
                    : ".");
    else if (trace->clusters > 0)
        fputs("  No other K was in the running, so there is no margin.\n", stream);
}

void kc_explain_print(const kc_explanation *explanation, bool all_samples, FILE *stream)
{
    const kc_explanation *e = explanation;
    fprintf(stream, "%s and %s %s %s.\n", kc_names_get(&e->matrix.genes, 0),
            kc_names_get(&e->matrix.genes, 1), e->file_agrees ? "have" : "should have",
            e->edges ? kc_wording_count(e->edges, "edge").text : "no edge");
    if (e->has_score)
        print_score(e, stream);
    for (; e; e = e->mixture) {
        if (e != explanation)
            fputs("\nThe pair was also tried in clusters.\n", stream);
        print_outcomes(e, stream);
        print_samples(e, all_samples, stream);
        if (kc_explain_has_mixtures(e) && e->trace.usable >= e->params.minsamp)
            print_mixture(e, stream);
    }
}
