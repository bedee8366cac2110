#include "analysis/modules/impute.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

/* Neighbours are sought among at most so many donors, which bounds the time for each gene. */
enum { NEIGHBOURS = 10, MOST_DONORS = 1500 };

typedef struct {
    int count;
    const double *rows[NEIGHBOURS + 1];
    double distances[NEIGHBOURS + 1]; /* rising */
} neighbourhood;

static int32_t count_gaps(const double *row, int32_t samples)
{
    int32_t gaps = 0;
    for (int32_t s = 0; s < samples; s++)
        gaps += isnan(row[s]) != 0;
    return gaps;
}

static void consider(neighbourhood *nearest, const double *own, const double *row, int32_t samples)
{
    double sum = 0;
    int32_t both = 0;
    for (int32_t s = 0; s < samples; s++) {
        double difference = own[s] - row[s];
        if (!isnan(difference)) {
            sum += difference * difference;
            both++;
        }
    }
    double distance = both ? sum / both : INFINITY;
    int place = nearest->count;
    for (; place > 0 && nearest->distances[place - 1] > distance; place--) {
        nearest->distances[place] = nearest->distances[place - 1];
        nearest->rows[place] = nearest->rows[place - 1];
    }
    nearest->distances[place] = distance;
    nearest->rows[place] = row;
    nearest->count = KC_MIN(nearest->count + 1, NEIGHBOURS);
}

static double mean_of(const double *const *rows, int32_t count, int32_t sample)
{
    double sum = 0;
    int32_t present = 0;
    for (int32_t i = 0; i < count; i++)
        if (!isnan(rows[i][sample])) {
            sum += rows[i][sample];
            present++;
        }
    return present ? sum / present : NAN;
}

static void fill_from_neighbours(const double *own, double *filled, const double *const *donors,
                                 int32_t count, int32_t samples)
{
    neighbourhood nearest = {0};
    int32_t tried = KC_MIN(count, MOST_DONORS);
    for (int64_t i = 0; i < tried; i++)
        if (donors[i * count / tried] != own)
            consider(&nearest, own, donors[i * count / tried], samples);
    for (int32_t s = 0; s < samples; s++)
        if (isnan(own[s]))
            filled[s] = mean_of(nearest.rows, nearest.count, s);
}

static void fill_with_means(kc_profiles *filled, const double *const *rows, int32_t count)
{
    for (int32_t s = 0; s < filled->samples; s++) {
        double mean = mean_of(rows, count, s);
        for (int32_t g = 0; g < filled->genes; g++)
            if (isnan(kc_profiles_row(filled, g)[s]))
                kc_profiles_row(filled, g)[s] = mean;
    }
}

kc_status kc_impute(const kc_profiles *profiles, kc_profiles *filled, kc_error *error)
{
    const double **donors;
    int32_t count = 0, samples = profiles->samples;
    KC_CHECK(KC_ALLOCATE(donors, profiles->genes, error));
    memcpy(filled->values, profiles->values,
           (size_t)profiles->genes * (size_t)samples * sizeof(double));
    for (int32_t g = 0; g < profiles->genes; g++)
        if (2 * count_gaps(kc_profiles_row(profiles, g), samples) <= samples)
            donors[count++] = kc_profiles_row(profiles, g);
    for (int32_t i = 0; i < count; i++)
        if (count_gaps(donors[i], samples) > 0)
            fill_from_neighbours(donors[i], filled->values + (donors[i] - profiles->values), donors,
                                 count, samples);
    /* What is left takes its sample's mean: over the donors if they have it, else over all. */
    fill_with_means(filled, donors, count);
    for (int32_t g = 0; g < profiles->genes; g++)
        donors[g] = kc_profiles_row(profiles, g);
    fill_with_means(filled, donors, profiles->genes);
    free(donors);
    return KC_OK;
}
