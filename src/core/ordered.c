#include "core/ordered.h"

#include "core/memory.h"
#include "core/wait.h"

#include <stdbool.h>

struct kc_ordered {
    kc_ordered_plan plan;
    pthread_t *helpers;
    int helper_count;

    pthread_mutex_t lock; /* for all below */
    pthread_cond_t job_ready, job_finished;
    int named_threads;
    bool *is_worked; /* for each place in the window */
    int64_t added, taken, finished;
    bool is_finishing, is_closing;
    int64_t failed; /* the lowest job that did, or INT64_MAX */
    kc_status status;
    kc_error error;
};

/* Called with the lock held. Does half of one job; false if there is none to be had. */
static bool step(kc_ordered *queue, int thread)
{
    const kc_ordered_plan *plan = &queue->plan;
    bool finishes = queue->is_worked[queue->finished % plan->window] && !queue->is_finishing;
    int64_t end = KC_MIN(queue->added, queue->finished + plan->window);
    if (!finishes && (queue->taken == end || queue->status != KC_OK))
        return false;
    int64_t job = finishes ? queue->finished : queue->taken++;
    queue->is_finishing |= finishes;

    kc_error error;
    pthread_mutex_unlock(&queue->lock);
    kc_status status = finishes ? plan->finish(plan->context, job, &error)
                                : plan->work(plan->context, job, thread, &error);
    pthread_mutex_lock(&queue->lock);

    queue->is_worked[job % plan->window] = !finishes && status == KC_OK;
    if (status != KC_OK && job < queue->failed) {
        queue->failed = job;
        queue->status = status;
        queue->error = error;
    } else if (finishes) {
        queue->is_finishing = false;
        queue->finished++;
        if (queue->taken < queue->added)
            pthread_cond_signal(&queue->job_ready);
    }
    if (finishes || status != KC_OK)
        pthread_cond_signal(&queue->job_finished);
    return true;
}

static void *help(void *argument)
{
    kc_ordered *queue = argument;
    pthread_mutex_lock(&queue->lock);
    for (int thread = ++queue->named_threads; !queue->is_closing;)
        if (!step(queue, thread))
            pthread_cond_wait(&queue->job_ready, &queue->lock);
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

static kc_status start(kc_ordered **opened, kc_ordered_plan plan, int64_t count, kc_error *error)
{
    KC_CHECK(KC_ALLOCATE(*opened, 1, error));
    kc_ordered *queue = *opened;
    *queue = (kc_ordered){.plan = plan,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .job_ready = PTHREAD_COND_INITIALIZER,
                          .job_finished = PTHREAD_COND_INITIALIZER,
                          .added = count,
                          .failed = INT64_MAX};
    KC_CHECK(KC_ALLOCATE(queue->helpers, plan.threads, error));
    KC_CHECK(KC_ALLOCATE(queue->is_worked, plan.window, error));
    for (; queue->helper_count < plan.threads - 1; queue->helper_count++)
        KC_CHECK(kc_wait_start_thread(&queue->helpers[queue->helper_count], help, queue, error));
    return KC_OK;
}

kc_status kc_ordered_open(kc_ordered **queue, kc_ordered_plan plan, kc_error *error)
{
    return start(queue, plan, 0, error);
}

void kc_ordered_add(kc_ordered *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->added++;
    pthread_cond_signal(&queue->job_ready);
    pthread_mutex_unlock(&queue->lock);
}

kc_status kc_ordered_wait(kc_ordered *queue, int64_t pending, kc_error *error)
{
    pthread_mutex_lock(&queue->lock);
    while (queue->finished < KC_MIN(queue->added - pending, queue->failed))
        if (!step(queue, 0))
            pthread_cond_wait(&queue->job_finished, &queue->lock);
    kc_status status = queue->status;
    if (status != KC_OK)
        *error = queue->error;
    pthread_mutex_unlock(&queue->lock);
    return status;
}

void kc_ordered_close(kc_ordered *queue)
{
    if (!queue)
        return;
    pthread_mutex_lock(&queue->lock);
    queue->is_closing = true;
    pthread_cond_broadcast(&queue->job_ready);
    pthread_mutex_unlock(&queue->lock);
    for (int i = 0; i < queue->helper_count; i++)
        pthread_join(queue->helpers[i], NULL);
    free(queue->helpers);
    free(queue->is_worked);
    free(queue);
}

kc_status kc_ordered_run(kc_ordered_plan plan, int64_t count, kc_error *error)
{
    kc_ordered *queue;
    plan.threads = (int)KC_MAX(1, KC_MIN(plan.threads, count));
    kc_status status = start(&queue, plan, count, error);
    if (status == KC_OK)
        status = kc_ordered_wait(queue, 0, error);
    kc_ordered_close(queue);
    return status;
}
