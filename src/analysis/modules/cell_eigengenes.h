/* The modules' eigengenes for each cell, where the network is of pools. */
#ifndef KC_ANALYSIS_MODULES_CELL_EIGENGENES_H
#define KC_ANALYSIS_MODULES_CELL_EIGENGENES_H

#include "analysis/modules/modules.h"
#include "io/matrix/read.h"
#include "io/text/table.h"

#define KC_CELL_EIGENGENE_HEADINGS "cell\tpool"

/* The rest of the line of headings, with a column for each module, and then a row for each cell. No
 * gene may be in two modules. */
kc_status kc_cell_eigengenes_print(const kc_modules *modules, const kc_dataset *cells,
                                   kc_table *table, kc_error *error) KC_MUST_USE;

#endif
