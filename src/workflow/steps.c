/* A command's settings are a kc_workflow_settings, and after it those of each step. */
#include "workflow/steps.h"

#include "workflow/shared_options.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

#define POINT_TO(name) &kc_##name##_step,
const kc_step *const kc_steps[] = {KC_NETWORK_STEPS(POINT_TO) KC_OTHER_STEPS(POINT_TO)};

enum { STEPS = KC_COUNT_OF(kc_steps), MOST_GROUPS = 64 };

/* A command that takes steps `first` to `end` - 1. */
typedef struct {
    kc_command command;
    int first, end;
    kc_option_group groups[MOST_GROUPS];
} step_command;

static step_command commands[STEPS + 1];

static size_t offset_of(int step)
{
    size_t offset = sizeof(kc_workflow_settings);
    for (int i = 0; i < step; i++)
        offset += KC_ROUND_UP(kc_steps[i]->settings_size, sizeof(kc_workflow_settings *));
    return offset;
}

static bool is_filled(const step_command *self, const void *settings, const void *field)
{
    KC_FOR_OPTIONS (group, option, self->groups)
        if (kc_options_field(settings, group, option) == field)
            return true;
    return false;
}

static kc_status settle(const step_command *self, kc_step_call *call, kc_error *error)
{
    if (call->step->groups)
        KC_FOR_OPTIONS (group, option, call->step->groups) {
            void *field = kc_options_field(call->settings, group, option);
            if (option->initial && !is_filled(self, call->workflow->settings, field))
                KC_CHECK(kc_options_set(option, option->initial, field, error));
        }
    return call->step->settle ? call->step->settle(call, error) : KC_OK;
}

typedef struct {
    const step_command *command;
    kc_workflow workflow;
    kc_step_call calls[STEPS];
} command_run;

static kc_status lead(kc_engine *engine, void *context, kc_error *error)
{
    command_run *self = context;
    self->workflow.engine = engine;
    return (self->workflow.is_alone ? kc_step_run_alone : kc_steps_run_network)(
        self->calls, self->command->groups, error);
}

static kc_status run(void *settings, const kc_arguments *arguments, kc_error *error)
{
    kc_status status = KC_OK;
    const step_command *command = arguments->context;
    int count = command->end - command->first;
    command_run self = {.command = command,
                        .workflow = {settings, arguments, .is_alone = count == 1,
                                     .facts = json_object(), .stages = json_array(),
                                     .files = json_array()}};
    kc_workflow *workflow = &self.workflow;
    uint64_t options_key = 0;
    for (int i = 0; i < count; i++)
        self.calls[i] =
            (kc_step_call){kc_steps[command->first + i], workflow,
                           .settings = (char *)settings + offset_of(command->first + i)};
    for (int i = 0; i < count; i++)
        KC_TRY(settle(command, &self.calls[i], error));
    unsigned writes = kc_steps[command->first]->traits & (KC_WRITES_NETWORK | KC_MAY_WRITE_NETWORK);
    if (!workflow->settings->output && !workflow->is_dry_run &&
        (count > 1 || writes == KC_WRITES_NETWORK))
        KC_TRY(kc_fail_usage(error, "--output is required; see kincc %s --help",
                             command->command.name));
    KC_FOR_OPTIONS (group, option, command->groups)
        if (!(group->use & KC_NO_EFFECT))
            options_key =
                kc_options_hash(option, kc_options_field(settings, group, option), options_key);
    status = command->command.on_every_rank
                 ? kc_engine_launch(&workflow->settings->resources, options_key, lead, &self, error)
                 : lead(NULL, &self, error);
cleanup:
    for (kc_step_call *call = self.calls; call < self.calls + count; call++) {
        for (int i = 0; i < KC_STEP_MOST_FILES; i++)
            kc_output_discard(&call->files[i]);
        if (call->step->release)
            call->step->release(call->settings);
    }
    kc_workflow_free(workflow);
    return status;
}

/* Those with no effect go last, beside the shared ones of their kind. */
static void gather_groups(step_command *self, unsigned absent)
{
    unsigned traits = 0;
    bool is_network = self->end - self->first > 1;
    kc_option_group *end =
        kc_shared_options_of_files(self->groups, is_network ? 0 : kc_steps[self->first]->traits);
    for (unsigned effect = 0; effect <= KC_NO_EFFECT; effect += KC_NO_EFFECT)
        for (int i = self->first; i < self->end; i++) {
            traits |= kc_steps[i]->traits;
            for (const kc_option_group *group = kc_steps[i]->groups; group && group->options;
                 group++)
                if (!(group->use & absent) && (group->use & KC_NO_EFFECT) == effect) {
                    *end = *group;
                    end++->offset += offset_of(i);
                }
        }
    kc_shared_options_of_the_rest(end, traits);
    self->command.groups = self->groups;
    self->command.settings_size = offset_of(self->end);
    self->command.on_every_rank = traits & KC_SCORES_PAIRS;
    self->command.context = self;
    self->command.run = run;
}

static void make_commands(void)
{
    for (int i = 0; i < STEPS; i++) {
        const kc_step *step = kc_steps[i];
        commands[i] = (step_command){
            {step->name, step->summary, step->synopsis, .description = step->description},
            .first = i,
            .end = i + 1};
        gather_groups(&commands[i], KC_ONLY_IN_NETWORK);
    }
    commands[STEPS].end = KC_NETWORK_STEP_COUNT;
    commands[STEPS].command = (kc_command){
        .name = "network",
        .summary = "go from a matrix to a tested network and a report, in one command",
        .synopsis = "--input MATRIX [--amx TABLE] --output DIR [OPTIONS]",
        .description =
            "Reads and prepares the matrix, finds each gene's nearest partners, keeps the edges "
            "within a false discovery rate, tests them against the samples' annotations, and finds "
            "modules. It says which choices it made, and why. DIR gets network.h5, edges.tsv, "
            "nodes.tsv, network.graphml and report.html. Given a network from kincc similarity or "
            "merge in place of the matrix, it does the remaining steps.\n"
            "Run again, it skips the steps whose inputs and options have not changed. Under mpirun "
            "the ranks share the scoring and the shuffles.",
    };
    gather_groups(&commands[STEPS], KC_ONLY_ALONE);
}

const kc_command *kc_steps_command(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_commands);
    for (int i = 0; i <= STEPS; i++)
        if (commands[i].command.summary && strcmp(commands[i].command.name, name) == 0)
            return &commands[i].command;
    return NULL;
}

kc_status kc_step_run(kc_step_call *call, kc_error *error)
{
    kc_status status = call->step->run(call, error);
    /* Find a full disk before any old file is replaced, so that they stay a set. */
    for (kc_output *file = call->files; file < call->files + KC_STEP_MOST_FILES; file++)
        if (status == KC_OK && file->stream && fflush(file->stream) != 0)
            status = kc_output_fail(file->path, errno, error);
    for (kc_output *file = call->files; file < call->files + KC_STEP_MOST_FILES; file++)
        if (status == KC_OK && file->stream)
            status = kc_output_commit(file, error);
    return status;
}

kc_status kc_steps_protect_inputs(const kc_workflow *workflow, const kc_option_group *groups,
                                  const char *output, kc_error *error)
{
    KC_FOR_OPTIONS (group, option, groups) {
        const char *const *input = kc_options_field(workflow->settings, group, option);
        if (option->kind == KC_OPTION_INPUT && *input)
            KC_CHECK(kc_matrix_check_output(output, *input, error));
    }
    return KC_OK;
}
