/* The outcome of a comparison, for people and for programs. */
#include "analysis/inspect/diff/diff.h"
#include "core/json.h"
#include "core/wording.h"

#include <inttypes.h>

enum { LABEL_WIDTH = 16 };

static const char *layout_of(const kc_side *side)
{
    return side->reader ? "kincc network" : side->listing.layout;
}

static void print_table(const kc_diff *diff, FILE *stream)
{
    static const char *const changes[] = {"Only in A", "Only in B", "Changed cluster", "Changed r"};
    int widths[KC_CAUSE_COUNT];
    fprintf(stream, "\n%*s", LABEL_WIDTH, "");
    for (int cause = 0; cause < KC_CAUSE_COUNT; cause++)
        widths[cause] = fprintf(stream, "  %11s", kc_cause_names[cause]) - 1;
    for (int change = 0; change < KC_CHANGE_COUNT; change++) {
        fprintf(stream, "\n%-*s", LABEL_WIDTH, changes[change]);
        for (int cause = 0; cause < KC_CAUSE_COUNT; cause++)
            fprintf(stream, " %*" PRId64, widths[cause], diff->counts[change][cause]);
    }
    fputc('\n', stream);
}

static void print_example(const kc_diff *diff, const kc_diff_entry *entry, FILE *stream)
{
    fprintf(stream, "  %s and %s:", kc_names_get(&diff->genes.names, entry->pair.source),
            kc_names_get(&diff->genes.names, entry->pair.target));
    for (int side = 0; side < 2; side++) {
        const kc_edge *edge = &entry->edges[side];
        if (entry->difference.edge[side] < 0)
            fputs(" none", stream);
        else
            fprintf(stream, " r = %.7g", edge->r);
        if (edge->size > 0)
            fprintf(stream, " (n = %d)", edge->size);
        fputs(side ? " in B\n" : " in A,", stream);
    }
}

static void print_examples(const kc_diff *diff, FILE *stream)
{
    for (int cause = 0; cause < KC_CAUSE_COUNT; cause++) {
        int64_t count = diff->options->allowed[cause] ? 0 : kc_diff_count_of(diff, cause);
        if (count > 0)
            fprintf(stream, "\n%s%s:\n", kc_cause_names[cause],
                    count > KC_DIFF_EXAMPLES ? ", for example" : "");
        for (int i = 0; i < KC_MIN(count, KC_DIFF_EXAMPLES); i++)
            print_example(diff, &diff->examples[cause][i], stream);
    }
}

/* What had to be assumed of a text network. */
static void print_assumptions(const kc_diff *diff, int index, FILE *stream)
{
    const kc_side *side = &diff->sides[index], *other = &diff->sides[1 - index];
    char name = "AB"[index], other_name = "BA"[index];
    if (side->reader || side->listing.rows == 0)
        return;
    if (!kc_side_lists_samples(side))
        fprintf(stream, "Note: %c lists no samples, so its edges are matched by r.\n", name);
    else if (!kc_side_has_matrix(side) && kc_side_lists_samples(other) &&
             (kc_side_has_matrix(other) || index == 1))
        fprintf(stream, "Note: %c's %s are taken to be in %c's order; see --matrix-%c.\n", name,
                side->listing.numbered ? "genes and samples" : "samples", other_name, "ab"[index]);
    int change = index ? KC_CHANGE_ONLY_A : KC_CHANGE_ONLY_B;
    if (diff->options->mincorr == 0 && diff->counts[change][KC_CAUSE_THRESHOLD] > 0)
        fprintf(stream,
                "Note: %c's threshold is taken to be its weakest |r|, %.7g; see --mincorr.\n", name,
                side->listing.weakest);
}

static void print_notes(const kc_diff *diff, FILE *stream)
{
    fputc('\n', stream);
    print_assumptions(diff, 0, stream);
    print_assumptions(diff, 1, stream);
    if (diff->presumed > 0)
        fprintf(stream, "Note: for %s, cluster-boundary is presumed; text cannot confirm it.\n",
                kc_wording_count(diff->presumed, "edge").text);
    if (diff->largest_r_change > 0)
        fprintf(stream, "The largest change in r is %.3g; the tolerance is %g.\n",
                diff->largest_r_change, diff->options->tolerance);
}

void kc_diff_print(const kc_diff *diff, FILE *stream)
{
    for (int i = 0; i < 2; i++) {
        fprintf(stream, "%c: %s (%s), %s", "AB"[i], kc_stream_name(diff->sides[i].path),
                layout_of(&diff->sides[i]), kc_wording_count(diff->edges[i], "edge").text);
        if (diff->options->mincorr > 0)
            fprintf(stream, " that reach |r| = %g in either", diff->options->mincorr);
        fputc('\n', stream);
    }
    if (diff->identical == diff->edges[0] && diff->identical == diff->edges[1]) {
        print_notes(diff, stream);
        fputs("The networks have identical edges.\n", stream);
        return;
    }
    fprintf(stream, "Identical: %s\n", kc_wording_count(diff->identical, "edge").text);
    print_table(diff, stream);
    print_examples(diff, stream);
    print_notes(diff, stream);
    if (diff->failing > 0) {
        fprintf(stream, "The networks differ in %s, of %s.\n",
                kc_wording_count(diff->failing, "edge").text,
                kc_wording_count(diff->failing_pairs, "pair").text);
        return;
    }
    const char *joint = "The networks agree, apart from";
    for (int cause = 0; cause < KC_CAUSE_COUNT; cause++) {
        if (kc_diff_count_of(diff, cause) > 0) {
            fprintf(stream, "%s %s", joint, kc_cause_names[cause]);
            joint = " and";
        }
    }
    fputs(".\n", stream);
}

static json_t *describe_change(const int64_t counts[KC_CAUSE_COUNT])
{
    json_t *object = json_object();
    for (int cause = 0; cause < KC_CAUSE_COUNT; cause++)
        kc_json_set(&object, kc_cause_names[cause], json_integer(counts[cause]));
    return object;
}

static json_t *describe_side(const kc_diff *diff, int i)
{
    return json_pack("{ss sI sf}", "format", layout_of(&diff->sides[i]), "edges",
                     (json_int_t)diff->edges[i], "threshold",
                     kc_compare_threshold(&diff->comparer, &diff->sides[i]));
}

kc_status kc_diff_print_json(const kc_diff *diff, FILE *stream, kc_error *error)
{
    const char *const *names = kc_change_names;
    json_t *changes =
        json_pack("{so so so so}", names[0], describe_change(diff->counts[0]), names[1],
                  describe_change(diff->counts[1]), names[2], describe_change(diff->counts[2]),
                  names[3], describe_change(diff->counts[3]));
    return kc_json_print(json_pack("{sb so so sI sI sI so sI sf sf}", "agree", diff->failing == 0,
                                   "a", describe_side(diff, 0), "b", describe_side(diff, 1),
                                   "identical", (json_int_t)diff->identical, "differences",
                                   (json_int_t)diff->failing, "differing_pairs",
                                   (json_int_t)diff->failing_pairs, "changes", changes, "presumed",
                                   (json_int_t)diff->presumed, "largest_r_change",
                                   diff->largest_r_change, "tolerance", diff->options->tolerance),
                         stream, error);
}
