/* q is a step function of p. Sorted runs of p are merged from the largest down, and each step is
 * kept: in memory, or in the scratch file with the first of each block in memory. */
#include "core/stats/qvalues.h"

#include "core/scratch.h"
#include "core/stats/elementary.h"
#include "core/stats/sort.h"

#include <math.h>
#include <pthread.h>

enum { BLOCK_STEPS = 256, LEAST_RUN = 1024, LEAST_WINDOW = 64, LANES = 16 };

/* The q of this p, and of smaller ones down to the next step. */
typedef struct {
    double log_p, log_q;
} step;

struct kc_qvalues {
    pthread_mutex_t lock;
    kc_output place; /* only names the scratch file */
    kc_scratch scratch;
    double *pending;
    size_t pending_count, pending_capacity, run_length;
    int64_t count, runs;
    step *steps; /* falling */
    size_t held_steps, step_capacity;
    int64_t all_steps;
};

kc_status kc_qvalues_create(kc_qvalues **family, size_t memory, const char *beside, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(*family, 1, error));
    kc_qvalues *made = *family;
    pthread_mutex_init(&made->lock, NULL);
    made->scratch.output = &made->place;
    made->run_length = SIZE_MAX;
    if (!beside)
        return KC_OK;
    made->run_length = KC_MAX(memory / (sizeof(double) + sizeof(step)), LEAST_RUN);
    made->place.path = made->place.temporary = kc_memory_printf(error, "%s", beside);
    return made->place.path ? KC_OK : KC_FAILED;
}

static kc_status spill(kc_qvalues *family, kc_error *error)
{
    KC_CHECK(kc_sort_doubles(family->pending, family->pending_count, error));
    KC_CHECK(kc_scratch_append(&family->scratch, family->pending,
                               family->pending_count * sizeof(double), error));
    family->pending_count = 0;
    family->runs++;
    return KC_OK;
}

static kc_status add_one(kc_qvalues *family, double log_p, kc_error *error)
{
    if (family->pending_count == family->run_length)
        KC_CHECK(spill(family, error));
    if (family->pending_count == family->pending_capacity)
        KC_CHECK(kc_memory_reserve(&family->pending, &family->pending_capacity,
                                   family->pending_count + 1, sizeof(double), error));
    family->pending[family->pending_count++] = log_p;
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

int64_t kc_qvalues_count(const kc_qvalues *family)
{
    return family->count;
}

/* The walk from the largest p down. */
typedef struct {
    double tests, least_log_q;
    int64_t rank;
} descent;

static kc_status descend(kc_qvalues *family, descent *walk, double log_p, kc_error *error)
{
    step next = {log_p, log_p + kc_stats_log(walk->tests / (double)walk->rank--)};
    if (next.log_q >= walk->least_log_q)
        return KC_OK;
    walk->least_log_q = next.log_q;
    if (!family->runs || family->all_steps % BLOCK_STEPS == 0) {
        KC_CHECK(kc_memory_reserve(&family->steps, &family->step_capacity, family->held_steps + 1,
                                   sizeof next, error));
        family->steps[family->held_steps++] = next;
    }
    family->all_steps++;
    return family->runs ? kc_scratch_append(&family->scratch, &next, sizeof next, error) : KC_OK;
}

/* A run, read from its end: `held` values are in the window, and `unread` lie from `start` on. */
typedef struct {
    double *window;
    int64_t start, unread, held;
} cursor;

static kc_status refill(const kc_qvalues *family, cursor *run, int64_t window, kc_error *error)
{
    run->held = KC_MIN(window, run->unread);
    run->unread -= run->held;
    return kc_scratch_read(&family->scratch, (run->start + run->unread) * (int64_t)sizeof(double),
                           run->window, (size_t)run->held * sizeof(double), error);
}

static double top_of(const cursor *run)
{
    return run->window[run->held - 1];
}

static void sink(cursor *heap, int64_t count, int64_t at)
{
    for (int64_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && top_of(&heap[child + 1]) > top_of(&heap[child]);
        if (top_of(&heap[child]) <= top_of(&heap[at]))
            break;
        cursor parent = heap[at];
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

static kc_status merge_runs(kc_qvalues *family, descent *walk, kc_error *error)
{
    kc_status status;
    cursor *heap = NULL;
    double *windows = NULL;
    int64_t live = family->runs, length = (int64_t)family->run_length;
    int64_t window = KC_MAX(length / live, LEAST_WINDOW);
    KC_TRY(KC_ALLOCATE(heap, live, error));
    KC_TRY(KC_ALLOCATE(windows, live * window, error));
    for (int64_t i = live - 1; i >= 0; i--) {
        heap[i] = (cursor){windows + i * window, i * length,
                           KC_MIN(length, family->count - i * length), 0};
        KC_TRY(refill(family, &heap[i], window, error));
        sink(heap, live, i);
    }
    while (live > 0) {
        KC_TRY(descend(family, walk, top_of(heap), error));
        if (--heap->held == 0)
            KC_TRY(refill(family, heap, window, error));
        if (heap->held == 0)
            *heap = heap[--live];
        sink(heap, live, 0);
    }
cleanup:
    free(heap);
    free(windows);
    return status;
}

kc_status kc_qvalues_finish(kc_qvalues *family, int64_t tests, kc_error *error)
{
    descent walk = {.tests = (double)KC_MAX(tests, family->count), .rank = family->count};
    if (family->runs) {
        KC_CHECK(spill(family, error));
        KC_CHECK(merge_runs(family, &walk, error));
    }
    KC_CHECK(kc_sort_doubles(family->pending, family->pending_count, error));
    while (family->pending_count > 0)
        KC_CHECK(descend(family, &walk, family->pending[--family->pending_count], error));
    free(family->pending);
    family->pending = NULL;
    family->pending_capacity = 0;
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
    if (!above || !family->runs)
        return KC_OK;
    step block[BLOCK_STEPS];
    int64_t first = (int64_t)(above - 1) * BLOCK_STEPS;
    size_t count = (size_t)KC_MIN(BLOCK_STEPS, family->all_steps - first);
    int64_t offset = family->count * (int64_t)sizeof(double) + first * (int64_t)sizeof(step);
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
    free(family->pending);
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
