#include "analysis/conditions/groups.h"

#include "io/text/clean.h"

#include <string.h>

/* The longest name that starts the text and is followed by `next`, or -1. */
static int32_t match(const kc_names *names, const char *text, char next)
{
    int32_t best = -1;
    for (int32_t i = 0; i < names->count; i++) {
        const char *name = kc_names_get(names, i);
        size_t length = strlen(name);
        if (strncmp(text, name, length) == 0 && text[length] == next &&
            (best < 0 || length > strlen(kc_names_get(names, best))))
            best = i;
    }
    return best;
}

static kc_status fail_on_column(const kc_annotations *annotations, const char *text,
                                kc_error *error)
{
    const kc_annotation *column;
    char *name = kc_memory_printf(error, "%.*s", (int)strcspn(text, ","), text);
    kc_status status = name ? kc_annotations_find(annotations, name, &column, error) : KC_FAILED;
    free(name);
    return status == KC_OK ? KC_USAGE : status;
}

static kc_status fail_on_label(const kc_groups *groups, const char *text, size_t length,
                               kc_error *error)
{
    kc_name_list known = {0};
    for (int32_t i = 0; i < groups->column->levels.count; i++)
        kc_name_list_add(&known, kc_clean_span(&groups->column->levels, i));
    return kc_fail_usage(error, "%s has no label '%.*s'; it has %s", groups->name, (int)length,
                         text, kc_name_list_text(&known));
}

kc_status kc_groups_parse(kc_groups *groups, const kc_annotations *annotations, const char *text,
                          int count, kc_error *error)
{
    const char *comma = strchr(text, ',');
    if (!comma || (count > 1 && !strchr(comma + 1, ',')))
        return kc_fail_usage(error, "'%s' is not %s", text,
                             count > 1 ? "COLUMN,A,B, such as Treatment,Control,Heat"
                                       : "COLUMN,LABEL, such as Treatment,Control");
    int32_t index = match(&annotations->names, text, ',');
    if (index < 0)
        return fail_on_column(annotations, text, error);
    *groups = (kc_groups){.name = kc_names_get(&annotations->names, index),
                          .column = &annotations->columns[index]};
    text += strlen(groups->name);
    for (int group = 0; group < count; group++) {
        bool is_last = group == count - 1;
        groups->levels[group] = match(&groups->column->levels, ++text, is_last ? '\0' : ',');
        if (groups->levels[group] < 0)
            return fail_on_label(groups, text, strcspn(text, is_last ? "" : ","), error);
        text += strlen(kc_groups_label(groups, group));
    }
    if (count > 1 && groups->levels[0] == groups->levels[1])
        return kc_fail_usage(error, "both groups are '%s'; name two labels",
                             kc_groups_label(groups, 0));
    return KC_OK;
}
