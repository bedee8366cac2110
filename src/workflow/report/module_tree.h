/* Modules joined by the average correlation of their eigengenes, and coloured by branch. */
#ifndef KC_WORKFLOW_REPORT_MODULE_TREE_H
#define KC_WORKFLOW_REPORT_MODULE_TREE_H

#include "analysis/modules/impute.h"

enum { KC_TREE_MOST_LEAVES = 150, KC_TREE_NO_COLOUR = 0xdddddd };

/* The leaves from `first` to before `middle` meet those from there to before `end`. */
typedef struct {
    int32_t first, middle, end;
    double r;
} kc_tree_join;

typedef struct {
    int32_t count;
    int32_t modules[KC_TREE_MOST_LEAVES];    /* in the tree's order */
    uint32_t colours[KC_TREE_MOST_LEAVES];   /* pale enough for black text */
    kc_tree_join joins[KC_TREE_MOST_LEAVES]; /* one fewer than leaves, the closest first */
} kc_module_tree;

/* Of the first modules of a list, as many as fit. */
kc_status kc_module_tree_grow(kc_module_tree *tree, const kc_profiles *eigengenes,
                              const int32_t *modules, kc_error *error) KC_MUST_USE;

/* -1 if the module is not in the tree. */
int32_t kc_module_tree_leaf(const kc_module_tree *tree, int32_t module);

uint32_t kc_module_tree_colour(const kc_module_tree *tree, int32_t module);

#endif
