/* A dry run: the plan for a task, and its estimates. */
#ifndef KC_ENGINE_PLAN_H
#define KC_ENGINE_PLAN_H

#include "engine/report.h"

#include "engine/similarity.h"

kc_status kc_plan_print(kc_engine *engine, kc_task task, const kc_run_times *times,
                        const kc_later_work *later, bool as_json, FILE *stream,
                        kc_error *error) KC_MUST_USE;

#endif
