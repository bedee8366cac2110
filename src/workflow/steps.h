/* The table of steps, and the commands that are made from it. */
#ifndef KC_WORKFLOW_STEPS_H
#define KC_WORKFLOW_STEPS_H

#include "core/command.h"
#include "workflow/step.h"

/* clang-format off */
/* In the order in which kincc network takes them. */
#define KC_NETWORK_STEPS(STEP)                                                                     \
    STEP(prepare) STEP(similarity) STEP(symbols) STEP(fdr) STEP(rmt) STEP(powerlaw)                \
    STEP(mixtures) STEP(join) STEP(filter_bias) STEP(cond_test) STEP(contrast) STEP(modules)       \
    STEP(copy) STEP(tables) STEP(edge_conditions) STEP(graphml) STEP(left_out) STEP(samples)       \
    STEP(pools) STEP(preserve) STEP(propagate) STEP(report)
#define KC_OTHER_STEPS(STEP) STEP(convert) STEP(corrpower) STEP(rank)
/* clang-format on */

#define KC_DECLARE_STEP(name) extern const kc_step kc_##name##_step;
KC_NETWORK_STEPS(KC_DECLARE_STEP)
KC_OTHER_STEPS(KC_DECLARE_STEP)

#define KC_COUNT_STEP(name) +1 /* NOLINT(bugprone-macro-parentheses): it is part of a sum. */
enum { KC_NETWORK_STEP_COUNT = 0 KC_NETWORK_STEPS(KC_COUNT_STEP) };

extern const kc_step *const kc_steps[]; /* those of kincc network first */

/* The command of a step, or kincc network. NULL if there is none of that name. */
const kc_command *kc_steps_command(const char *name);

/* What those commands do once their options are settled. */
kc_status kc_step_run_alone(kc_step_call *call, const kc_option_group *groups,
                            kc_error *error) KC_MUST_USE;
kc_status kc_steps_run_network(kc_step_call calls[KC_NETWORK_STEP_COUNT],
                               const kc_option_group *groups, kc_error *error) KC_MUST_USE;

/* In kincc network: lets a step choose, does it unless it is done, and has it described. */
kc_status kc_steps_take(kc_step_call *call, const kc_option_group *groups,
                        kc_error *error) KC_MUST_USE;

/* Runs a step whose files are open, and then commits them. */
kc_status kc_step_run(kc_step_call *call, kc_error *error) KC_MUST_USE;

/* A usage error if `output` would replace a file that an option names as an input. */
kc_status kc_steps_protect_inputs(const kc_workflow *workflow, const kc_option_group *groups,
                                  const char *output, kc_error *error) KC_MUST_USE;

#endif
