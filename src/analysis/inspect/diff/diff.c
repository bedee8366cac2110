#include "analysis/inspect/diff/diff.h"

#include "core/model/pairs.h"

static void tally(kc_diff *diff, const kc_diff_entry *entry)
{
    const kc_difference *difference = &entry->difference;
    int64_t earlier = kc_diff_count_of(diff, difference->cause);
    if (earlier < KC_DIFF_EXAMPLES)
        diff->examples[difference->cause][earlier] = *entry;
    diff->counts[difference->change][difference->cause]++;
    diff->presumed += difference->presumed;
    diff->failing += !diff->options->allowed[difference->cause];
    if (difference->change == KC_CHANGE_R && !difference->presumed)
        diff->largest_r_change =
            fmax(diff->largest_r_change, fabs((double)entry->edges[0].r - entry->edges[1].r));
}

static kc_status take_outcome(kc_diff *diff, const kc_pair_outcome *outcome, kc_error *error)
{
    const kc_diff_options *options = diff->options;
    int64_t failing_before = diff->failing;
    diff->identical += outcome->identical;
    diff->edges[0] += outcome->compared[0];
    diff->edges[1] += outcome->compared[1];
    for (int i = 0; i < outcome->count; i++) {
        kc_diff_entry entry = {outcome->pair, .difference = outcome->differences[i]};
        for (int side = 0; side < 2; side++)
            if (entry.difference.edge[side] >= 0)
                entry.edges[side] = diff->sides[side].edges[entry.difference.edge[side]];
        tally(diff, &entry);
        if (options->list)
            KC_CHECK(kc_diff_list_entry(diff, &entry, options->list, error));
    }
    if (diff->failing == failing_before)
        return KC_OK;
    diff->failing_pairs++;
    return options->plots && diff->plots < options->max_plots ? kc_diff_plot(diff, outcome, error)
                                                              : KC_OK;
}

static int64_t place_of(const kc_side *side)
{
    return side->count ? kc_pair_number(side->edges[0].source, side->edges[0].target) : INT64_MAX;
}

kc_status kc_diff_run(kc_diff *diff, const kc_diff_options *options, kc_error *error)
{
    kc_side *sides = diff->sides;
    diff->options = options;
    for (int i = 0; i < 2; i++)
        sides[i] = (kc_side){options->paths[i], .matrix_path = options->matrices[i]};
    KC_CHECK(
        kc_side_open_both(sides, &diff->genes, &options->reading, options->sort_memory, error));
    diff->comparer = (kc_comparer){sides, options->tolerance, .mincorr = options->mincorr};
    KC_CHECK(kc_compare_prepare(&diff->comparer, diff->genes.names.count, error));
    if (options->plots)
        KC_CHECK(kc_diff_prepare_plots(diff, error));
    if (options->list)
        kc_diff_list_header(options->list);

    kc_pair_outcome outcome;
    while (sides[0].count > 0 || sides[1].count > 0) {
        const kc_side *first = &sides[place_of(&sides[1]) < place_of(&sides[0])];
        outcome.pair = (kc_pair){first->edges[0].source, first->edges[0].target};
        for (int i = 0; i < 2; i++)
            outcome.edges[i] = place_of(&sides[i]) == place_of(first) ? sides[i].count : 0;
        kc_compare_pair(&diff->comparer, &outcome);
        KC_CHECK(take_outcome(diff, &outcome, error));
        for (int i = 0; i < 2; i++)
            if (outcome.edges[i] > 0)
                KC_CHECK(kc_side_next(&sides[i], &diff->genes, error));
    }
    return KC_OK;
}

void kc_diff_release(kc_diff *diff)
{
    kc_compare_release(&diff->comparer);
    kc_side_close(&diff->sides[0]);
    kc_side_close(&diff->sides[1]);
    kc_name_index_free(&diff->genes);
}
