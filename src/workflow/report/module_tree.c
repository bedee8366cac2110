#include "workflow/report/module_tree.h"

#include "analysis/modules/eigengene.h"

#include <math.h>

enum { MOST = KC_TREE_MOST_LEAVES };

/* A group is a list of places, known by its first. */
typedef struct {
    double r[MOST][MOST];
    int32_t sizes[MOST], next[MOST], last[MOST];
} groups;

static kc_tree_join join_closest(groups *all, int32_t count)
{
    kc_tree_join join = {.r = -INFINITY};
    for (int32_t a = 0; a < count; a++)
        for (int32_t b = a + 1; b < count && all->sizes[a] > 0; b++)
            if (all->sizes[b] > 0 && all->r[a][b] > join.r)
                join = (kc_tree_join){a, b, 0, all->r[a][b]};
    int32_t a = join.first, b = join.middle, size = all->sizes[a] + all->sizes[b];
    for (int32_t other = 0; other < count; other++)
        all->r[a][other] = all->r[other][a] =
            (all->sizes[a] * all->r[a][other] + all->sizes[b] * all->r[b][other]) / size;
    all->next[all->last[a]] = b;
    all->last[a] = all->last[b];
    all->sizes[a] = join.end = size;
    all->sizes[b] = 0;
    return join;
}

/* Splits the branch with the most leaves until there is one for each colour. Those carry black
 * text, and stay 17 apart in CIELAB under Machado's models of the three kinds of colour blindness.
 */
static void colour_branches(kc_module_tree *tree)
{
    static const uint32_t colours[] = {0x648fff, 0xe69f00, 0x009e73, 0xeedd88,
                                       0xcc79a7, 0x99ddff, 0xd55e00};
    bool starts[MOST + 1] = {true}, is_split[MOST] = {false};
    for (size_t branches = 1; branches < KC_MIN(KC_COUNT_OF(colours), (size_t)tree->count);
         branches++) {
        int32_t widest = 0, most = 0;
        for (int32_t i = 0; i + 1 < tree->count; i++)
            if (!is_split[i] && tree->joins[i].end - tree->joins[i].first >= most) {
                widest = i;
                most = tree->joins[i].end - tree->joins[i].first;
            }
        is_split[widest] = starts[tree->joins[widest].middle] = true;
    }
    for (int32_t leaf = 0, branch = 0; leaf < tree->count; leaf++) {
        branch += leaf > 0 && starts[leaf];
        tree->colours[leaf] = colours[branch];
    }
}

kc_status kc_module_tree_grow(kc_module_tree *tree, const kc_profiles *eigengenes,
                              const int32_t *modules, kc_error *error)
{
    groups *all;
    int32_t count = tree->count = KC_MIN(eigengenes->genes, MOST), leaf_of[MOST] = {0}, both;
    KC_CHECK(KC_ALLOCATE(all, 1, error));
    for (int32_t a = 0; a < count; a++) {
        all->sizes[a] = 1;
        all->last[a] = a;
        for (int32_t b = 0; b < a; b++) {
            double r = kc_eigengene_correlate(kc_profiles_row(eigengenes, modules[a]),
                                              kc_profiles_row(eigengenes, modules[b]),
                                              eigengenes->samples, &both);
            all->r[a][b] = all->r[b][a] = isnan(r) ? 0 : r;
        }
    }
    for (int32_t i = 0; i + 1 < count; i++)
        tree->joins[i] = join_closest(all, count);
    for (int32_t leaf = 0, place = 0; leaf < count; leaf++, place = all->next[place]) {
        tree->modules[leaf] = modules[place];
        leaf_of[place] = leaf;
    }
    for (int32_t i = 0; i + 1 < count; i++) {
        kc_tree_join *join = &tree->joins[i];
        join->first = leaf_of[join->first];
        join->middle = leaf_of[join->middle];
        join->end += join->first;
    }
    colour_branches(tree);
    free(all);
    return KC_OK;
}

int32_t kc_module_tree_leaf(const kc_module_tree *tree, int32_t module)
{
    int32_t leaf = tree->count - 1;
    while (leaf >= 0 && tree->modules[leaf] != module)
        leaf--;
    return leaf;
}

uint32_t kc_module_tree_colour(const kc_module_tree *tree, int32_t module)
{
    int32_t leaf = kc_module_tree_leaf(tree, module);
    return leaf < 0 ? KC_TREE_NO_COLOUR : tree->colours[leaf];
}
