/* A differing pair as a picture: each network's view of its samples, side by side. */
#include "analysis/inspect/diff/diff.h"
#include "analysis/inspect/explain/explain.h"
#include "analysis/inspect/recompute.h"
#include "analysis/inspect/scatter.h"
#include "core/model/exact.h"
#include "core/wording.h"

#include <ctype.h>
#include <errno.h>
#include <sys/stat.h>

enum { NO_EDGE = 254, LEFT_OUT = 255, LONGEST_NAME = 60 };

typedef struct {
    const kc_side *side;
    int edges, decimals;
    const kc_side *values; /* whose matrix is drawn */
    kc_explanation *explanation;
    kc_scatter scatter;
    char *title;
} view;

kc_status kc_diff_prepare_plots(const kc_diff *diff, kc_error *error)
{
    const char *folder = diff->options->plots;
    struct stat status;
    if (!kc_side_has_matrix(&diff->sides[0]) && !kc_side_has_matrix(&diff->sides[1]))
        return kc_fail_usage(error, "--plots needs expression values, and text networks hold none; "
                                    "give the matrix with --matrix");
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return kc_fail(error, "cannot make the folder %s: %s", folder, strerror(errno));
    if (stat(folder, &status) != 0 || !S_ISDIR(status.st_mode))
        return kc_fail_usage(error, "--plots takes a folder, and %s is not one", folder);
    return KC_OK;
}

static bool has_values(const kc_side *side, kc_pair pair)
{
    return kc_side_has_matrix(side) && kc_side_knows(side, pair);
}

/* kincc numbers clusters by size and KINC does not, so an edge takes its match's colour. */
static void choose_colours(const kc_diff *diff, const kc_pair_outcome *outcome, int index,
                           int colours[KC_MAX_CLUSTERS])
{
    const kc_side *side = &diff->sides[index], *other = &diff->sides[1 - index];
    bool follows = !side->reader && (other->reader || index == 1);
    int next_free = 0;
    for (int j = 0; follows && j < outcome->edges[1 - index]; j++)
        next_free = other->reader ? other->edges[j].cluster : j + 1;
    for (int i = 0; i < outcome->edges[index]; i++) {
        int match = follows ? outcome->match[index][i] : -1;
        if (side->reader)
            colours[i] = kc_edge_index(&side->edges[i]) - 1;
        else if (match >= 0)
            colours[i] = other->reader ? kc_edge_index(&other->edges[match]) - 1 : match;
        else
            colours[i] = next_free++;
    }
}

/* Draws what the file states, where it cannot be computed again. */
static kc_status add_stated(view *v, const int *colours, kc_error *error)
{
    const kc_side *side = v->side;
    int32_t samples = v->values->matrix.samples.count;
    bool listed = v->edges > 0 && kc_side_lists_samples(side);
    uint8_t groups[KC_MAX_SAMPLES];
    char codes[KC_MAX_SAMPLES], label[160];
    for (int32_t s = 0; s < samples; s++) {
        int32_t joint = v->values->joint_samples[s];
        codes[s] = (char)(listed ? side->codes[joint] : KC_CODE_OTHER_CLUSTER);
        groups[s] = codes[s] == KC_CODE_OTHER_CLUSTER ? NO_EDGE : LEFT_OUT;
        for (int i = 0; listed && i < v->edges; i++)
            if (kc_side_codes(side, i)[joint] == KC_CODE_MEMBER)
                groups[s] = (uint8_t)i;
    }
    size_t used = (size_t)snprintf(label, sizeof label,
                                   listed     ? "In no edge"
                                   : v->edges ? "Samples not listed"
                                              : "All samples");
    for (int i = 0; !listed && i < KC_MIN(v->edges, 5); i++)
        used += (size_t)snprintf(label + used, sizeof label - used, "%s %.4f",
                                 i ? "," : "; r =", side->edges[i].r);
    kc_plot_style unused = {KC_PLOT_GREY, KC_MARKER_CIRCLE, .hollow = true};
    for (int i = 0; listed && i < v->edges; i++) {
        char name[160];
        snprintf(name, sizeof name, "Cluster %d: %s, r = %.*f (edge)",
                 side->edges[i].cluster ? side->edges[i].cluster : i + 1,
                 kc_wording_count(side->edges[i].size, "sample").text, v->decimals,
                 side->edges[i].r);
        KC_CHECK(
            kc_scatter_add(&v->scatter, groups, i, kc_plot_group_style(colours[i]), name, error));
    }
    KC_CHECK(kc_scatter_add(&v->scatter, groups, NO_EDGE, unused, label, error));
    return kc_scatter_add_left_out(&v->scatter, codes, error);
}

/* Rings the samples that only one of two matched edges has. */
static kc_status add_moved(view *v, const kc_diff *diff, const kc_pair_outcome *outcome,
                           kc_error *error)
{
    uint8_t moved[KC_MAX_SAMPLES] = {0};
    int64_t count = 0;
    for (int32_t s = 0; s < v->values->matrix.samples.count; s++) {
        int32_t joint = v->values->joint_samples[s];
        for (const kc_difference *d = outcome->differences;
             d < outcome->differences + outcome->count; d++)
            moved[s] |= d->moved > 0 &&
                        (kc_side_codes(&diff->sides[0], d->edge[0])[joint] == KC_CODE_MEMBER) !=
                            (kc_side_codes(&diff->sides[1], d->edge[1])[joint] == KC_CODE_MEMBER);
        count += moved[s];
    }
    char label[160];
    snprintf(label, sizeof label, "Joined or left an edge: %s",
             kc_wording_count(count, "sample").text);
    return kc_scatter_add(&v->scatter, moved, 1,
                          (kc_plot_style){KC_PLOT_INK, .marker = KC_MARKER_RING}, label, error);
}

static kc_status fill_view(view *v, const kc_diff *diff, const kc_pair_outcome *outcome, int index,
                           kc_error *error)
{
    kc_pair pair = outcome->pair;
    const kc_side *side = v->side = &diff->sides[index];
    v->edges = outcome->edges[index];
    v->decimals = 4;
    for (int i = 0; i < outcome->count; i++)
        if (outcome->differences[i].cause <= KC_CAUSE_THRESHOLD)
            v->decimals = 7;
    v->values = has_values(side, pair) ? side : &diff->sides[1 - index];
    const char *name = kc_stream_name(side->path), *slash = strrchr(name, '/');
    v->title = kc_memory_printf(error, "%c: %s in %s", "AB"[index],
                                !kc_side_knows(side, pair) ? "no such gene"
                                : v->edges                 ? kc_wording_count(v->edges, "edge").text
                                                           : "no edge",
                                slash ? slash + 1 : name);
    if (!v->title)
        return KC_FAILED;
    v->scatter = (kc_scatter){&v->values->matrix, v->values->own_genes[pair.source],
                              .y_gene = v->values->own_genes[pair.target]};

    /* Computing the pair again also shows the clusters that gave no edge. */
    if (side->reader && v->values == side && kc_recompute_is_possible(side->info))
        KC_CHECK(kc_explain_compute(&v->explanation, side->reader, side->cutoffs, v->scatter.x_gene,
                                    v->scatter.y_gene, error));
    if (v->explanation && v->explanation->file_agrees) {
        KC_CHECK(kc_explain_fill_scatter(v->explanation, &v->scatter, error));
    } else {
        int colours[KC_MAX_CLUSTERS];
        choose_colours(diff, outcome, index, colours);
        KC_CHECK(add_stated(v, colours, error));
    }
    return add_moved(v, diff, outcome, error);
}

static void write_causes(const kc_pair_outcome *outcome, char *text, size_t capacity)
{
    static const char *const changes[] = {"An edge only in A", "An edge only in B",
                                          "A changed cluster", "A changed r"};
    bool seen[KC_CHANGE_COUNT][KC_CAUSE_COUNT] = {0};
    size_t used = 0;
    for (int i = 0; i < outcome->count && used < capacity; i++) {
        const kc_difference *d = &outcome->differences[i];
        if (!seen[d->change][d->cause])
            used += (size_t)snprintf(text + used, capacity - used, "%s%s (%s%s).", used ? " " : "",
                                     changes[d->change], kc_cause_names[d->cause],
                                     d->presumed ? ", presumed" : "");
        seen[d->change][d->cause] = true;
    }
}

/* A gene's name may hold anything, slashes included. */
static kc_phrase safe_for_path(const char *name)
{
    kc_phrase safe = {0};
    for (size_t i = 0; name[i] && i < LONGEST_NAME; i++)
        safe.text[i] = (char)(isalnum((unsigned char)name[i]) || name[i] == '.' ? name[i] : '_');
    return safe;
}

kc_status kc_diff_plot(kc_diff *diff, const kc_pair_outcome *outcome, kc_error *error)
{
    kc_pair pair = outcome->pair;
    if (!has_values(&diff->sides[0], pair) && !has_values(&diff->sides[1], pair))
        return KC_OK;
    kc_status status = KC_FAILED;
    view views[2] = {0};
    const char *source = kc_names_get(&diff->genes.names, pair.source);
    const char *target = kc_names_get(&diff->genes.names, pair.target);
    char causes[256] = "";
    char *title = kc_memory_printf(error, "%s and %s", source, target);
    char *path = kc_memory_printf(error, "%s/%04d-%s-%s.%s", diff->options->plots, ++diff->plots,
                                  safe_for_path(source).text, safe_for_path(target).text,
                                  kc_plot_format_names[diff->options->plot_format]);
    if (!title || !path)
        goto cleanup;
    kc_plot_panel panels[2];
    for (int i = 0; i < 2; i++) {
        KC_TRY(fill_view(&views[i], diff, outcome, i, error));
        panels[i] = kc_scatter_panel(&views[i].scatter, views[i].title);
    }
    write_causes(outcome, causes, sizeof causes);
    KC_TRY(
        kc_plot_save(&(kc_plot_figure){title, causes, panels, 2, .is_column = false}, path, error));
cleanup:
    for (int i = 0; i < 2; i++) {
        kc_scatter_free(&views[i].scatter);
        kc_explain_free(views[i].explanation);
        free(views[i].title);
    }
    free(title);
    free(path);
    return status;
}
