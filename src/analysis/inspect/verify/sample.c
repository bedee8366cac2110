/* Each scattered row would cost a block to inflate. So the rows, and likewise the pairs, are cut
 * into equal strata, and each stratum's share is drawn from one run at a random place in it. */
#include "analysis/inspect/verify/sample.h"

#include "core/model/pairs.h"
#include "core/random.h"

enum { STRATA = 64, RUN_LENGTH = 4096, TRIES_FOR_ABSENT = 8 };

typedef struct {
    kc_pair_sample *sample;
    kc_network_reader *reader;
    kc_random random;
    kc_edges edges;
} drawing;

static kc_status add_pair(kc_pair_sample *sample, kc_pair pair, kc_error *error)
{
    KC_CHECK(kc_memory_reserve(&sample->pairs, &sample->capacity, sample->count + 1,
                               sizeof *sample->pairs, error));
    sample->pairs[sample->count++] = pair;
    return KC_OK;
}

static kc_pair_range stratum_of(int64_t total, int stratum)
{
    int64_t share = total / STRATA, rest = total % STRATA;
    return (kc_pair_range){share * stratum + rest * stratum / STRATA,
                           share * (stratum + 1) + rest * (stratum + 1) / STRATA};
}

static kc_pair_range choose_run(drawing *d, kc_pair_range stratum, int64_t least_length)
{
    int64_t length = KC_MIN(KC_MAX(least_length, RUN_LENGTH), stratum.end - stratum.begin);
    int64_t begin =
        stratum.begin + kc_random_below(&d->random, stratum.end - stratum.begin - length + 1);
    return (kc_pair_range){begin, begin + length};
}

/* Selection sampling (Knuth's Algorithm S): asked of each item in turn, it takes `*quota`. */
static bool takes(drawing *d, int64_t *quota, int64_t items_left)
{
    bool taken = kc_random_below(&d->random, items_left) < *quota;
    *quota -= taken;
    return taken;
}

static kc_status draw_stored(drawing *d, kc_pair_range stratum, int64_t quota, kc_error *error)
{
    kc_pair_range rows = choose_run(d, stratum, quota);
    KC_CHECK(kc_network_reader_rows(d->reader, rows.begin, rows.end, &d->edges, error));
    for (size_t i = 0; i < d->edges.count; i++) {
        const kc_edge *edge = &d->edges.items[i];
        if (takes(d, &quota, (int64_t)(d->edges.count - i)))
            KC_CHECK(add_pair(d->sample, (kc_pair){edge->source, edge->target}, error));
    }
    return KC_OK;
}

static kc_status draw_absent(drawing *d, kc_pair_range stratum, int64_t quota, kc_error *error)
{
    kc_pair_range run = choose_run(d, stratum, TRIES_FOR_ABSENT * quota);
    int64_t begin, end = kc_network_reader_info(d->reader)->edges;
    KC_CHECK(kc_network_reader_locate(d->reader, kc_pair_at(run.begin), &begin, error));
    if (run.end < kc_pair_count(kc_network_reader_info(d->reader)->genes.count))
        KC_CHECK(kc_network_reader_locate(d->reader, kc_pair_at(run.end), &end, error));
    KC_CHECK(kc_network_reader_rows(d->reader, begin, end, &d->edges, error));

    const kc_edge *edges = d->edges.items;
    int64_t absent = run.end - run.begin;
    for (size_t i = 0; i < d->edges.count; i++)
        absent -= i == 0 || edges[i].source != edges[i - 1].source ||
                  edges[i].target != edges[i - 1].target;
    size_t row = 0;
    for (int64_t number = run.begin; number < run.end && absent > 0; number++) {
        size_t first_row = row;
        while (row < d->edges.count &&
               kc_pair_number(edges[row].source, edges[row].target) == number)
            row++;
        if (row == first_row && takes(d, &quota, absent--))
            KC_CHECK(add_pair(d->sample, kc_pair_at(number), error));
    }
    return KC_OK;
}

static int compare_pairs(const void *left, const void *right)
{
    const kc_pair *a = left, *b = right;
    return a->source != b->source ? a->source - b->source : a->target - b->target;
}

static void sort_distinct(kc_pair_sample *sample)
{
    if (sample->count == 0)
        return;
    qsort(sample->pairs, sample->count, sizeof *sample->pairs, compare_pairs);
    size_t kept = 1;
    for (size_t i = 1; i < sample->count; i++)
        if (compare_pairs(&sample->pairs[i], &sample->pairs[kept - 1]) != 0)
            sample->pairs[kept++] = sample->pairs[i];
    sample->count = kept;
}

/* Reads the pairs' genes, and renumbers the pairs to match. */
static kc_status gather_genes(kc_pair_sample *sample, kc_network_reader *reader, kc_error *error)
{
    int32_t genes = kc_network_reader_info(reader)->genes.count, used = 0, *place;
    KC_CHECK(KC_ALLOCATE(sample->genes, genes, error));
    KC_CHECK(KC_ALLOCATE(place, genes, error));
    for (size_t i = 0; i < sample->count; i++)
        place[sample->pairs[i].source] = place[sample->pairs[i].target] = 1;
    for (int32_t gene = 0; gene < genes; gene++) {
        if (place[gene]) {
            place[gene] = used;
            sample->genes[used++] = gene;
        }
    }
    for (kc_pair *pair = sample->pairs; pair < sample->pairs + sample->count; pair++)
        *pair = (kc_pair){place[pair->source], place[pair->target]};
    free(place);
    return kc_network_reader_submatrix(reader, sample->genes, used, &sample->matrix, error);
}

kc_status kc_pair_sample_draw(kc_pair_sample *sample, kc_network_reader *reader, int64_t wanted,
                              uint64_t seed, kc_error *error)
{
    kc_status status = KC_OK;
    const kc_network_info *info = kc_network_reader_info(reader);
    drawing d = {.sample = sample, .reader = reader, .random = {seed}};
    for (int stratum = 0; stratum < STRATA; stratum++) {
        kc_pair_range share = stratum_of(wanted, stratum), rows = stratum_of(info->edges, stratum);
        kc_pair_range pairs = stratum_of(kc_pair_count(info->genes.count), stratum);
        int64_t quota = share.end - share.begin;
        if (rows.begin < rows.end)
            KC_TRY(draw_stored(&d, rows, quota, error));
        if (pairs.begin < pairs.end)
            KC_TRY(draw_absent(&d, pairs, quota, error));
    }
    sort_distinct(sample);
    KC_TRY(gather_genes(sample, reader, error));
cleanup:
    kc_edges_free(&d.edges);
    return status;
}

void kc_pair_sample_free(kc_pair_sample *sample)
{
    free(sample->pairs);
    free(sample->genes);
    kc_matrix_free(&sample->matrix);
    *sample = (kc_pair_sample){0};
}
