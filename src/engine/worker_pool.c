#include "engine/worker_pool.h"

#include "core/model/ranges.h"
#include "core/stop.h"
#include "core/wait.h"

#include <sys/resource.h>
#include <unistd.h>

enum { COURTEOUS_NICENESS = 19 };

typedef struct worker {
    kc_worker_pool *pool;
    int device, slot;
    pthread_t thread;
    pthread_cond_t has_chunk;
    kc_pair_range chunk; /* empty unless it is at work */
    kc_bytes message;
    struct worker *next_ready;
} worker;

struct kc_worker_pool {
    kc_local_devices local, *lender;
    atomic_bool has_failed[KC_MAX_DEVICES];
    bool is_withheld[KC_MAX_DEVICES]; /* from the lender, as its farewell told of a failure */
    kc_segment table;
    kc_run_job job;
    kc_budget budget;
    /* One each: a device that proves faulty must not have caused another's edges to be shed. */
    kc_top_filter *top_filters[KC_MAX_DEVICES];
    worker *workers;
    int worker_count, first_worker;

    pthread_mutex_t lock;
    pthread_cond_t has_news;
    worker *first_ready, **after_last_ready;
    int users; /* the last one frees the pool */
    bool is_closing;
    kc_status status;
    kc_error error;
};

static void leave(kc_worker_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    bool is_last = --pool->users == 0;
    pthread_mutex_unlock(&pool->lock);
    if (!is_last)
        return;
    for (int i = 0; i < pool->local.count; i++)
        kc_top_filter_free(pool->top_filters[i]);
    for (int w = 0; w < pool->worker_count; w++)
        kc_bytes_free(&pool->workers[w].message);
    kc_device_set_close(&pool->local);
    kc_segment_free(&pool->table);
    free(pool->workers);
    free(pool);
}

static kc_status score(worker *self, kc_pair_range range, kc_edges *edges, kc_error *error)
{
    kc_worker_pool *pool = self->pool;
    const kc_set_device *member = &pool->local.members[self->device];
    int number = pool->first_worker + (int)(self - pool->workers);
    kc_result_maker maker = {pool->table.data, &pool->job, member->author,
                             pool->top_filters[self->device], kc_clock_now()};
    kc_error fault;
    kc_status status =
        kc_device_score_some(pool->local.devices[self->device], self->slot, &range,
                             kc_budget_chunk_bytes(&pool->budget, member), edges, &fault);
    if (status == KC_OK && !kc_journal_record_can_hold(&pool->job, range, edges))
        status = kc_fail(&fault, "%s: it returned impossible edges", member->info.name);
    if (status != KC_OK) {
        pool->has_failed[self->device] = true;
        kc_message head = {.kind = KC_MESSAGE_DEVICE_FAULT, .worker = number};
        return kc_message_make(&self->message, head, &fault, sizeof fault, error);
    }

    return kc_message_make_result(&self->message, &maker, number, range, edges, error);
}

/* Empty once the pool is closing. */
static kc_pair_range await_chunk(worker *self)
{
    kc_worker_pool *pool = self->pool;
    pthread_mutex_lock(&pool->lock);
    while (kc_range_size(self->chunk) == 0 && !pool->is_closing)
        pthread_cond_wait(&self->has_chunk, &pool->lock);
    kc_pair_range chunk = pool->is_closing ? (kc_pair_range){0, 0} : self->chunk;
    pthread_mutex_unlock(&pool->lock);
    return chunk;
}

static void hand_in(worker *self, kc_status status, const kc_error *error)
{
    kc_worker_pool *pool = self->pool;
    pthread_mutex_lock(&pool->lock);
    self->chunk = (kc_pair_range){0, 0};
    if (status == KC_OK) {
        self->next_ready = NULL;
        *pool->after_last_ready = self;
        pool->after_last_ready = &self->next_ready;
    } else {
        pool->status = status;
        pool->error = *error;
    }
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&pool->has_news);
}

static void *work(void *argument)
{
    worker *self = argument;
    kc_edges edges = kc_edges_empty(self->pool->job.samples);
    if (self->pool->local.members[self->device].is_courteous)
        setpriority(PRIO_PROCESS, (id_t)gettid(), COURTEOUS_NICENESS);
    for (kc_pair_range chunk; kc_range_size(chunk = await_chunk(self)) > 0;) {
        kc_error error;
        kc_status status = score(self, chunk, &edges, &error);
        hand_in(self, status, &error);
    }
    kc_edges_free(&edges);
    leave(self->pool);
    return NULL;
}

static kc_status start_device(kc_worker_pool *pool, int device, kc_error *error)
{
    if (pool->budget.top_filter_bytes > 0)
        KC_CHECK(kc_top_filter_create(&pool->top_filters[device], kc_run_job_selection(&pool->job),
                                      pool->job.genes, pool->budget.top_filter_bytes, error));
    for (int slot = 0; slot < pool->local.members[device].plan.slots; slot++) {
        worker *self = &pool->workers[pool->worker_count];
        *self = (worker){
            .pool = pool, .device = device, .slot = slot, .has_chunk = PTHREAD_COND_INITIALIZER};
        KC_CHECK(kc_wait_start_thread(&self->thread, work, self, error));
        pool->worker_count++;
        pool->users++; /* no thread leaves before the pool closes */
    }
    return KC_OK;
}

kc_status kc_worker_pool_start(kc_worker_pool **started, kc_setup *setup, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(*started, 1, error));
    kc_worker_pool *pool = *started;
    *pool = (kc_worker_pool){.local = setup->local,
                             .lender = setup->request->devices,
                             .table = setup->table,
                             .job = setup->job,
                             .budget = setup->budget,
                             .first_worker = setup->device_set.first_local_worker,
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .has_news = PTHREAD_COND_INITIALIZER,
                             .after_last_ready = &pool->first_ready,
                             .users = 1};
    setup->local.count = 0;
    setup->table = (kc_segment){0};
    int slots = 0;
    for (int i = 0; i < pool->local.count; i++)
        slots += pool->local.members[i].plan.slots;
    KC_CHECK(KC_ALLOCATE(pool->workers, slots, error));
    for (int i = 0; i < pool->local.count; i++)
        KC_CHECK(start_device(pool, i, error));
    return KC_OK;
}

void kc_worker_pool_give(kc_worker_pool *pool, int worker_number, kc_pair_range chunk)
{
    worker *chosen = &pool->workers[worker_number - pool->first_worker];
    pthread_mutex_lock(&pool->lock);
    chosen->chunk = chunk;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&chosen->has_chunk);
}

kc_status kc_worker_pool_take(kc_worker_pool *pool, double seconds, kc_bytes *message,
                              kc_error *error)
{
    pthread_mutex_lock(&pool->lock);
    if (!pool->first_ready && seconds > 0)
        kc_wait_for(&pool->has_news, &pool->lock, seconds);
    kc_status status = pool->status;
    worker *ready = pool->first_ready;
    if (status != KC_OK) {
        *error = pool->error;
    } else if (ready) {
        *message = ready->message;
        ready->message = (kc_bytes){0};
        pool->first_ready = ready->next_ready;
        if (!pool->first_ready)
            pool->after_last_ready = &pool->first_ready;
    }
    pthread_mutex_unlock(&pool->lock);
    return status;
}

void kc_worker_pool_farewells(kc_worker_pool *pool, kc_farewell *farewells)
{
    size_t peak_memory = kc_machine_memory_use().peak;
    for (int i = 0; i < pool->local.count; i++) {
        pool->is_withheld[i] = pool->has_failed[i];
        farewells[i] = (kc_farewell){
            .has_totals = true, .has_failed = pool->is_withheld[i], .peak_memory = peak_memory};
    }
    pthread_mutex_lock(&pool->lock);
    for (const worker *each = pool->workers; each < pool->workers + pool->worker_count; each++)
        farewells[each->device].has_totals &= kc_range_size(each->chunk) == 0;
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->local.count; i++)
        if (farewells[i].has_totals)
            farewells[i].totals = kc_device_get_totals(pool->local.devices[i]);
}

static void put_back_devices(kc_worker_pool *pool, const bool *is_straggling)
{
    kc_local_devices *lender = pool->lender;
    for (int i = 0; i < pool->local.count; i++) {
        if (pool->is_withheld[i])
            continue;
        lender->members[lender->count] = pool->local.members[i];
        lender->devices[lender->count++] = is_straggling[i] ? NULL : pool->local.devices[i];
        if (!is_straggling[i])
            pool->local.devices[i] = NULL;
    }
}

void kc_worker_pool_close(kc_worker_pool *pool)
{
    if (!pool)
        return;
    bool has_stragglers = false, is_straggling[KC_MAX_DEVICES] = {false};
    for (worker *each = pool->workers; each < pool->workers + pool->worker_count; each++) {
        pthread_mutex_lock(&pool->lock);
        pool->is_closing = true;
        bool is_at_work = kc_range_size(each->chunk) > 0;
        pthread_mutex_unlock(&pool->lock);
        pthread_cond_signal(&each->has_chunk);
        if (is_at_work)
            pthread_detach(each->thread);
        else
            pthread_join(each->thread, NULL);
        has_stragglers |= is_at_work;
        is_straggling[each->device] |= is_at_work;
    }
    if (has_stragglers)
        kc_stop_leave_threads();
    if (pool->lender)
        put_back_devices(pool, is_straggling);
    leave(pool);
}
