/* The partition density needs the number of vertices in every cluster of the dendrogram. In the
 * order of its leaves each cluster is a run, so a vertex counts once less for each two successive
 * links of it that the cluster holds. */
#include "analysis/modules/links/component.h"

enum { NEVER = INT32_MAX, NONE = -1 };

/* A link, in a union-find forest that is never compressed and so remembers its past. */
typedef struct {
    int32_t parent, joined; /* at which join it got that parent, or NEVER */
    int32_t next, last;     /* leaf; a root is its cluster's first */
    int32_t links, vertices;
} leaf;

static int32_t root_after(const leaf *leaves, int32_t link, int32_t join)
{
    while (leaves[link].joined <= join)
        link = leaves[link].parent;
    return link;
}

/* Leaves the joins that change something, each as the two roots, the one that stays first. */
static int32_t grow(leaf *leaves, kc_link_join *joins, int64_t count)
{
    int32_t kept = 0;
    for (int64_t i = 0; i < count; i++) {
        int32_t a = root_after(leaves, joins[i].first, kept);
        int32_t b = root_after(leaves, joins[i].second, kept);
        if (a == b)
            continue;
        int32_t stays = leaves[a].links >= leaves[b].links ? a : b, goes = stays == a ? b : a;
        leaves[goes].parent = stays;
        leaves[goes].joined = kept;
        leaves[leaves[stays].last].next = goes;
        leaves[stays].last = leaves[goes].last;
        leaves[stays].links += leaves[goes].links;
        joins[kept++] = (kc_link_join){stays, goes, joins[i].height};
    }
    return kept;
}

static int32_t join_of(const leaf *leaves, int32_t a, int32_t b)
{
    int32_t join = 0;
    while (a != b) {
        int32_t *earlier = leaves[a].joined < leaves[b].joined ? &a : &b;
        join = leaves[*earlier].joined;
        *earlier = leaves[*earlier].parent;
    }
    return join;
}

/* For each join, the vertices that both its clusters have. */
static void count_shared(const kc_link_component *component, const leaf *leaves, int32_t *shared)
{
    int32_t *latest = component->touched;
    for (int32_t i = 0; i < component->vertex_count; i++)
        latest[component->vertices[i]] = NONE;
    for (int32_t link = root_after(leaves, 0, NEVER - 1); link != NONE; link = leaves[link].next)
        for (int end = 0; end < 2; end++) {
            int32_t vertex = component->ends[link][end];
            if (latest[vertex] != NONE)
                shared[join_of(leaves, latest[vertex], link)]++;
            latest[vertex] = link;
        }
}

static double density_of(const leaf *root)
{
    double m = root->links, n = root->vertices;
    return n > 2 ? m * (m - n + 1) / ((n - 1) * (n - 2)) : 0;
}

/* The last join of the first height with the highest density, or NONE. */
static int32_t find_densest(leaf *leaves, const kc_link_join *joins, int32_t count,
                            const int32_t *shared)
{
    const double rounding = 1e-12 * count;
    double sum = 0, highest = 0;
    int32_t best = NONE;
    for (int32_t link = 0; link <= count; link++) {
        leaves[link].links = 1;
        leaves[link].vertices = 2;
    }
    for (int32_t i = 0; i < count; i++) {
        leaf *stays = &leaves[joins[i].first], *goes = &leaves[joins[i].second];
        double before = density_of(stays) + density_of(goes);
        stays->links += goes->links;
        stays->vertices += goes->vertices - shared[i];
        sum += density_of(stays) - before;
        if ((i + 1 == count || joins[i + 1].height != joins[i].height) &&
            sum > highest + rounding) {
            highest = sum;
            best = i;
        }
    }
    return best;
}

kc_status kc_component_cut(const kc_link_component *component, kc_link_join *joins, int64_t count,
                           int32_t *group_of, int32_t *groups, kc_error *error)
{
    kc_status status;
    leaf *leaves = NULL;
    int32_t *shared = NULL;
    KC_TRY(KC_ALLOCATE(leaves, component->links, error));
    KC_TRY(KC_ALLOCATE(shared, component->links, error));
    for (int32_t link = 0; link < component->links; link++) {
        leaves[link] = (leaf){link, NEVER, NONE, link, .links = 1};
        group_of[link] = KC_NO_GROUP;
    }
    int32_t kept = grow(leaves, joins, count);
    count_shared(component, leaves, shared);
    int32_t cut = find_densest(leaves, joins, kept, shared);
    for (int32_t link = 0; link < component->links; link++) {
        int32_t root = root_after(leaves, link, cut);
        if (root == link)
            continue;
        if (group_of[root] == KC_NO_GROUP)
            group_of[root] = (*groups)++;
        group_of[link] = group_of[root];
    }
cleanup:
    free(leaves);
    free(shared);
    return status;
}
