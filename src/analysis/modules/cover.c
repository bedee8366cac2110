#include "analysis/modules/cover.h"

#include <string.h>

typedef struct {
    int32_t label, size;
    int32_t last; /* the vertex that was added last, plus one */
    int32_t *vertices;
} draft;

static int64_t first_label(const kc_labelling *labelling, int32_t vertex)
{
    return labelling->starts ? labelling->starts[vertex] : vertex;
}

/* Only counts, until the drafts have room. */
static void gather(const kc_labelling *labelling, draft *drafts)
{
    for (int32_t v = 0; v < labelling->vertices; v++)
        for (int64_t i = first_label(labelling, v); i < first_label(labelling, v + 1); i++) {
            if (labelling->labels[i] == KC_NO_GROUP || drafts[labelling->labels[i]].last == v + 1)
                continue;
            draft *group = &drafts[labelling->labels[i]];
            group->last = v + 1;
            if (group->vertices)
                group->vertices[group->size] = v;
            group->size++;
        }
}

static int compare_drafts(const void *left, const void *right)
{
    const draft *a = left, *b = right;
    if (a->size != b->size)
        return b->size - a->size;
    for (int32_t i = 0; i < a->size; i++)
        if (a->vertices[i] != b->vertices[i])
            return a->vertices[i] - b->vertices[i];
    return a->label - b->label;
}

kc_status kc_cover_make(kc_cover *cover, kc_labelling *labelling, int32_t least, kc_error *error)
{
    kc_status status;
    draft *drafts = NULL;
    int32_t *pool = NULL, *number_of = NULL, groups = labelling->groups;
    int64_t total = 0, used = 0;
    *cover = (kc_cover){0};
    KC_TRY(KC_ALLOCATE(drafts, groups + 1, error));
    KC_TRY(KC_ALLOCATE(number_of, groups + 1, error));
    KC_TRY(KC_ALLOCATE(cover->starts, groups + 1, error));
    gather(labelling, drafts);
    for (int32_t g = 0; g < groups; g++)
        total += drafts[g].size;
    KC_TRY(KC_ALLOCATE(pool, total + 1, error));
    KC_TRY(KC_ALLOCATE(cover->vertices, total + 1, error));
    for (int32_t g = 0; g < groups; g++) {
        int32_t size = drafts[g].size;
        drafts[g] = (draft){.label = g, .vertices = pool + used};
        used += size;
        number_of[g] = KC_NO_GROUP;
    }
    gather(labelling, drafts);
    qsort(drafts, (size_t)groups, sizeof *drafts, compare_drafts);
    for (int32_t g = 0; g < groups && drafts[g].size >= least; g++) {
        memcpy(cover->vertices + cover->starts[g], drafts[g].vertices,
               (size_t)drafts[g].size * sizeof *pool);
        cover->starts[g + 1] = cover->starts[g] + drafts[g].size;
        number_of[drafts[g].label] = cover->count++;
    }
    for (int64_t i = 0; i < first_label(labelling, labelling->vertices); i++)
        if (labelling->labels[i] != KC_NO_GROUP)
            labelling->labels[i] = number_of[labelling->labels[i]];
    labelling->groups = cover->count;
cleanup:
    free(drafts);
    free(pool);
    free(number_of);
    return status;
}

void kc_cover_free(kc_cover *cover)
{
    free(cover->starts);
    free(cover->vertices);
    *cover = (kc_cover){0};
}
