/* Compares two networks, pair by pair. */
#ifndef KC_ANALYSIS_INSPECT_DIFF_DIFF_H
#define KC_ANALYSIS_INSPECT_DIFF_DIFF_H

#include "analysis/inspect/diff/compare.h"

#include <stdio.h>

typedef struct {
    const char *paths[2], *matrices[2];
    kc_read_options reading;
    double tolerance, mincorr;
    bool allowed[KC_CAUSE_COUNT]; /* counted, but neither shown, drawn nor failed */
    size_t sort_memory;
    FILE *list; /* for every difference; may be NULL */
    const char *list_path;
    const char *plots; /* a folder, made if need be; may be NULL */
    int32_t max_plots;
    int32_t plot_format; /* kc_plot_format */
} kc_diff_options;

/* A difference that outlives its pair. An edge that is absent is zeroed. */
typedef struct {
    kc_pair pair;
    kc_difference difference;
    kc_edge edges[2];
} kc_diff_entry;

enum { KC_DIFF_EXAMPLES = 3 };

typedef struct {
    const kc_diff_options *options;
    kc_name_index genes;
    kc_side sides[2];
    kc_comparer comparer;

    int64_t edges[2], identical;
    int64_t counts[KC_CHANGE_COUNT][KC_CAUSE_COUNT];
    int64_t presumed;
    int64_t failing, failing_pairs; /* differences that are not allowed, and their pairs */
    double largest_r_change;        /* over the same samples */
    kc_diff_entry examples[KC_CAUSE_COUNT][KC_DIFF_EXAMPLES]; /* the first of each cause */
    int32_t plots;
} kc_diff;

/* Differences are results. Release a zeroed `diff` in any case. */
kc_status kc_diff_run(kc_diff *diff, const kc_diff_options *options, kc_error *error) KC_MUST_USE;
void kc_diff_release(kc_diff *diff);

static inline int64_t kc_diff_count_of(const kc_diff *diff, int cause)
{
    int64_t count = 0;
    for (int change = 0; change < KC_CHANGE_COUNT; change++)
        count += diff->counts[change][cause];
    return count;
}

/* In report.c. */
void kc_diff_print(const kc_diff *diff, FILE *stream);
kc_status kc_diff_print_json(const kc_diff *diff, FILE *stream, kc_error *error) KC_MUST_USE;

/* In list.c. */
void kc_diff_list_header(FILE *stream);
kc_status kc_diff_list_entry(kc_diff *diff, const kc_diff_entry *entry, FILE *stream,
                             kc_error *error) KC_MUST_USE;

/* In figure.c. The first fails if there are no values to draw, and makes the folder. */
kc_status kc_diff_prepare_plots(const kc_diff *diff, kc_error *error) KC_MUST_USE;
kc_status kc_diff_plot(kc_diff *diff, const kc_pair_outcome *outcome, kc_error *error) KC_MUST_USE;

#endif
