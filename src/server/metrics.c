/* Metrics in Prometheus's text format. */
#include "config.h"

#include "core/clock.h"
#include "core/machine.h"
#include "server/connection_limit.h"
#include "server/queue.h"
#include "server/routes.h"

#include <sys/statvfs.h>

static const double bounds[] = {0.001, 0.005, 0.025, 0.05, 0.25, 1, 10, INFINITY};
enum { BUCKETS = KC_COUNT_OF(bounds), CODES = 600 };

static struct {
    atomic_llong buckets[BUCKETS], microseconds;
} durations[KC_MAX_ROUTES];
static atomic_llong answers[CODES];

void kc_metrics_record(const kc_call *call)
{
    answers[call->code % CODES]++;
    if (!call->route)
        return;
    double seconds = kc_clock_now() - call->started_at;
    int bucket = 0;
    while (seconds > bounds[bucket])
        bucket++;
    durations[call->route - kc_routes].buckets[bucket]++;
    durations[call->route - kc_routes].microseconds += llround(1e6 * seconds);
}

static void declare(FILE *stream, const char *name, const char *type, const char *help)
{
    fprintf(stream, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void print_gauge(FILE *stream, const char *name, const char *help, double value)
{
    declare(stream, name, "gauge", help);
    fprintf(stream, "%s %.0f\n", name, value);
}

static void print_requests(FILE *stream)
{
    const char *name = "kincc_http_request_duration_seconds";
    declare(stream, "kincc_http_responses_total", "counter", "Answers, by status code.");
    for (int code = 0; code < CODES; code++)
        if (answers[code])
            fprintf(stream, "kincc_http_responses_total{code=\"%d\"} %lld\n", code, answers[code]);
    declare(stream, name, "histogram", "From a request's headers to the start of its answer.");
    for (size_t i = 0; i < kc_route_count; i++) {
        char labels[128], bound[16];
        long long count = 0;
        snprintf(labels, sizeof labels, "method=\"%s\",route=\"%s\"", kc_routes[i].method,
                 kc_routes[i].path);
        for (int bucket = 0; bucket < BUCKETS; bucket++) {
            snprintf(bound, sizeof bound, "%g", bounds[bucket]);
            count += durations[i].buckets[bucket];
            fprintf(stream, "%s_bucket{%s,le=\"%s\"} %lld\n", name, labels,
                    isinf(bounds[bucket]) ? "+Inf" : bound, count);
        }
        fprintf(stream, "%s_sum{%s} %.6f\n%s_count{%s} %lld\n", name, labels,
                1e-6 * (double)durations[i].microseconds, name, labels, count);
    }
}

static kc_status print_metrics(kc_call *call, const void *unused, FILE *stream)
{
    static const char *const states[] = {"queued", "running", "done", "failed", "cancelled"};
    kc_database *database = call->server->database;
    struct statvfs disk;
    int64_t count;
    (void)unused;
    declare(stream, "kincc_build_info", "gauge", "The release.");
    fputs("kincc_build_info{version=\"" PACKAGE_VERSION "\"} 1\n", stream);
    declare(stream, "kincc_jobs", "gauge", "Jobs, by state.");
    for (size_t i = 0; i < KC_COUNT_OF(states); i++) {
        KC_CHECK(kc_database_count(database, "SELECT count(*) AS count FROM jobs WHERE state = ?",
                                   states[i], &count, &call->error));
        fprintf(stream, "kincc_jobs{state=\"%s\"} %lld\n", states[i], (long long)count);
    }
    KC_CHECK(kc_database_count(database, "SELECT count(*) AS count FROM networks", NULL, &count,
                               &call->error));
    print_gauge(stream, "kincc_networks", "Networks on offer.", (double)count);
    json_t *slots = kc_queue_list_slots(call->server->queue);
    print_gauge(stream, "kincc_devices", "Jobs that can run at once.",
                (double)json_array_size(slots));
    json_decref(slots);
    print_gauge(stream, "kincc_connections", "Open connections.", kc_connection_limit_taken());
    if (statvfs(".", &disk) == 0)
        print_gauge(stream, "kincc_state_free_bytes", "Room on the state folder's disk.",
                    (double)disk.f_bavail * (double)disk.f_frsize);
    kc_memory_use memory = kc_machine_memory_use();
    print_gauge(stream, "process_resident_memory_bytes", "The server's, without its jobs'.",
                (double)(memory.own + memory.shared));
    print_requests(stream);
    return KC_OK;
}

kc_status kc_api_metrics(kc_call *call)
{
    return kc_reply_printed(call, "text/plain; version=0.0.4; charset=utf-8", print_metrics, NULL);
}
