/* What the report shows of the modules. */
#ifndef KC_WORKFLOW_STEPS_MODULE_FACTS_H
#define KC_WORKFLOW_STEPS_MODULE_FACTS_H

#include "analysis/modules/module_results.h"
#include "workflow/workflow.h"

kc_status kc_module_facts_record(const kc_module_results *results, json_t *facts,
                                 kc_error *error) KC_MUST_USE;

#endif
