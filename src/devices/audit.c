#include "devices/audit.h"

#include "core/clock.h"
#include "core/model/exact.h"
#include "core/random.h"
#include "devices/cpu/processor.h"

#define AUDIT_SHARE 0.01 /* of the time spent on scoring */
#define REMEDY "check the device and its driver with kincc doctor"

enum { MOST_SAMPLED = 1024, CORE_PAIRS = 128, CANARY_TRIES = 64 };

size_t kc_auditor_bytes(const kc_gene_table *table)
{
    size_t edge_bytes = sizeof(kc_edge) + kc_edges_label_bytes(table->job.samples);
    return kc_core_bytes(table, CORE_PAIRS) +
           MOST_SAMPLED * (sizeof(int64_t) + sizeof(kc_pair) + 2 * edge_bytes);
}

kc_status kc_auditor_open(kc_auditor *auditor, const kc_device_info *device,
                          const kc_gene_table *table, kc_error *error)
{
    bool on_processor = device->backend == KC_BACKEND_SERIAL || device->backend == KC_BACKEND_CPU;
    kc_isa isa = on_processor ? KC_ISA_SCALAR : kc_processor_best_isa();
    *auditor =
        (kc_auditor){.least_sample = isa == KC_ISA_SCALAR ? 2 : 16, .seconds_per_pair = INFINITY};
    auditor->expected = auditor->found = kc_edges_empty(table->job.samples);
    KC_CHECK(KC_ALLOCATE(auditor->sample, MOST_SAMPLED, error));
    KC_CHECK(KC_ALLOCATE(auditor->pairs, MOST_SAMPLED, error));
    return kc_core_open(&auditor->core, table, isa, CORE_PAIRS, error);
}

kc_status kc_auditor_choose_canaries(kc_auditor *auditor, kc_canary_pairs *canaries,
                                     kc_error *error)
{
    const kc_gene_table *table = auditor->core.table;
    int64_t pairs = kc_pair_count(table->genes);
    kc_random random = {0};
    *canaries = (kc_canary_pairs){.edges = kc_edges_empty(table->job.samples)};
    for (int tried = 0; tried < KC_MIN(CANARY_TRIES, pairs) && canaries->count < KC_CANARY_PAIRS;
         tried++) {
        size_t before = canaries->edges.count;
        kc_pair *pair = &canaries->pairs[canaries->count];
        *pair = kc_pair_at(kc_random_below(&random, pairs));
        KC_CHECK(kc_core_score(&auditor->core, pair, 1, 1, &canaries->edges, error));
        canaries->count += canaries->edges.count > before;
    }
    return KC_OK;
}

kc_status kc_canary_pairs_check(const kc_canary_pairs *canaries, kc_edges *edges, kc_error *error)
{
    const kc_edges *known = &canaries->edges;
    if (canaries->count == 0)
        return KC_OK;
    if (edges->count >= known->count && edges->labels.length >= known->labels.length) {
        edges->count -= known->count;
        edges->labels.length -= known->labels.length;
        kc_edges tail = *known;
        tail.items = edges->items + edges->count;
        if (known->labels.length > 0)
            tail.labels.data = edges->labels.data + edges->labels.length;
        if (kc_edges_equal(&tail, known))
            return KC_OK;
    }
    return kc_fail(error, "the audit found wrong bits in a pair with a known answer; " REMEDY);
}

static int64_t number_of(const kc_edge *edge)
{
    return kc_pair_number(edge->source, edge->target);
}

static bool is_of_pair(const kc_edge *edge, kc_pair pair)
{
    return edge->source == pair.source && edge->target == pair.target;
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* Returns how many different pairs it drew, in order. Among every pair edges are rare, so half come
 * from the edges, which catches wrong ones, and half from the range, which catches lost ones. */
static int draw_sample(kc_auditor *auditor, const kc_pair *list, kc_pair_range range,
                       const kc_edges *edges, int wanted)
{
    kc_random random = {(uint64_t)range.begin};
    int count = 0;
    for (int i = 0; i < wanted; i++)
        auditor->sample[i] =
            i % 2 && edges->count > 0 && !list
                ? number_of(&edges->items[kc_random_below(&random, (int64_t)edges->count)])
                : range.begin + kc_random_below(&random, range.end - range.begin);
    qsort(auditor->sample, (size_t)wanted, sizeof *auditor->sample, compare_numbers);
    for (int i = 0; i < wanted; i++)
        if (count == 0 || auditor->sample[i] != auditor->sample[count - 1]) {
            int64_t number = auditor->sample[count] = auditor->sample[i];
            auditor->pairs[count++] = list ? list[number] : kc_pair_at(number);
        }
    return count;
}

/* Wrong gene numbers must be caught before anything is looked up by them. */
static kc_status check_order(const kc_pair *list, kc_pair_range range, const kc_edges *edges,
                             kc_error *error)
{
    int64_t previous = range.begin;
    size_t rows = 0;
    bool sound = true;
    for (const kc_edge *edge = edges->items; edge < edges->items + edges->count; edge++) {
        int64_t number = list ? previous : number_of(edge);
        while (list && number < range.end && !is_of_pair(edge, list[number]))
            number++;
        sound &= (edge->target >= 0) & (edge->target < edge->source) & (number >= previous);
        previous = number;
        rows += kc_edge_has_labels(edge);
    }
    if (!sound || previous >= range.end || rows * edges->label_bytes != edges->labels.length)
        return kc_fail(error, "the audit found edges that do not belong to their chunk; " REMEDY);
    return KC_OK;
}

static kc_status pick_edges(kc_auditor *auditor, const kc_pair *list, int count,
                            const kc_edges *edges, kc_error *error)
{
    size_t offset = 0;
    int64_t number = -1;
    int next = 0;
    kc_edges_clear(&auditor->found);
    for (const kc_edge *edge = edges->items; edge < edges->items + edges->count; edge++) {
        const uint8_t *labels = kc_edges_next_labels(edges, edge, &offset);
        if (!list)
            number = number_of(edge);
        else if (number < 0 || !is_of_pair(edge, list[number]) || edge->cluster <= edge[-1].cluster)
            while (++number < auditor->sample[count - 1] + 1 && !is_of_pair(edge, list[number]))
                continue;
        while (next < count && auditor->sample[next] < number)
            next++;
        if (next == count)
            break;
        if (auditor->sample[next] == number)
            KC_CHECK(kc_edges_add(&auditor->found, edge, labels, error));
    }
    return KC_OK;
}

static int affordable_pairs(const kc_auditor *auditor)
{
    return (int)KC_MIN(KC_MAX(auditor->credit / auditor->seconds_per_pair, auditor->least_sample),
                       MOST_SAMPLED);
}

static void pay(kc_auditor *auditor, double start)
{
    double spent = kc_clock_now() - start;
    auditor->credit -= spent;
    auditor->seconds += spent;
}

static kc_status check_sample(kc_auditor *auditor, const kc_pair *list, kc_pair_range range,
                              const kc_edges *edges, kc_error *error)
{
    double start = kc_clock_now();
    int count = draw_sample(auditor, list, range, edges, affordable_pairs(auditor));
    kc_edges_clear(&auditor->expected);
    KC_CHECK(kc_core_score(&auditor->core, auditor->pairs, count, 0, &auditor->expected, error));
    KC_CHECK(pick_edges(auditor, list, count, edges, error));
    if (!kc_edges_equal(&auditor->expected, &auditor->found))
        return kc_fail(
            error, "the audit computed %d of pairs %lld to %lld again, and got other bits; " REMEDY,
            count, (long long)range.begin, (long long)range.end - 1);
    auditor->seconds_per_pair = KC_MAX(kc_clock_now() - start, 1e-9) / count;
    auditor->audited_pairs += count;
    return KC_OK;
}

kc_status kc_auditor_check(kc_auditor *auditor, const kc_pair *list, kc_pair_range range,
                           const kc_edges *edges, double seconds, kc_error *error)
{
    double start = kc_clock_now();
    if (range.begin == range.end)
        return KC_OK;
    if (edges->count > 0)
        KC_CHECK(check_order(list, range, edges, error));
    auditor->credit += AUDIT_SHARE * seconds;
    if (auditor->credit > 0)
        KC_CHECK(check_sample(auditor, list, range, edges, error));
    pay(auditor, start);
    return KC_OK;
}

/* `edge` is the pair's, or NULL if it has none. */
static bool agrees(const kc_partner *best, kc_best_request request, int32_t target,
                   const kc_edge *edge)
{
    const kc_partner *last = &best[request.wanted - 1];
    for (const kc_partner *each = best; each <= last && each->size > 0; each++)
        if (each->gene == target)
            return edge && kc_as_word(edge->r) == kc_as_word(each->r) && edge->size == each->size;
    return !edge ||
           kc_partner_strength(edge->r, request.sign) <= kc_partner_strength(last->r, request.sign);
}

kc_status kc_auditor_check_best(kc_auditor *auditor, kc_best_request request,
                                const kc_partner *best, double seconds, kc_error *error)
{
    double start = kc_clock_now();
    const kc_gene_table *table = auditor->core.table;
    kc_random random = {(uint64_t)request.first};
    auditor->credit += AUDIT_SHARE * seconds;
    if (auditor->credit <= 0 || request.first == request.end)
        return KC_OK;
    int count = affordable_pairs(auditor);
    for (int i = 0; i < count; i++) {
        int32_t row = (int32_t)kc_random_below(&random, request.end - request.first);
        const kc_partner *own = best + (size_t)row * (size_t)request.wanted,
                         *drawn = own + kc_random_below(&random, request.wanted);
        kc_pair pair = {request.first + row, drawn->gene};
        if (i % 2 || drawn->size == 0)
            pair.target = (int32_t)((pair.source + 1 + kc_random_below(&random, table->genes - 1)) %
                                    table->genes);
        kc_edges_clear(&auditor->expected);
        KC_CHECK(kc_core_score(&auditor->core, &pair, 1, 0, &auditor->expected, error));
        kc_exact_settle(table, &auditor->expected, &(kc_borderline_counts){0, 0});
        if (!agrees(own, request, pair.target,
                    auditor->expected.count ? auditor->expected.items : NULL))
            return kc_fail(
                error, "the audit computed partners of gene %d again, and got other bits; " REMEDY,
                pair.source);
    }
    auditor->seconds_per_pair = KC_MAX(kc_clock_now() - start, 1e-9) / count;
    auditor->audited_pairs += count;
    pay(auditor, start);
    return KC_OK;
}

void kc_auditor_close(kc_auditor *auditor)
{
    kc_core_close(&auditor->core);
    free(auditor->sample);
    free(auditor->pairs);
    kc_edges_free(&auditor->expected);
    kc_edges_free(&auditor->found);
    *auditor = (kc_auditor){0};
}
