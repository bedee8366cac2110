/* Cells are first cut apart at clear gaps, as between cell types. What remains is halved again and
 * again. */
#include "analysis/prepare/pool_division.h"

#include <math.h>
#include <string.h>

enum { AXES = KC_MOST_STATE_AXES, BINS = 64, LEAST_TO_CUT = 30, FAR_WIDER = 4 };

/* The squared distance of two groups over the sum of their variances. The halves of a normal law
 * have 3.5, and those of a uniform one 6. */
#define CLEAR_GAP 6.5

typedef struct {
    double key;
    int32_t place; /* in order of name */
    int32_t cell;
} member;

/* Members that lie together. */
typedef struct {
    int32_t first, count;
} part;

typedef struct {
    const kc_cell_states *states;
    int32_t cells, size;
    member *members;
    int32_t *counts; /* of each part, at the place of its first member */
} divider;

typedef struct {
    double count, sum, squares;
} moments;

static void add_moments(moments *self, moments more, double sign)
{
    self->count += sign * more.count;
    self->sum += sign * more.sum;
    self->squares += sign * more.squares;
}

static double spread_of(moments self)
{
    return self.squares - self.sum * self.sum / self.count;
}

static int compare_members(const void *left, const void *right)
{
    const member *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : a->place - b->place;
}

static const float *scores_of(const divider *self, int32_t at)
{
    return self->states->scores + (size_t)self->members[at].cell * (size_t)self->states->axes;
}

static void cut(const divider *self, part whole, int axis, int32_t below)
{
    for (int32_t i = whole.first; self->states->axes && i < whole.first + whole.count; i++)
        self->members[i].key = scores_of(self, i)[axis];
    qsort(self->members + whole.first, (size_t)whole.count, sizeof(member), compare_members);
    self->counts[whole.first] = below;
    self->counts[whole.first + below] = whole.count - below;
}

static void fill_bins(const divider *self, part own, moments bins[AXES][BINS])
{
    float least[AXES], most[AXES];
    int axes = self->states->axes;
    for (int32_t i = 0; i < own.count; i++)
        for (int axis = 0; axis < axes; axis++) {
            float score = scores_of(self, own.first + i)[axis];
            least[axis] = i ? KC_MIN(least[axis], score) : score;
            most[axis] = i ? KC_MAX(most[axis], score) : score;
        }
    for (int32_t i = 0; i < own.count; i++)
        for (int axis = 0; axis < axes; axis++) {
            double score = (double)scores_of(self, own.first + i)[axis] - least[axis];
            double share = score > 0 ? score / ((double)most[axis] - least[axis]) : 0;
            add_moments(&bins[axis][KC_MIN((int)(share * BINS), BINS - 1)],
                        (moments){1, score, score * score}, 1);
        }
}

/* At the cut that leaves the least variance (Otsu 1979): how clear the gap is, and the cells below.
 */
static double find_gap(const moments bins[BINS], int32_t least_side, int32_t *count)
{
    moments below = {0}, above = {0};
    double best = INFINITY, gap = 0;
    for (int bin = 0; bin < BINS; bin++)
        add_moments(&above, bins[bin], 1);
    for (int bin = 0; bin < BINS; bin++) {
        add_moments(&below, bins[bin], 1);
        add_moments(&above, bins[bin], -1);
        if (KC_MIN(below.count, above.count) < least_side ||
            spread_of(below) + spread_of(above) >= best)
            continue;
        double distance = above.sum / above.count - below.sum / below.count;
        best = spread_of(below) + spread_of(above);
        gap = distance * distance /
              fmax(spread_of(below) / below.count + spread_of(above) / above.count, 1e-30);
        *count = (int32_t)below.count;
    }
    return gap;
}

static bool cut_at_gap(const divider *self, part own)
{
    if (own.count < KC_MAX(LEAST_TO_CUT, 2 * self->size))
        return false;
    moments bins[AXES][BINS] = {{{0}}};
    double clearest = CLEAR_GAP;
    int32_t below = 0, count = 0;
    int chosen = 0;
    fill_bins(self, own, bins);
    for (int axis = 0; axis < self->states->axes; axis++) {
        double gap = find_gap(bins[axis], self->size, &count);
        if (gap > clearest)
            clearest = gap, chosen = axis, below = count;
    }
    if (below)
        cut(self, own, chosen, below);
    return below;
}

/* Adds each axis's sum of squares, and returns the widest. */
static int add_spreads(const divider *self, part own, double spreads[AXES])
{
    moments sums[AXES] = {{0}};
    int widest = 0;
    for (int32_t i = own.first; i < own.first + own.count; i++)
        for (int axis = 0; axis < self->states->axes; axis++) {
            double score = scores_of(self, i)[axis];
            add_moments(&sums[axis], (moments){1, score, score * score}, 1);
        }
    for (int axis = 0; axis < self->states->axes; axis++) {
        spreads[axis] += spread_of(sums[axis]);
        widest = spreads[axis] > spreads[widest] ? axis : widest;
    }
    return widest;
}

/* If each part took its own widest axis, how finely one program is divided would depend on another,
 * and their ranks would correlate. So all take the same, unless their own is far wider. */
static bool halve_parts(const divider *self)
{
    double of_all[AXES] = {0};
    int common = -1;
    for (int32_t first = 0; first < self->cells; first += self->counts[first])
        if (self->counts[first] / self->size > 1)
            common = add_spreads(self, (part){first, self->counts[first]}, of_all);
    for (part own = {0}; common >= 0 && (own.first += own.count) < self->cells;) {
        double spreads[AXES] = {0};
        own.count = self->counts[own.first];
        int64_t pools = own.count / self->size;
        if (pools <= 1)
            continue;
        int widest = add_spreads(self, own, spreads);
        cut(self, own, spreads[widest] > FAR_WIDER * spreads[common] ? widest : common,
            (int32_t)(own.count * (pools / 2) / pools));
    }
    return common >= 0;
}

/* Into a part for each label. */
static kc_status sort_cells(const divider *self, const kc_names *cells, const kc_names *labels,
                            kc_error *error)
{
    kc_status status;
    int32_t *by_name = NULL, *by_label = NULL;
    KC_TRY(kc_names_sort(labels, &by_label, error));
    KC_TRY(kc_names_sort(cells, &by_name, error));
    for (int32_t i = 0, first = 0; i < cells->count; i++) {
        if (strcmp(kc_names_get(labels, by_label[i]), kc_names_get(labels, by_label[first])) != 0)
            first = i;
        self->counts[first]++;
        self->members[by_label[i]].key = first;
        self->members[by_label[i]].cell = by_label[i];
        self->members[by_name[i]].place = i;
    }
    qsort(self->members, (size_t)cells->count, sizeof(member), compare_members);
cleanup:
    free(by_label);
    free(by_name);
    return status;
}

kc_status kc_pools_divide(kc_pools *pools, const kc_cell_states *states, const kc_names *cells,
                          const kc_names *labels, int32_t size, kc_error *error)
{
    kc_status status;
    divider self = {.states = states, .cells = cells->count, .size = size};
    *pools = (kc_pools){0};
    KC_TRY(KC_ALLOCATE(self.members, self.cells, error));
    KC_TRY(KC_ALLOCATE(self.counts, self.cells, error));
    KC_TRY(KC_ALLOCATE(pools->cells, self.cells, error));
    KC_TRY(KC_ALLOCATE(pools->starts, self.cells + 1, error));
    KC_TRY(sort_cells(&self, cells, labels, error));
    for (int32_t first = 0; first < self.cells;)
        if (!cut_at_gap(&self, (part){first, self.counts[first]}))
            first += self.counts[first];
    while (halve_parts(&self))
        continue;
    for (int32_t first = 0; first < self.cells; first += self.counts[first])
        pools->starts[++pools->count] = first + self.counts[first];
    for (int32_t i = 0; i < self.cells; i++)
        pools->cells[i] = self.members[i].cell;
cleanup:
    free(self.members);
    free(self.counts);
    return status;
}

void kc_pools_free(kc_pools *pools)
{
    free(pools->cells);
    free(pools->starts);
    *pools = (kc_pools){0};
}
