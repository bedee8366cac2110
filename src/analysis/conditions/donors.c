#include "analysis/conditions/donors.h"

#include "core/stats/tails.h"

#include <math.h>

enum { LEAST_DONORS = 3 };

kc_status kc_donors_find_column(const kc_annotations *annotations, const kc_names *samples,
                                const char *name, const kc_annotation **column, kc_error *error)
{
    kc_status status = kc_annotations_find(annotations, name, column, error);
    if (status == KC_OK)
        status = kc_annotation_check_complete(*column, name, samples, error);
    if (status != KC_OK)
        kc_error_prefix(error, "--donor");
    return status;
}

kc_status kc_donors_group(kc_donors *donors, const kc_annotation *column, const int32_t *samples,
                          int32_t count, kc_error *error)
{
    int32_t levels = column->levels.count, *next;
    KC_CHECK(KC_ALLOCATE(donors->places, count, error));
    KC_CHECK(KC_ALLOCATE(donors->starts, levels + 1, error));
    KC_CHECK(KC_ALLOCATE(next, levels, error));
    for (int32_t place = 0; place < count; place++)
        next[column->codes[samples[place]]]++;
    for (int32_t level = 0; level < levels; level++) {
        int32_t size = next[level];
        next[level] = donors->starts[donors->count];
        if (size)
            donors->starts[++donors->count] = next[level] + size;
    }
    for (int32_t place = 0; place < count; place++)
        donors->places[next[column->codes[samples[place]]]++] = place;
    free(next);
    return KC_OK;
}

double kc_donors_mean(const kc_donors *donors, int32_t donor, const double *values)
{
    double sum = 0, count = 0;
    for (int32_t i = donors->starts[donor]; i < donors->starts[donor + 1]; i++)
        if (!isnan(values[donors->places[i]]))
            sum += values[donors->places[i]], count++;
    return count ? sum / count : NAN;
}

/* Measured from the first pair, so that a constant has no variance at all. */
typedef struct {
    double count, first_y, first_z, y, z, yy, yz, zz;
} sums;

static void add_pair(sums *self, double y, double z)
{
    if (self->count++ == 0)
        self->first_y = y, self->first_z = z;
    y -= self->first_y, z -= self->first_z;
    self->y += y, self->z += z;
    self->yy += y * y, self->yz += y * z, self->zz += z * z;
}

/* Leaves means, and sums of products around them. */
static sums centred(sums self)
{
    self.yy -= self.y * self.y / self.count;
    self.yz -= self.y * self.z / self.count;
    self.zz -= self.z * self.z / self.count;
    self.y = self.first_y + self.y / self.count;
    self.z = self.first_z + self.z / self.count;
    return self;
}

static double predict(kc_predictor by, int32_t place)
{
    if (!by.codes)
        return by.numbers[place];
    return by.codes[place] == by.missing ? NAN : (double)(by.codes[place] == by.label);
}

kc_donor_finding kc_donors_test(const kc_donors *donors, const double *values,
                                kc_predictor predictor)
{
    sums means = {0}, slopes = {0};
    for (int32_t donor = 0; donor < donors->count; donor++) {
        sums own = {0};
        for (int32_t i = donors->starts[donor]; i < donors->starts[donor + 1]; i++) {
            double y = values[donors->places[i]], z = predict(predictor, donors->places[i]);
            if (!isnan(y) && !isnan(z))
                add_pair(&own, y, z);
        }
        if (own.count == 0)
            continue;
        own = centred(own);
        add_pair(&means, own.y, own.z);
        if (own.zz > 0)
            add_pair(&slopes, own.yz / own.zz, 0);
    }
    bool is_paired = slopes.count >= LEAST_DONORS && 2 * slopes.count >= means.count;
    sums all = centred(is_paired ? slopes : means);
    kc_donor_finding found = {is_paired, (int32_t)all.count, NAN, NAN};
    if (is_paired && (all.yy > 0 || all.y != 0)) {
        /* The same t, as a correlation on one more degree of freedom. */
        found.r = all.y / sqrt(all.y * all.y + fmax(all.yy, 0) / all.count);
        found.log_p = kc_tail_correlation(found.r, all.count + 1);
    } else if (all.count >= LEAST_DONORS && all.yy > 0 && all.zz > 0) {
        found.r = fmax(-1, fmin(1, all.yz / sqrt(all.yy * all.zz)));
        found.log_p = kc_tail_correlation(found.r, all.count);
    }
    return found;
}

void kc_donors_free(kc_donors *donors)
{
    free(donors->places);
    free(donors->starts);
    *donors = (kc_donors){0};
}
