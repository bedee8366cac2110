#include "workflow/steps/second_cohort.h"

#include "core/json.h"
#include "workflow/steps.h"

enum { MOST_GROUPS = 16 };

/* Those that the step has in kincc network, with or without those that it only borrows. */
static void list_groups(kc_option_group *groups, bool with_borrowed)
{
    for (const kc_option_group *group = kc_prepare_step.groups; group->options; group++)
        if (!(group->use & KC_ONLY_ALONE) && (group->title || with_borrowed))
            *groups++ = *group;
}

json_t *kc_second_cohort_flags(const kc_arguments *arguments)
{
    static const char *const particular[] = {"top-variance", "samples", NULL};
    kc_option_group groups[MOST_GROUPS] = {{0}};
    json_t *flags = json_array();
    list_groups(groups, false);
    for (int i = 2; i < arguments->argc; i++) {
        const char *word = arguments->argv[i];
        if (strncmp(word, "--", 2) != 0)
            continue;
        kc_span name = {word + 2, strcspn(word + 2, "=")};
        KC_FOR_OPTIONS (group, option, groups) {
            if (!kc_span_equals(name, option->name) || kc_span_among(name, particular))
                continue;
            bool is_whole = option->kind == KC_OPTION_SWITCH || name.data[name.length];
            kc_json_append(&flags, json_sprintf("%s%s%s", word, is_whole ? "" : "=",
                                                is_whole ? "" : arguments->argv[i + 1]));
        }
    }
    return flags;
}

kc_status kc_second_cohort_read(kc_second_cohort *cohort, const json_t *flags, kc_error *error)
{
    kc_status status;
    const kc_step *step = &kc_prepare_step;
    kc_option_group groups[MOST_GROUPS] = {{0}};
    kc_arguments arguments = {0};
    kc_step_call call = {step, &cohort->workflow, .settings = NULL};
    int argc = 2;
    const char **argv = NULL;
    cohort->workflow = (kc_workflow){&cohort->settings, &arguments, .facts = json_object()};
    list_groups(groups, true);
    KC_TRY(KC_ALLOCATE(argv, json_array_size(flags) + 3, error));
    argv[0] = "kincc", argv[1] = "network";
    for (size_t i = 0; i < json_array_size(flags); i++)
        if (json_is_string(json_array_get(flags, i)))
            argv[argc++] = json_string_value(json_array_get(flags, i));
    call.settings = kc_memory_zeroed(1, step->settings_size, error);
    KC_TRY(call.settings ? KC_OK : KC_FAILED);
    KC_TRY(kc_options_parse(groups, argc, (char **)argv, call.settings, &arguments, error));
    KC_TRY(step->settle(&call, error));
    KC_TRY(step->check(&call, error));
cleanup:
    if (call.settings && step->release)
        step->release(call.settings);
    cohort->workflow.arguments = NULL;
    free(call.settings);
    free((void *)arguments.operands);
    free((void *)argv);
    return status;
}

void kc_second_cohort_free(kc_second_cohort *cohort)
{
    kc_workflow_free(&cohort->workflow);
    cohort->workflow = (kc_workflow){0};
}
