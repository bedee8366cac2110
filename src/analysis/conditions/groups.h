/* Groups of samples, named as COLUMN,LABEL[,LABEL...]. Either part may hold commas of its own. */
#ifndef KC_ANALYSIS_CONDITIONS_GROUPS_H
#define KC_ANALYSIS_CONDITIONS_GROUPS_H

#include "io/annotations/annotations.h"

typedef struct {
    const char *name; /* of the column */
    const kc_annotation *column;
    int32_t levels[2];
} kc_groups;

/* `count` is 1 or 2. A usage error lists the columns or the labels that there are. */
kc_status kc_groups_parse(kc_groups *groups, const kc_annotations *annotations, const char *text,
                          int count, kc_error *error) KC_MUST_USE;

static inline const char *kc_groups_label(const kc_groups *groups, int group)
{
    return kc_names_get(&groups->column->levels, groups->levels[group]);
}

static inline bool kc_groups_has(const kc_groups *groups, int group, int32_t sample)
{
    return groups->column->codes[sample] == groups->levels[group];
}

#endif
