#include "core/options.h"

#include "core/memory.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <xxhash.h>

bool kc_options_resemble(const char *typed, size_t typed_length, const char *known)
{
    enum { LONGEST = 40 };
    size_t known_length = strlen(known), distance[LONGEST + 1];
    if (known_length > LONGEST)
        return false;
    /* Levenshtein's distance, one row at a time. */
    for (size_t j = 0; j <= known_length; j++)
        distance[j] = j;
    for (size_t i = 1; i <= typed_length; i++) {
        size_t diagonal = distance[0]++;
        for (size_t j = 1; j <= known_length; j++) {
            size_t replaced = diagonal + (tolower((unsigned char)typed[i - 1]) != known[j - 1]);
            diagonal = distance[j];
            distance[j] = KC_MIN(replaced, KC_MIN(distance[j], distance[j - 1]) + 1);
        }
    }
    return distance[known_length] <= (known_length > 4 ? 2u : 1u);
}

kc_status kc_options_choose(const char *name, const char *const *choices, const char *text,
                            int32_t *index, kc_error *error)
{
    for (*index = 0; choices[*index]; ++*index)
        if (strcasecmp(text, choices[*index]) == 0)
            return KC_OK;
    kc_error_set(error, "--%s: '%s' is not one of %s", name, text, choices[0]);
    for (int i = 1; choices[i]; i++)
        kc_error_set(error, "%s, %s", error->message, choices[i]);
    return KC_USAGE;
}

static kc_status parse_bool(const kc_option *option, const char *text, bool *value, kc_error *error)
{
    static const char *const words[] = {"true", "false", "yes", "no", "on", "off", "1", "0", NULL};
    int32_t index;
    KC_CHECK(kc_options_choose(option->name, words, text, &index, error));
    *value = index % 2 == 0;
    return KC_OK;
}

static kc_status parse_number(const kc_option *option, const char *text, void *field,
                              kc_error *error)
{
    char *end;
    double value = strtod(text, &end);
    bool whole = option->kind != KC_OPTION_REAL;
    if (end == text || *end || isnan(value) || (whole && value != floor(value)))
        return kc_fail_usage(error, "--%s: '%s' is not a %s", option->name, text,
                             whole ? "whole number" : "number");
    /* Beyond 2^53 a double would silently stand for another whole number. */
    double limit = option->kind == KC_OPTION_INT ? INT32_MAX : whole ? 0x1p53 - 1 : INFINITY;
    double min = fmax(option->min, -limit), max = fmin(option->max, limit);
    if (value < min || value > max)
        return kc_fail_usage(error, "--%s: %s is out of range; give a value from %.16g to %.16g",
                             option->name, text, min, max);
    if (option->kind == KC_OPTION_INT)
        *(int32_t *)field = (int32_t)value;
    else if (option->kind == KC_OPTION_LONG)
        *(int64_t *)field = (int64_t)value;
    else
        *(double *)field = value;
    return KC_OK;
}

static kc_status parse_size(const kc_option *option, const char *text, size_t *bytes,
                            kc_error *error)
{
    static const char units[] = "KMGT";
    char *end;
    double value = strtod(text, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        value = ldexp(value, 10 * (int)(unit - units + 1));
        end += tolower((unsigned char)end[1]) == 'i' ? 2 : 1;
    }
    if (toupper((unsigned char)*end) == 'B')
        end++;
    if (*end || !(value >= 1 && value < 0x1p62))
        return kc_fail_usage(error, "--%s: '%s' is not a size; write it like 512M or 16G",
                             option->name, text);
    *bytes = (size_t)value;
    return KC_OK;
}

static kc_status add_text(const kc_option *option, const char *text, kc_option_texts *texts,
                          kc_error *error)
{
    if (texts->count == KC_MOST_TEXTS)
        return kc_fail_usage(error, "--%s may be given at most %d times", option->name,
                             KC_MOST_TEXTS);
    texts->items[texts->count++] = text;
    return *text ? KC_OK : kc_fail_usage(error, "--%s: the value is empty", option->name);
}

kc_status kc_options_set(const kc_option *option, const char *text, void *field, kc_error *error)
{
    switch (option->kind) {
    case KC_OPTION_SWITCH:
    case KC_OPTION_BOOL:
        return parse_bool(option, text, field, error);
    case KC_OPTION_SIZE:
        return parse_size(option, text, field, error);
    case KC_OPTION_CHOICE:
        return kc_options_choose(option->name, option->choices, text, field, error);
    case KC_OPTION_TEXT:
    case KC_OPTION_INPUT:
    case KC_OPTION_OUTPUT:
        *(const char **)field = text;
        return *text ? KC_OK : kc_fail_usage(error, "--%s: the value is empty", option->name);
    case KC_OPTION_TEXTS:
        return add_text(option, text, field, error);
    default:
        return parse_number(option, text, field, error);
    }
}

const kc_option *kc_options_find(const kc_option_group *groups, const char *name)
{
    KC_FOR_OPTIONS (group, option, groups)
        if (strcmp(option->name, name) == 0)
            return option;
    return NULL;
}

void *kc_options_value(const kc_option_group *groups, const void *settings, const char *name)
{
    KC_FOR_OPTIONS (group, option, groups)
        if (strcmp(option->name, name) == 0)
            return kc_options_field(settings, group, option);
    abort();
}

uint64_t kc_options_hash(const kc_option *option, const void *field, uint64_t hash)
{
    static const size_t sizes[] = {sizeof(bool),   sizeof(bool),   sizeof(int32_t), sizeof(int64_t),
                                   sizeof(double), sizeof(size_t), sizeof(int32_t)};
    if (option->kind < KC_OPTION_TEXT)
        return XXH3_64bits_withSeed(field, sizes[option->kind], hash);
    if (option->kind == KC_OPTION_TEXTS) {
        const kc_option_texts *texts = field;
        for (int i = 0; i < texts->count; i++)
            hash = XXH3_64bits_withSeed(texts->items[i], strlen(texts->items[i]), hash);
        return hash;
    }
    const char *text = *(const char *const *)field;
    return XXH3_64bits_withSeed(text, text ? strlen(text) : 0, hash);
}

static kc_status set_named(const kc_option_group *groups, const char *name, const char *text,
                           void *settings, kc_error *error)
{
    KC_FOR_OPTIONS (group, option, groups)
        if (strcmp(option->name, name) == 0)
            KC_CHECK(
                kc_options_set(option, text, kc_options_field(settings, group, option), error));
    return KC_OK;
}

kc_status kc_options_refuse_unless(bool applies, const kc_option *table, const char *needs,
                                   const kc_arguments *arguments, kc_error *error)
{
    for (; table->name && !applies; table++)
        if (kc_options_given(arguments, table->name))
            return kc_fail_usage(error, "--%s needs %s", table->name, needs);
    return KC_OK;
}

bool kc_options_given(const kc_arguments *arguments, const char *name)
{
    for (int i = 0; i < arguments->given_count; i++)
        if (strcmp(arguments->given[i], name) == 0)
            return true;
    return false;
}

static kc_status find_option(const kc_option_group *groups, const char *word,
                             const kc_option **found, kc_error *error)
{
    size_t dashes = strspn(word, "-");
    const char *name = word + dashes, *near = NULL;
    size_t length = strcspn(name, "=");
    KC_FOR_OPTIONS (group, option, groups) {
        bool same = strlen(option->name) == length && strncmp(option->name, name, length) == 0;
        *found = option;
        if (same && dashes == 2)
            return KC_OK;
        if (same || (!near && kc_options_resemble(name, length, option->name)))
            near = option->name;
    }
    kc_error_set(error, "unknown option %.*s", (int)(dashes + length), word);
    if (near)
        kc_error_set(error, "%s; did you mean --%s?", error->message, near);
    return KC_USAGE;
}

/* Takes the option at argv[*position], and its value. */
static kc_status take_option(const kc_option_group *groups, int *position, void *settings,
                             kc_arguments *arguments, kc_error *error)
{
    const kc_option *option;
    const char *word = arguments->argv[*position], *equals = strchr(word, '='), *text = "true";
    KC_CHECK(find_option(groups, word, &option, error));
    if (equals) {
        text = equals + 1;
    } else if (option->kind != KC_OPTION_SWITCH) {
        if (++*position == arguments->argc || strncmp(arguments->argv[*position], "--", 2) == 0)
            return kc_fail_usage(error, "--%s needs a value", option->name);
        text = arguments->argv[*position];
    }
    /* As in most programs the last value counts, so that a script can override its own defaults. */
    if (!kc_options_given(arguments, option->name) && arguments->given_count < KC_MAX_OPTIONS)
        arguments->given[arguments->given_count++] = option->name;
    return set_named(groups, option->name, text, settings, error);
}

kc_status kc_options_parse(const kc_option_group *groups, int argc, char **argv, void *settings,
                           kc_arguments *arguments, kc_error *error)
{
    *arguments = (kc_arguments){.argc = argc, .argv = argv};
    KC_CHECK(KC_ALLOCATE(arguments->operands, argc, error));
    bool options_ended = false;
    for (int i = 2; i < argc; i++) {
        if (options_ended || argv[i][0] != '-' || argv[i][1] == '\0')
            arguments->operands[arguments->operand_count++] = argv[i];
        else if (strcmp(argv[i], "--") == 0)
            options_ended = true;
        else
            KC_CHECK(take_option(groups, &i, settings, arguments, error));
    }
    KC_FOR_OPTIONS (group, option, groups) {
        bool is_given = kc_options_given(arguments, option->name);
        if (is_given && group->needs && !kc_options_given(arguments, group->needs))
            return kc_fail_usage(error, "--%s needs --%s", option->name, group->needs);
        if (!is_given && option->required)
            return kc_fail_usage(error, "--%s is required", option->name);
        if (!is_given && option->initial)
            KC_CHECK(set_named(groups, option->name, option->initial, settings, error));
    }
    return KC_OK;
}
