/* All that the report knows of the modules. It comes from their tables, as their step may have been
 * skipped. */
#ifndef KC_WORKFLOW_REPORT_MODULE_VIEW_H
#define KC_WORKFLOW_REPORT_MODULE_VIEW_H

#include "analysis/modules/associations.h"
#include "analysis/modules/stored.h"
#include "workflow/report/module_tree.h"
#include "workflow/workflow.h"

/* A zeroed one is empty. */
typedef struct {
    kc_stored_modules modules;
    kc_profiles eigengenes;
    int32_t *by_name; /* the samples, as the eigengenes have them */
    kc_associations associations;
    int32_t *by_trait; /* the modules, by their least p with any trait */
    int32_t *leading;  /* first those that go with a trait or a set, in turns; then by size */
    int32_t with_trait, with_set, with_either; /* that is notable */
    kc_module_tree tree;
} kc_module_view;

/* Free it also after a failure. */
kc_status kc_module_view_read(kc_module_view *view, const kc_workflow *workflow,
                              kc_error *error) KC_MUST_USE;

void kc_module_view_free(kc_module_view *view);

#endif
