#include "analysis/modules/links/overlap.h"

#include <stdbool.h>

typedef struct {
    int32_t *items;
    size_t count, capacity;
} list;

typedef struct {
    list vertices; /* empty once it has gone into another */
    int32_t into;
    int32_t bound;  /* no other group has more of its vertices; made exact only when it leads */
    int32_t shared; /* 0 between uses */
} group;

typedef struct {
    int32_t count;
    group *groups;
    list *homes;      /* by vertex: its groups */
    int32_t *leaders; /* a tournament: node i has children 2i and 2i + 1, and leaves from `count` */
} merger;

static kc_status append(list *to, int32_t item, kc_error *error)
{
    KC_CHECK(kc_memory_reserve(&to->items, &to->capacity, to->count + 1, sizeof item, error));
    to->items[to->count++] = item;
    return KC_OK;
}

static double share_of(const group *self)
{
    return self->vertices.count ? self->bound / (double)self->vertices.count : 0;
}

static void set_bound(merger *self, int32_t which, size_t bound)
{
    self->groups[which].bound = (int32_t)KC_MIN(bound, self->groups[which].vertices.count);
    for (size_t node = ((size_t)self->count + (size_t)which) / 2; node > 0; node /= 2) {
        int32_t a = self->leaders[2 * node], b = self->leaders[2 * node + 1];
        double lead = share_of(&self->groups[a]) - share_of(&self->groups[b]);
        self->leaders[node] = lead > 0 || (lead == 0 && a < b) ? a : b;
    }
}

/* The group that has most of this one's vertices; `*most` of them. */
static int32_t find_partner(merger *self, int32_t which, int32_t *most)
{
    const list *vertices = &self->groups[which].vertices;
    int32_t partner = which;
    *most = 0;
    for (size_t i = 0; i < vertices->count; i++) {
        const list *homes = &self->homes[vertices->items[i]];
        for (size_t j = 0; j < homes->count; j++) {
            int32_t other = homes->items[j], shared = ++self->groups[other].shared;
            if (other != which && (shared > *most || (shared == *most && other < partner))) {
                *most = shared;
                partner = other;
            }
        }
    }
    for (size_t i = 0; i < vertices->count; i++) {
        const list *homes = &self->homes[vertices->items[i]];
        for (size_t j = 0; j < homes->count; j++)
            self->groups[homes->items[j]].shared = 0;
    }
    return partner;
}

static kc_status move_vertex(merger *self, int32_t vertex, int32_t from, int32_t to,
                             kc_error *error)
{
    list *homes = &self->homes[vertex];
    size_t kept = 0;
    bool is_there = false;
    for (size_t i = 0; i < homes->count; i++) {
        is_there |= homes->items[i] == to;
        if (homes->items[i] != from)
            homes->items[kept++] = homes->items[i];
    }
    homes->count = kept;
    if (is_there)
        return KC_OK;
    KC_CHECK(append(homes, to, error));
    KC_CHECK(append(&self->groups[to].vertices, vertex, error));
    for (size_t i = 0; i < homes->count; i++)
        set_bound(self, homes->items[i], (size_t)self->groups[homes->items[i]].bound + 1);
    return KC_OK;
}

static kc_status merge_all(merger *self, double least, kc_error *error)
{
    while (share_of(&self->groups[self->leaders[1]]) >= least) {
        int32_t which = self->leaders[1], most, partner = find_partner(self, which, &most);
        group *leader = &self->groups[which];
        if (most == leader->bound) {
            for (size_t i = 0; i < leader->vertices.count; i++)
                KC_CHECK(move_vertex(self, leader->vertices.items[i], which, partner, error));
            leader->vertices.count = 0;
            leader->into = partner;
        }
        set_bound(self, which, (size_t)most);
    }
    return KC_OK;
}

static kc_status start(merger *self, const kc_cover *cover, int32_t vertices, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(self->groups, cover->count, error));
    self->count = cover->count;
    KC_CHECK(KC_ALLOCATE(self->homes, vertices, error));
    KC_CHECK(KC_ALLOCATE(self->leaders, 2 * (size_t)cover->count, error));
    for (int32_t g = 0; g < cover->count; g++) {
        self->groups[g].into = self->leaders[(size_t)cover->count + (size_t)g] = g;
        for (int64_t i = cover->starts[g]; i < cover->starts[g + 1]; i++) {
            KC_CHECK(append(&self->groups[g].vertices, cover->vertices[i], error));
            KC_CHECK(append(&self->homes[cover->vertices[i]], g, error));
        }
    }
    for (int32_t g = 0; g < cover->count; g++)
        set_bound(self, g, SIZE_MAX);
    return KC_OK;
}

static int32_t destination_of(group *groups, int32_t which)
{
    while (groups[which].into != which)
        which = groups[which].into = groups[groups[which].into].into;
    return which;
}

kc_status kc_overlap_merge(kc_labelling *labelling, double least, kc_error *error)
{
    kc_status status;
    kc_cover cover;
    merger self = {0};
    KC_TRY(kc_cover_make(&cover, labelling, 1, error));
    if (cover.count < 2)
        goto cleanup;
    KC_TRY(start(&self, &cover, labelling->vertices, error));
    KC_TRY(merge_all(&self, least, error));
    for (int64_t i = 0; i < labelling->starts[labelling->vertices]; i++)
        if (labelling->labels[i] != KC_NO_GROUP)
            labelling->labels[i] = destination_of(self.groups, labelling->labels[i]);
cleanup:
    for (int32_t g = 0; g < self.count; g++)
        free(self.groups[g].vertices.items);
    for (int32_t v = 0; self.homes && v < labelling->vertices; v++)
        free(self.homes[v].items);
    free(self.groups);
    free(self.homes);
    free(self.leaders);
    kc_cover_free(&cover);
    return status;
}
