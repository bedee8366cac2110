#include "engine/scheduler.h"

/* Chunks lengthen as the run does, which keeps the journal's records few. */
static const double early_chunk_seconds = 0.25, late_chunk_seconds = 3, share_of_elapsed = 0.02;
/* They shorten towards the end, down to where a message would cost as much as the work. */
static const double shortest_chunk_seconds = 0.01;
/* Longer chunks are worth it only to fill a device. */
static const double longest_batch_seconds = 2;
static const double trial_chunk_seconds = 0.02, longest_trial_batch_seconds = 0.5;
static const double golden_ratio = 0.6180339887498949;
/* That the master should have to take: usually, and while chunks shorten. */
static const double results_per_second = 1000, most_results_per_second = 5000;
static const double greatest_delay_share = 0.01; /* of a chunk's time */
static const double greatest_growth = 16;        /* from one chunk to the next */
static const double overdue_factor = 4, overdue_grace_seconds = 2, race_margin_seconds = 0.05;
enum { ROWS_WORTH_ALIGNING = 4, DELAYS_AVERAGED = 32 };

static bool has_chunk(const kc_worker *worker)
{
    return kc_range_size(worker->chunk) > 0;
}

kc_status kc_scheduler_assign(kc_scheduler *scheduler, const kc_ranges *work, const kc_ranges *done,
                              double now, kc_error *error)
{
    kc_ranges_free(&scheduler->waiting);
    kc_ranges_free(&scheduler->done);
    scheduler->total_pairs = work->pairs;
    scheduler->started_at = now;
    for (size_t i = 0; i < done->count; i++)
        KC_CHECK(kc_ranges_add(&scheduler->done, done->items[i], error));
    for (size_t i = 0; i < work->count; i++)
        KC_CHECK(kc_ranges_add_except(&scheduler->waiting, work->items[i], done, error));
    scheduler->live_workers = 0;
    for (int w = 0; w < scheduler->worker_count; w++) {
        const kc_worker *worker = &scheduler->workers[w];
        scheduler->live_workers += !worker->is_retired;
        if (!worker->is_recalled)
            KC_CHECK(kc_ranges_remove(&scheduler->waiting, worker->chunk, error));
    }
    return KC_OK;
}

static double paced_size(const kc_scheduler *scheduler, const kc_worker *worker, double now)
{
    double usual = fmax(share_of_elapsed * (now - scheduler->started_at),
                        scheduler->live_workers / results_per_second);
    usual = fmax(usual, scheduler->delay / greatest_delay_share);
    usual = scheduler->is_trial ? trial_chunk_seconds
                                : fmin(fmax(usual, early_chunk_seconds), late_chunk_seconds);
    double shortest = fmax(fmax(shortest_chunk_seconds, 2 * scheduler->delay),
                           scheduler->live_workers / most_results_per_second);
    /* Workers that have yet to report are taken to be like the others. */
    double joint_rate = scheduler->summed_rate * scheduler->live_workers / scheduler->paced_workers;
    double left = (double)scheduler->waiting.pairs / fmax(joint_rate, worker->rate);
    double seconds = scheduler->live_workers > 1 ? fmin(usual, left / 2) : usual;
    double pairs = worker->rate * fmax(seconds, fmin(shortest, usual));
    pairs = fmin(pairs, greatest_growth * (double)worker->last_pairs);

    double longest = scheduler->is_trial ? longest_trial_batch_seconds : longest_batch_seconds;
    double batch =
        fmin((double)worker->batch_pairs, worker->rate * fmin(longest, fmax(left, seconds)));
    if (worker->bytes_per_pair > 0) {
        /* Half, as a chunk that turns out denser is cut short. */
        double fitting = (double)worker->chunk_bytes / 2 / worker->bytes_per_pair;
        pairs = fmin(pairs, fitting);
        batch = fmin(batch, 1.5 * fitting);
    }
    return fmax(pairs, batch);
}

static int64_t chunk_size(const kc_scheduler *scheduler, const kc_worker *worker, double now)
{
    if (worker->rate > 0)
        return (int64_t)fmax(1, fmin(paced_size(scheduler, worker, now), 0x1p61));
    int64_t fair_share = scheduler->waiting.pairs / (2 * (int64_t)scheduler->live_workers);
    return KC_MAX(1, KC_MIN(worker->batch_pairs / KC_FIRST_CHUNK_DIVISOR, fair_share));
}

/* The lowest pairs, so that the writer can follow closely; but any in a trial. */
static kc_pair_range next_stretch(kc_scheduler *scheduler, int64_t size)
{
    const kc_pair_range *stretch = scheduler->waiting.items;
    if (!scheduler->is_trial)
        return *stretch;
    double place = fmod(0.5 + golden_ratio * (double)scheduler->chunks_dealt++, 1);
    int64_t skipped = (int64_t)(place * (double)(scheduler->waiting.pairs - 1));
    for (; skipped >= kc_range_size(*stretch); stretch++)
        skipped -= kc_range_size(*stretch);
    return (kc_pair_range){stretch->begin + skipped / size * size, stretch->end};
}

kc_status kc_scheduler_deal(kc_scheduler *scheduler, int worker_number, double now,
                            kc_pair_range *chunk, kc_error *error)
{
    kc_worker *worker = &scheduler->workers[worker_number];
    *chunk = (kc_pair_range){0, 0};
    worker->is_idle = scheduler->waiting.count == 0;
    if (worker->is_idle || worker->is_retired)
        return KC_OK;
    int64_t size = chunk_size(scheduler, worker, now);
    *chunk = next_stretch(scheduler, size);
    int64_t end = chunk->end;
    if (size < kc_range_size(*chunk)) {
        chunk->end = chunk->begin + size;
        int32_t row = kc_pair_at(chunk->end).source;
        if (size >= ROWS_WORTH_ALIGNING * (int64_t)row)
            chunk->end = KC_MIN(kc_pair_count(row + 1), end);
    }
    if (scheduler->most_pairs > 0)
        chunk->end = KC_MIN(chunk->end, chunk->begin + scheduler->most_pairs);
    worker->chunk = *chunk;
    worker->dealt_at = now;
    worker->is_recalled = false;
    if (scheduler->busy_workers++ == 0)
        scheduler->busy_since = now;
    return kc_ranges_remove(&scheduler->waiting, *chunk, error);
}

static kc_status recall(kc_scheduler *scheduler, kc_worker *worker, kc_error *error)
{
    if (worker->is_recalled)
        return KC_OK;
    worker->is_recalled = true;
    return kc_ranges_add_except(&scheduler->waiting, worker->chunk, &scheduler->done, error);
}

static void count_busy_time(kc_scheduler *scheduler, double now)
{
    scheduler->busy_seconds += now - scheduler->busy_since;
    scheduler->busy_since = now;
}

static void set_rate(kc_scheduler *scheduler, kc_worker *worker, double rate)
{
    scheduler->paced_workers += (rate > 0) - (worker->rate > 0);
    scheduler->summed_rate += rate - worker->rate;
    worker->rate = rate;
}

kc_status kc_scheduler_complete(kc_scheduler *scheduler, int worker_number, kc_effort effort,
                                double now, bool *is_new, kc_error *error)
{
    kc_worker *worker = &scheduler->workers[worker_number];
    int64_t pairs = effort.pairs;
    *is_new = false;
    if (!has_chunk(worker) || pairs < 1 || pairs > kc_range_size(worker->chunk))
        return KC_OK;
    kc_pair_range scored = {worker->chunk.begin, worker->chunk.begin + pairs};
    double seconds = fmax(effort.seconds, 1e-6);
    /* Within bounds, as one rank that was stopped for an hour says nothing of the others. */
    double delay = fmin(fmax(now - worker->dealt_at - seconds, 0),
                        4 * scheduler->delay + shortest_chunk_seconds);
    scheduler->delay += (delay - scheduler->delay) / DELAYS_AVERAGED;
    set_rate(scheduler, worker, (double)pairs / seconds);
    /* Density is forgotten slowly, as one sparse stretch says little about the next. */
    worker->bytes_per_pair =
        fmax((double)effort.edge_bytes / (double)pairs, worker->bytes_per_pair / 2);
    worker->last_pairs = KC_MAX(pairs, worker->last_pairs / 2);
    worker->busy_seconds += now - worker->dealt_at;
    if (!kc_scheduler_is_done(scheduler))
        count_busy_time(scheduler, now);
    scheduler->busy_workers--;

    *is_new = kc_ranges_overlap(&scheduler->done, scored) == 0;
    if (*is_new) {
        worker->pairs += pairs;
        worker->chunks++;
        worker->useful_seconds += seconds;
        KC_CHECK(kc_ranges_add(&scheduler->done, scored, error));
        KC_CHECK(kc_ranges_remove(&scheduler->waiting, scored, error));
    }
    KC_CHECK(recall(scheduler, worker, error)); /* whatever is left of it */
    worker->chunk = (kc_pair_range){0, 0};
    return KC_OK;
}

kc_status kc_scheduler_retire(kc_scheduler *scheduler, int device, double now, kc_error *error)
{
    for (int w = 0; w < scheduler->worker_count; w++) {
        kc_worker *worker = &scheduler->workers[w];
        if (worker->device != device || worker->is_retired)
            continue;
        if (has_chunk(worker)) {
            KC_CHECK(recall(scheduler, worker, error));
            count_busy_time(scheduler, now);
            scheduler->busy_workers--;
        }
        set_rate(scheduler, worker, 0);
        worker->chunk = (kc_pair_range){0, 0};
        worker->pairs = worker->chunks = 0;
        worker->useful_seconds = 0;
        worker->is_retired = true;
        scheduler->live_workers--;
    }
    return KC_OK;
}

static bool should_recall(const kc_worker *holder, const kc_worker *fastest_idle, double delay,
                          double now)
{
    double pairs = (double)kc_range_size(holder->chunk), taken = now - holder->dealt_at;
    double expected = delay + (holder->rate > 0 ? pairs / holder->rate : 0);
    if (taken > overdue_factor * expected + overdue_grace_seconds)
        return true;
    /* The later a chunk is, the longer it is likely to take yet. */
    double left = fabs(expected - taken);
    return fastest_idle && fastest_idle->rate > 0 && fastest_idle->device != holder->device &&
           left > 2 * (pairs / fastest_idle->rate + delay) + race_margin_seconds;
}

static bool is_free(const kc_worker *worker)
{
    return worker->is_idle && !worker->is_retired;
}

static const kc_worker *find_fastest_idle(const kc_scheduler *scheduler)
{
    const kc_worker *fastest = NULL;
    for (int w = 0; w < scheduler->worker_count; w++) {
        const kc_worker *worker = &scheduler->workers[w];
        if (is_free(worker) && (!fastest || worker->rate > fastest->rate))
            fastest = worker;
    }
    return fastest;
}

int kc_scheduler_next_idle(kc_scheduler *scheduler)
{
    while (scheduler->waiting.count > 0 && scheduler->cursor < scheduler->worker_count) {
        int w = (scheduler->fastest_idle + scheduler->cursor++) % scheduler->worker_count;
        if (is_free(&scheduler->workers[w]))
            return w;
    }
    return -1;
}

kc_status kc_scheduler_review(kc_scheduler *scheduler, double now, kc_error *error)
{
    const kc_worker *fastest_idle = find_fastest_idle(scheduler);
    scheduler->fastest_idle = fastest_idle ? (int)(fastest_idle - scheduler->workers) : 0;
    scheduler->cursor = 0;
    for (int w = 0; w < scheduler->worker_count && scheduler->live_workers > 1; w++) {
        kc_worker *worker = &scheduler->workers[w];
        if (has_chunk(worker) && !worker->is_recalled &&
            should_recall(worker, fastest_idle, scheduler->delay, now)) {
            scheduler->recalls++;
            KC_CHECK(recall(scheduler, worker, error));
        }
    }
    return KC_OK;
}

void kc_scheduler_wind_up(kc_scheduler *scheduler)
{
    scheduler->total_pairs -= scheduler->waiting.pairs;
    kc_ranges_free(&scheduler->waiting);
}

void kc_scheduler_free(kc_scheduler *scheduler)
{
    kc_ranges_free(&scheduler->waiting);
    kc_ranges_free(&scheduler->done);
}
