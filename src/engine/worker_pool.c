#include "engine/worker_pool.h"

#include "core/stop.h"
#include "core/wait.h"
#include "engine/chunk.h"

#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { COURTEOUS_NICENESS = 19 };

typedef struct worker {
    kc_worker_pool *pool;
    int device;
    kc_chunk_scorer scorer;
    pthread_t thread;
    pthread_cond_t has_chunk;
    kc_bytes chunk; /* empty unless it is at work */
    kc_bytes message;
    struct worker *next_ready;
} worker;

struct kc_worker_pool {
    kc_engine *engine; /* not for the threads, which may outlive it */
    kc_local_devices local;
    atomic_bool has_failed[KC_MAX_DEVICES];
    kc_segment *table;
    kc_order order;
    /* One each: a device that proves faulty must not have caused another's edges to be shed. */
    kc_top_filter *top_filters[KC_MAX_DEVICES];
    worker *workers, *first_workers[KC_MAX_DEVICES];
    int worker_count;

    pthread_mutex_t lock;
    kc_wait_event has_news;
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
    for (int w = 0; w < pool->worker_count; w++) {
        kc_bytes_free(&pool->workers[w].message);
        kc_bytes_free(&pool->workers[w].chunk);
    }
    kc_device_set_close(&pool->local);
    kc_segment_leave(pool->table);
    free(pool->workers);
    free(pool);
}

static kc_status score(worker *self, kc_error *error)
{
    kc_status status = kc_chunk_score(&self->scorer, &self->chunk, &self->message, error);
    if (status == KC_OK || !self->scorer.is_device_at_fault)
        return status;
    kc_message head = *kc_message_head(&self->chunk);
    head.kind = KC_MESSAGE_DEVICE_FAULT;
    self->pool->has_failed[self->device] = true;
    return kc_message_make(&self->message, head, error, sizeof *error, error);
}

/* False once the pool is closing. */
static bool await_chunk(worker *self)
{
    kc_worker_pool *pool = self->pool;
    pthread_mutex_lock(&pool->lock);
    while (self->chunk.length == 0 && !pool->is_closing)
        pthread_cond_wait(&self->has_chunk, &pool->lock);
    bool has_work = !pool->is_closing;
    pthread_mutex_unlock(&pool->lock);
    return has_work;
}

static void hand_in(worker *self, kc_status status, const kc_error *error)
{
    kc_worker_pool *pool = self->pool;
    pthread_mutex_lock(&pool->lock);
    kc_bytes_free(&self->chunk);
    if (status == KC_OK) {
        self->next_ready = NULL;
        *pool->after_last_ready = self;
        pool->after_last_ready = &self->next_ready;
    } else {
        pool->status = status;
        pool->error = *error;
    }
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&pool->has_news.condition);
}

static void *work(void *argument)
{
    worker *self = argument;
    if (self->scorer.member->is_courteous)
        setpriority(PRIO_PROCESS, (id_t)syscall(SYS_gettid), COURTEOUS_NICENESS);
    for (kc_error error; await_chunk(self);)
        hand_in(self, score(self, &error), &error);
    kc_chunk_scorer_free(&self->scorer);
    leave(self->pool);
    return NULL;
}

static kc_status start_device(kc_worker_pool *pool, int device, kc_error *error)
{
    const kc_order *order = &pool->order;
    const kc_set_device *member = &pool->local.members[device];
    if (order->budget.top_filter_bytes > 0)
        KC_CHECK(kc_top_filter_create(&pool->top_filters[device], kc_run_job_selection(&order->job),
                                      order->job.genes, order->budget.top_filter_bytes, error));
    pool->first_workers[device] = &pool->workers[pool->worker_count];
    for (int slot = 0; slot < member->plan.slots; slot++) {
        worker *self = &pool->workers[pool->worker_count];
        *self = (worker){.pool = pool,
                         .device = device,
                         .scorer = {order, pool->table->data, member, pool->local.devices[device],
                                    slot, .top_filter = pool->top_filters[device]},
                         .has_chunk = PTHREAD_COND_INITIALIZER};
        KC_CHECK(kc_wait_start_thread(&self->thread, work, self, error));
        pool->worker_count++;
        pool->users++; /* no thread leaves before the pool closes */
    }
    return KC_OK;
}

kc_status kc_worker_pool_start(kc_worker_pool **started, kc_engine *engine, const kc_order *order,
                               kc_segment *table, kc_error *error)
{
    KC_CHECK(kc_device_set_load(&engine->local, table->data, error));
    KC_CHECK(KC_ALLOCATE(*started, 1, error));
    kc_worker_pool *pool = *started;
    *pool = (kc_worker_pool){.engine = engine,
                             .local = engine->local,
                             .table = kc_segment_use(table),
                             .order = *order,
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .after_last_ready = &pool->first_ready,
                             .users = 1};
    kc_wait_init(&pool->has_news);
    memset(engine->local.devices, 0, sizeof engine->local.devices);
    int slots = 0;
    for (int i = 0; i < pool->local.count; i++)
        slots += pool->local.members[i].plan.slots;
    KC_CHECK(KC_ALLOCATE(pool->workers, slots, error));
    for (int i = 0; i < pool->local.count; i++)
        KC_CHECK(start_device(pool, i, error));
    return KC_OK;
}

void kc_worker_pool_give(kc_worker_pool *pool, kc_bytes *chunk)
{
    const kc_message *head = kc_message_head(chunk);
    worker *chosen = pool->first_workers[head->device - pool->engine->all.first_local] + head->slot;
    pthread_mutex_lock(&pool->lock);
    chosen->chunk = *chunk;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&chosen->has_chunk);
    *chunk = (kc_bytes){0};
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

void kc_worker_pool_close(kc_worker_pool *pool, kc_farewell farewells[KC_MAX_DEVICES])
{
    size_t peak_memory = kc_machine_memory_use().peak;
    for (int i = 0; i < KC_MAX_DEVICES; i++)
        farewells[i] =
            (kc_farewell){.has_totals = pool && i < pool->local.count && pool->local.devices[i],
                          .peak_memory = peak_memory};
    if (!pool)
        return;
    for (worker *each = pool->workers; each < pool->workers + pool->worker_count; each++) {
        pthread_mutex_lock(&pool->lock);
        pool->is_closing = true;
        bool is_at_work = each->chunk.length > 0;
        pthread_mutex_unlock(&pool->lock);
        pthread_cond_signal(&each->has_chunk);
        if (is_at_work) {
            pthread_detach(each->thread);
            kc_stop_leave_threads();
            farewells[each->device].has_totals = false;
        } else {
            pthread_join(each->thread, NULL);
        }
    }
    kc_local_devices *owner = &pool->engine->local;
    for (int i = 0; i < pool->local.count; i++) {
        owner->has_failed[i] |= farewells[i].has_failed = pool->has_failed[i];
        if (farewells[i].has_totals)
            farewells[i].totals = kc_device_get_totals(pool->local.devices[i]);
        if (farewells[i].has_totals && !owner->has_failed[i]) {
            owner->devices[i] = pool->local.devices[i];
            pool->local.devices[i] = NULL;
        }
    }
    leave(pool);
}
