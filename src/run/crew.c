#include "run/crew.h"

#include "model/ranges.h"
#include "run/stop.h"
#include "run/wait.h"

#include <sys/resource.h>
#include <unistd.h>

enum { COURTEOUS_NICENESS = 19 };

typedef struct worker {
    kc_crew *crew;
    int device, slot;
    pthread_t thread;
    pthread_cond_t has_chunk;
    kc_pair_range chunk; /* empty unless it is at work */
    kc_bytes message;
    struct worker *next_ready;
} worker;

struct kc_crew {
    kc_local_devices local, *lender;
    atomic_bool has_failed[KC_MAX_DEVICES];
    bool is_withheld[KC_MAX_DEVICES]; /* from the lender, as its farewell told of a failure */
    kc_segment table;
    kc_run_job job;
    kc_budget budget;
    /* One each: a device that proves faulty must not have caused another's edges to be shed. */
    kc_sieve *sieves[KC_MAX_DEVICES];
    worker *workers;
    int worker_count, first_worker;

    pthread_mutex_t lock;
    pthread_cond_t has_news;
    worker *first_ready, **after_last_ready;
    int users; /* the last one frees the crew */
    bool is_closing;
    kc_status status;
    kc_error error;
};

static void leave(kc_crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    bool is_last = --crew->users == 0;
    pthread_mutex_unlock(&crew->lock);
    if (!is_last)
        return;
    for (int i = 0; i < crew->local.count; i++)
        kc_sieve_free(crew->sieves[i]);
    for (int w = 0; w < crew->worker_count; w++)
        kc_bytes_free(&crew->workers[w].message);
    kc_roster_close(&crew->local);
    kc_segment_free(&crew->table);
    free(crew->workers);
    free(crew);
}

static kc_status score(worker *self, kc_pair_range range, kc_edges *edges, kc_error *error)
{
    kc_crew *crew = self->crew;
    const kc_seat *seat = &crew->local.seats[self->device];
    int number = crew->first_worker + (int)(self - crew->workers);
    kc_result_maker maker = {crew->table.data, &crew->job, seat->author, crew->sieves[self->device],
                             kc_clock_now()};
    kc_error fault;
    kc_status status =
        kc_device_score_some(crew->local.devices[self->device], self->slot, &range,
                             kc_budget_chunk_bytes(&crew->budget, seat), edges, &fault);
    if (status == KC_OK && !kc_record_can_hold(&crew->job, range, edges))
        status = kc_fail(&fault, "%s: it returned impossible edges", seat->info.name);
    if (status != KC_OK) {
        crew->has_failed[self->device] = true;
        kc_message head = {.kind = KC_MESSAGE_DEVICE_FAULT, .worker = number};
        return kc_message_make(&self->message, head, &fault, sizeof fault, error);
    }

    return kc_message_make_result(&self->message, &maker, number, range, edges, error);
}

/* Empty once the crew is closing. */
static kc_pair_range await_chunk(worker *self)
{
    kc_crew *crew = self->crew;
    pthread_mutex_lock(&crew->lock);
    while (kc_range_size(self->chunk) == 0 && !crew->is_closing)
        pthread_cond_wait(&self->has_chunk, &crew->lock);
    kc_pair_range chunk = crew->is_closing ? (kc_pair_range){0, 0} : self->chunk;
    pthread_mutex_unlock(&crew->lock);
    return chunk;
}

static void hand_in(worker *self, kc_status status, const kc_error *error)
{
    kc_crew *crew = self->crew;
    pthread_mutex_lock(&crew->lock);
    self->chunk = (kc_pair_range){0, 0};
    if (status == KC_OK) {
        self->next_ready = NULL;
        *crew->after_last_ready = self;
        crew->after_last_ready = &self->next_ready;
    } else {
        crew->status = status;
        crew->error = *error;
    }
    pthread_mutex_unlock(&crew->lock);
    pthread_cond_signal(&crew->has_news);
}

static void *work(void *argument)
{
    worker *self = argument;
    kc_edges edges = kc_edges_empty(self->crew->job.samples);
    if (self->crew->local.seats[self->device].is_courteous)
        setpriority(PRIO_PROCESS, (id_t)gettid(), COURTEOUS_NICENESS);
    for (kc_pair_range chunk; kc_range_size(chunk = await_chunk(self)) > 0;) {
        kc_error error;
        kc_status status = score(self, chunk, &edges, &error);
        hand_in(self, status, &error);
    }
    kc_edges_free(&edges);
    leave(self->crew);
    return NULL;
}

static kc_status start_device(kc_crew *crew, int device, kc_error *error)
{
    if (crew->budget.sieve_bytes > 0)
        KC_CHECK(kc_sieve_create(&crew->sieves[device], kc_run_job_selection(&crew->job),
                                 crew->job.genes, crew->budget.sieve_bytes, error));
    for (int slot = 0; slot < crew->local.seats[device].plan.slots; slot++) {
        worker *self = &crew->workers[crew->worker_count];
        *self = (worker){
            .crew = crew, .device = device, .slot = slot, .has_chunk = PTHREAD_COND_INITIALIZER};
        KC_CHECK(kc_wait_start_thread(&self->thread, work, self, error));
        crew->worker_count++;
        crew->users++; /* no thread leaves before the crew closes */
    }
    return KC_OK;
}

kc_status kc_crew_start(kc_crew **started, kc_setup *setup, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(*started, 1, error));
    kc_crew *crew = *started;
    *crew = (kc_crew){.local = setup->local,
                      .lender = setup->request->devices,
                      .table = setup->table,
                      .job = setup->job,
                      .budget = setup->budget,
                      .first_worker = setup->roster.first_local_worker,
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .has_news = PTHREAD_COND_INITIALIZER,
                      .after_last_ready = &crew->first_ready,
                      .users = 1};
    setup->local.count = 0;
    setup->table = (kc_segment){0};
    int slots = 0;
    for (int i = 0; i < crew->local.count; i++)
        slots += crew->local.seats[i].plan.slots;
    KC_CHECK(KC_ALLOCATE(crew->workers, slots, error));
    for (int i = 0; i < crew->local.count; i++)
        KC_CHECK(start_device(crew, i, error));
    return KC_OK;
}

void kc_crew_give(kc_crew *crew, int worker_number, kc_pair_range chunk)
{
    worker *chosen = &crew->workers[worker_number - crew->first_worker];
    pthread_mutex_lock(&crew->lock);
    chosen->chunk = chunk;
    pthread_mutex_unlock(&crew->lock);
    pthread_cond_signal(&chosen->has_chunk);
}

kc_status kc_crew_take(kc_crew *crew, double seconds, kc_bytes *message, kc_error *error)
{
    pthread_mutex_lock(&crew->lock);
    if (!crew->first_ready && seconds > 0)
        kc_wait_for(&crew->has_news, &crew->lock, seconds);
    kc_status status = crew->status;
    worker *ready = crew->first_ready;
    if (status != KC_OK) {
        *error = crew->error;
    } else if (ready) {
        *message = ready->message;
        ready->message = (kc_bytes){0};
        crew->first_ready = ready->next_ready;
        if (!crew->first_ready)
            crew->after_last_ready = &crew->first_ready;
    }
    pthread_mutex_unlock(&crew->lock);
    return status;
}

void kc_crew_farewells(kc_crew *crew, kc_farewell *farewells)
{
    size_t peak_memory = kc_machine_memory_use().peak;
    for (int i = 0; i < crew->local.count; i++) {
        crew->is_withheld[i] = crew->has_failed[i];
        farewells[i] = (kc_farewell){
            .has_totals = true, .has_failed = crew->is_withheld[i], .peak_memory = peak_memory};
    }
    pthread_mutex_lock(&crew->lock);
    for (const worker *each = crew->workers; each < crew->workers + crew->worker_count; each++)
        farewells[each->device].has_totals &= kc_range_size(each->chunk) == 0;
    pthread_mutex_unlock(&crew->lock);
    for (int i = 0; i < crew->local.count; i++)
        if (farewells[i].has_totals)
            farewells[i].totals = kc_device_get_totals(crew->local.devices[i]);
}

static void put_back_devices(kc_crew *crew, const bool *is_straggling)
{
    kc_local_devices *lender = crew->lender;
    for (int i = 0; i < crew->local.count; i++) {
        if (crew->is_withheld[i])
            continue;
        lender->seats[lender->count] = crew->local.seats[i];
        lender->devices[lender->count++] = is_straggling[i] ? NULL : crew->local.devices[i];
        if (!is_straggling[i])
            crew->local.devices[i] = NULL;
    }
}

void kc_crew_close(kc_crew *crew)
{
    if (!crew)
        return;
    bool has_stragglers = false, is_straggling[KC_MAX_DEVICES] = {false};
    for (worker *each = crew->workers; each < crew->workers + crew->worker_count; each++) {
        pthread_mutex_lock(&crew->lock);
        crew->is_closing = true;
        bool is_at_work = kc_range_size(each->chunk) > 0;
        pthread_mutex_unlock(&crew->lock);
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
    if (crew->lender)
        put_back_devices(crew, is_straggling);
    leave(crew);
}
