/* Groups of a graph's vertices, which may overlap and need not hold them all. */
#ifndef KC_ANALYSIS_MODULES_COVER_H
#define KC_ANALYSIS_MODULES_COVER_H

#include "core/memory.h"

#include <stdint.h>

enum { KC_NO_GROUP = -1 };

/* Groups are in order of falling size, then of their vertices. A zeroed one is empty. */
typedef struct {
    int32_t count;
    int64_t *starts;   /* of each group, and the end of the last */
    int32_t *vertices; /* rising within a group */
} kc_cover;

/* The groups that each vertex is in, in any order and with any repeats. */
typedef struct {
    int32_t vertices, groups;
    const int64_t *starts; /* of each vertex's labels, and their end; NULL if each has one */
    int32_t *labels;       /* below `groups`, or KC_NO_GROUP */
} kc_labelling;

static inline int32_t kc_cover_size(const kc_cover *cover, int32_t group)
{
    return (int32_t)(cover->starts[group + 1] - cover->starts[group]);
}

static inline const int32_t *kc_cover_group(const kc_cover *cover, int32_t group)
{
    return cover->vertices + cover->starts[group];
}

/* Keeps the groups of `least` vertices or more, and gives the labels the new numbers. Free the
 * cover also after a failure. */
kc_status kc_cover_make(kc_cover *cover, kc_labelling *labelling, int32_t least,
                        kc_error *error) KC_MUST_USE;

void kc_cover_free(kc_cover *cover);

#endif
