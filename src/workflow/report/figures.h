/* The figures that are more than a panel of points. Each shows and saves itself. */
#ifndef KC_WORKFLOW_REPORT_FIGURES_H
#define KC_WORKFLOW_REPORT_FIGURES_H

#include "workflow/report/sections.h"

kc_section kc_figure_module_map;

/* Among other figures; a tall tree takes several. */
size_t kc_figure_module_tree_parts(const kc_module_tree *tree);
kc_section kc_figure_module_tree;

/* With its caption. */
kc_section kc_figure_heat_map;

/* Among other figures; it draws nothing if no gene varies. */
kc_section kc_figure_sample_components;

#endif
