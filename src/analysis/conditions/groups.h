/* Groups of samples, named as COLUMN,LABEL[,LABEL...]. Either part may hold commas of its own. */
#ifndef KC_ANALYSIS_CONDITIONS_GROUPS_H
#define KC_ANALYSIS_CONDITIONS_GROUPS_H

#include "io/annotations/annotations.h"

enum { KC_GROUPS_REST = -2 }; /* as the first level: the samples with any label but the second */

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
    int32_t level = groups->levels[group];
    return level == KC_GROUPS_REST ? "the rest" : kc_names_get(&groups->column->levels, level);
}

static inline bool kc_groups_has(const kc_groups *groups, int group, int32_t sample)
{
    int32_t level = groups->column->codes[sample];
    return groups->levels[group] == KC_GROUPS_REST
               ? level != KC_ANNOTATION_MISSING && level != groups->levels[1]
               : level == groups->levels[group];
}

#endif
