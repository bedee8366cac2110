/* q is a step function of p. The p are walked from the largest down, and each step is
 * kept: in memory, or in the scratch file with the first of each block in memory. */
#include "core/stats/qvalues.h"

#include "core/sorter.h"
#include "core/stats/elementary.h"
#include "core/stats/sort.h"

#include <math.h>
#include <pthread.h>

enum { BLOCK_STEPS = 256, LEAST_RUN = 1024, LANES = 16 };

/* The q of this p, and of smaller ones down to the next step. */
typedef struct {
    double log_p, log_q;
} step;

struct kc_qvalues {
    pthread_mutex_t lock;
    kc_output place;  /* only names the scratch file */
    kc_sorter sorter; /* of -log p, so that the largest p comes first */
    int64_t count;
    bool is_large; /* its steps go to the scratch file */
    kc_scratch scratch;
    step *steps; /* falling */
    size_t held_steps, step_capacity;
    int64_t all_steps;
};

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static kc_status sort_doubles(void *values, size_t count, kc_error *error)
{
    return kc_sort_doubles(values, count, error);
}

kc_status kc_qvalues_create(kc_qvalues **family, size_t memory, const char *beside, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(*family, 1, error));
    kc_qvalues *made = *family;
    pthread_mutex_init(&made->lock, NULL);
    made->scratch.output = &made->place;
    made->sorter = (kc_sorter){sizeof(double), SIZE_MAX, compare_doubles, sort_doubles,
                               .scratch.output = &made->place};
    if (!beside)
        return KC_OK;
    made->sorter.most_records = KC_MAX(memory / (sizeof(double) + sizeof(step)), LEAST_RUN);
    made->place.path = made->place.temporary = kc_memory_printf(error, "%s", beside);
    return made->place.path ? KC_OK : KC_FAILED;
}

static kc_status add_one(kc_qvalues *family, double log_p, kc_error *error)
{
    double *place = kc_sorter_add(&family->sorter, error);
    if (!place)
        return KC_FAILED;
    *place = -log_p;
    family->count++;
    return KC_OK;
}

kc_status kc_qvalues_add(kc_qvalues *family, const double *log_p, size_t count, size_t stride,
                         kc_error *error)
{
    kc_status status = KC_OK;
    pthread_mutex_lock(&family->lock);
    for (size_t i = 0; i < count && status == KC_OK; i++)
        if (!isnan(log_p[i * stride]))
            status = add_one(family, log_p[i * stride], error);
    pthread_mutex_unlock(&family->lock);
    return status;
}

static kc_status add_step(kc_qvalues *family, step next, kc_error *error)
{
    if (!family->is_large || family->all_steps % BLOCK_STEPS == 0) {
        KC_CHECK(kc_memory_reserve(&family->steps, &family->step_capacity, family->held_steps + 1,
                                   sizeof next, error));
        family->steps[family->held_steps++] = next;
    }
    family->all_steps++;
    return family->is_large ? kc_scratch_append(&family->scratch, &next, sizeof next, error)
                            : KC_OK;
}

kc_status kc_qvalues_finish(kc_qvalues *family, int64_t tests, kc_error *error)
{
    double all = (double)KC_MAX(tests, family->count), least_log_q = 0;
    family->is_large = (size_t)family->count > family->sorter.most_records;
    KC_CHECK(kc_sorter_finish(&family->sorter, error));
    for (int64_t rank = family->count; rank > 0; rank--) {
        const void *record;
        KC_CHECK(kc_sorter_next(&family->sorter, &record, error));
        double log_p = -*(const double *)record, log_q = log_p + kc_stats_log(all / (double)rank);
        if (log_q < least_log_q)
            KC_CHECK(add_step(family, (step){log_p, least_log_q = log_q}, error));
    }
    kc_sorter_free(&family->sorter);
    return KC_OK;
}

static size_t steps_at_or_above(const step *steps, size_t count, double log_p)
{
    size_t low = 0;
    for (; count > 1; count -= count / 2)
        low += steps[low + count / 2].log_p >= log_p ? count / 2 : 0;
    return low + (count == 1 && steps[low].log_p >= log_p);
}

/* Narrows several searches in step to one place each, so that their cache misses overlap. */
static void search_together(const kc_qvalues *family, const double *log_p, size_t lanes,
                            size_t stride, size_t *low)
{
    for (size_t count = family->held_steps; count > 1; count -= count / 2)
        for (size_t lane = 0; lane < lanes; lane++)
            low[lane] +=
                (family->steps[low[lane] + count / 2].log_p >= log_p[lane * stride]) * (count / 2);
}

static kc_status look_up_one(const kc_qvalues *family, double log_p, size_t low, double *log_q,
                             kc_error *error)
{
    size_t above = low + (family->held_steps > 0 && family->steps[low].log_p >= log_p);
    *log_q = isnan(log_p) ? NAN : above ? family->steps[above - 1].log_q : 0;
    if (!above || !family->is_large)
        return KC_OK;
    step block[BLOCK_STEPS];
    int64_t first = (int64_t)(above - 1) * BLOCK_STEPS;
    size_t count = (size_t)KC_MIN(BLOCK_STEPS, family->all_steps - first);
    int64_t offset = first * (int64_t)sizeof(step);
    KC_CHECK(kc_scratch_read(&family->scratch, offset, block, count * sizeof(step), error));
    *log_q = block[steps_at_or_above(block + 1, count - 1, log_p)].log_q;
    return KC_OK;
}

kc_status kc_qvalues_look_up(const kc_qvalues *family, const double *log_p, size_t count,
                             size_t stride, double *log_q, kc_error *error)
{
    for (size_t first = 0; first < count; first += LANES) {
        size_t lanes = KC_MIN(count - first, LANES), low[LANES] = {0};
        search_together(family, log_p + first * stride, lanes, stride, low);
        for (size_t lane = 0, at = first * stride; lane < lanes; lane++, at += stride)
            KC_CHECK(look_up_one(family, log_p[at], low[lane], &log_q[at], error));
    }
    return KC_OK;
}

void kc_qvalues_free(kc_qvalues *family)
{
    if (!family)
        return;
    pthread_mutex_destroy(&family->lock);
    kc_scratch_free(&family->scratch);
    free(family->place.path);
    kc_sorter_free(&family->sorter);
    free(family->steps);
    free(family);
}

kc_status kc_qvalues_adjust(const double *log_p, size_t count, int64_t tests, double *log_q,
                            kc_error *error)
{
    kc_status status;
    kc_qvalues *family = NULL;
    KC_TRY(kc_qvalues_create(&family, 0, NULL, error));
    KC_TRY(kc_qvalues_add(family, log_p, count, 1, error));
    KC_TRY(kc_qvalues_finish(family, tests, error));
    KC_TRY(kc_qvalues_look_up(family, log_p, count, 1, log_q, error));
cleanup:
    kc_qvalues_free(family);
    return status;
}
