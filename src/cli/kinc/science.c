#include "cli/kinc/science.h"

#include "core/json.h"
#include "io/text/number.h"
#include "io/text/span.h"

typedef struct {
    kc_params params;
} science;
#define SETTINGS science

static const kc_option flags[] = {
    KC_KINC_SCIENCE_FLAGS(params),
    KC_KINC_FLAG("gmm-model", CHOICE, params.gmm_model, .choices = kc_gmm_model_names,
                 .initial = "kinc"),
    {0},
};

static json_t *text_of(const kc_option *flag, const void *field)
{
    switch (flag->kind) {
    case KC_OPTION_CHOICE:
        return json_string(flag->choices[*(const int32_t *)field]);
    case KC_OPTION_BOOL:
        return json_string(*(const bool *)field ? "true" : "false");
    case KC_OPTION_INT:
        return json_sprintf("%d", *(const int32_t *)field);
    default:
        return json_sprintf("%.*g", kc_number_precision(*(const double *)field),
                            *(const double *)field);
    }
}

json_t *kc_kinc_science_describe(const kc_params *params)
{
    json_t *options = json_object();
    for (const kc_option *flag = flags; flag->name; flag++)
        kc_json_set(&options, flag->name, text_of(flag, (const char *)params + flag->offset));
    return options;
}

kc_status kc_kinc_science_recall(const json_t *options, kc_params *params, kc_error *error)
{
    static const char *const denials[] = {"false", "0", "", NULL};
    static const kc_option_group groups[] = {{"", flags, .offset = 0}, {0}};
    char words[KC_COUNT_OF(flags)][96], *argv[2 + KC_COUNT_OF(flags)] = {"", ""};
    int argc = 2;
    for (const kc_option *flag = flags; flag->name; flag++) {
        const char *text = json_string_value(json_object_get(options, flag->name));
        /* To KINC any other word is true, "no" too. We record only true and false. */
        if (text && flag->kind == KC_OPTION_BOOL)
            text = kc_span_among(kc_span_of(text), denials) ? "false" : "true";
        if (text) {
            snprintf(words[argc - 2], sizeof *words, "--%s=%s", flag->name, text);
            argv[argc] = words[argc - 2];
            argc++;
        }
    }
    kc_arguments arguments;
    *params = (kc_params){0};
    kc_status status = kc_options_parse(groups, argc, argv, params, &arguments, error);
    free(arguments.operands);
    return status == KC_OK ? kc_params_check(params, error) : status;
}
