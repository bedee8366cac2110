/* Joins the two closest clusters until one is left, updating distances by the formulas of Lance and
 * Williams. Each cluster remembers the closest of the later ones, and ties go to the earliest. */
#include "analysis/modules/links/component.h"

#include <math.h>

typedef struct {
    int32_t size; /* 0 once it has joined an earlier one */
    int32_t closest;
    double distance;
} cluster;

typedef struct {
    int32_t count;
    cluster *clusters;
    double *triangle;
} forest;

/* Where the distances from `first` to later clusters stand, less those clusters' numbers. */
static int64_t row_of(const forest *self, int64_t first)
{
    return first * self->count - (first + 1) * (first + 2) / 2;
}

static double *between(const forest *self, int32_t a, int32_t b)
{
    return &self->triangle[row_of(self, KC_MIN(a, b)) + KC_MAX(a, b)];
}

static void fill(forest *self, kc_link_component *component)
{
    const kc_graph *graph = component->graph;
    for (int64_t i = 0; i < (int64_t)self->count * (self->count - 1) / 2; i++)
        self->triangle[i] = 1;
    for (int32_t v = 0; v < component->vertex_count; v++) {
        int32_t vertex = component->vertices[v];
        kc_component_measure(component, vertex);
        for (int64_t i = graph->starts[vertex]; i < graph->starts[vertex + 1]; i++) {
            int64_t first = graph->starts[graph->neighbours[i]];
            int64_t end = first + component->passed[graph->neighbours[i]]++;
            for (int64_t j = first; j < end; j++)
                *between(self, component->link_of[i], component->link_of[j]) =
                    component->distances[graph->neighbours[j]];
        }
    }
}

static void find_closest(forest *self, int32_t first)
{
    int64_t row = row_of(self, first);
    cluster found = {self->clusters[first].size, first, INFINITY};
    for (int32_t other = first + 1; other < self->count; other++)
        if (self->triangle[row + other] < found.distance && self->clusters[other].size > 0) {
            found.closest = other;
            found.distance = self->triangle[row + other];
        }
    self->clusters[first] = found;
}

/* From the union of a and b to c, given the three sizes and the three distances. */
static double combine(kc_linkage linkage, double a, double b, double c, double ac, double bc,
                      double ab)
{
    switch (linkage) {
    case KC_LINKAGE_COMPLETE:
        return KC_MAX(ac, bc);
    case KC_LINKAGE_AVERAGE:
        return (a * ac + b * bc) / (a + b);
    case KC_LINKAGE_MCQUITTY:
        return (ac + bc) / 2;
    case KC_LINKAGE_MEDIAN:
        return (ac + bc - ab / 2) / 2;
    case KC_LINKAGE_CENTROID:
        return (a * ac + b * bc - a * b * ab / (a + b)) / (a + b);
    default:
        return ((a + c) * ac + (b + c) * bc - c * ab) / (a + b + c);
    }
}

static kc_link_join join_closest(forest *self, kc_linkage linkage)
{
    cluster *clusters = self->clusters;
    int32_t a = 0;
    for (int32_t c = 1; c < self->count; c++)
        if (clusters[c].distance < clusters[a].distance)
            a = c;
    int32_t b = clusters[a].closest;
    double height = clusters[a].distance;
    for (int32_t c = 0; c < self->count; c++) {
        if (clusters[c].size == 0 || c == a || c == b)
            continue;
        double *distance = between(self, a, c);
        *distance = combine(linkage, clusters[a].size, clusters[b].size, clusters[c].size,
                            *distance, *between(self, b, c), height);
        if (c < a && *distance < clusters[c].distance)
            clusters[c] = (cluster){clusters[c].size, a, *distance};
    }
    clusters[a].size += clusters[b].size;
    clusters[b] = (cluster){0, b, INFINITY};
    for (int32_t c = 0; c < b; c++)
        if (clusters[c].size > 0 && (clusters[c].closest == a || clusters[c].closest == b))
            find_closest(self, c);
    return (kc_link_join){a, b, rint(height * KC_HEIGHT_STEPS)};
}

kc_status kc_component_agglomerate(kc_link_component *component, kc_linkage linkage,
                                   kc_link_join **joins, int64_t *count, kc_error *error)
{
    kc_status status;
    forest self = {.count = component->links};
    *count = self.count - 1;
    KC_TRY(KC_ALLOCATE(*joins, self.count, error));
    KC_TRY(KC_ALLOCATE(self.clusters, self.count, error));
    self.triangle = kc_memory_aligned((size_t)(*count * self.count / 2), sizeof(double), error);
    KC_TRY(self.triangle ? KC_OK : KC_FAILED);
    fill(&self, component);
    for (int32_t link = self.count - 1; link >= 0; link--) {
        self.clusters[link].size = 1;
        find_closest(&self, link);
    }
    for (int64_t i = 0; i < *count; i++)
        (*joins)[i] = join_closest(&self, linkage);
cleanup:
    free(self.clusters);
    free(self.triangle);
    return status;
}
