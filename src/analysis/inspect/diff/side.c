#include "analysis/inspect/diff/side.h"

#include "core/model/exact.h"

/* Points `ahead` at the file's next edge, in joint numbers. */
static kc_status read_stored(kc_side *side, kc_error *error)
{
    side->ahead = NULL;
    for (int64_t row; side->batch_row == side->batch.count;
         side->batch_row = side->batch_offset = 0) {
        if (side->next_batch == kc_network_reader_batch_count(side->reader))
            return KC_OK;
        KC_CHECK(
            kc_network_reader_batch(side->reader, side->next_batch++, &side->batch, &row, error));
    }
    kc_edge edge = side->batch.items[side->batch_row++];
    int32_t first = side->joint_genes[edge.source], second = side->joint_genes[edge.target];
    edge.source = KC_MAX(first, second);
    edge.target = KC_MIN(first, second);
    side->renumbered = edge;
    side->ahead = &side->renumbered;
    side->ahead_payload = kc_edges_next_labels(&side->batch, &edge, &side->batch_offset);
    return KC_OK;
}

static kc_status read_ahead(kc_side *side, kc_error *error)
{
    if (!side->sorter)
        return side->reader ? read_stored(side, error) : KC_OK;
    const void *record;
    KC_CHECK(kc_sorter_next(&side->sorter->records, &record, error));
    side->ahead = record;
    side->ahead_payload = side->ahead ? (const uint8_t *)(side->ahead + 1) : NULL;
    return KC_OK;
}

static kc_status sort_stored(kc_side *side, size_t memory, kc_error *error)
{
    KC_CHECK(kc_edge_sorter_create(&side->sorter, side->payload_bytes, memory, error));
    for (;;) {
        KC_CHECK(read_stored(side, error));
        if (!side->ahead)
            return kc_sorter_finish(&side->sorter->records, error);
        KC_CHECK(kc_edge_sorter_add(side->sorter, side->ahead, side->ahead_payload, error));
    }
}

static bool keeps_order(const kc_side *side)
{
    for (int32_t g = 1; g < side->matrix.genes.count; g++)
        if (side->joint_genes[g] < side->joint_genes[g - 1])
            return false;
    return true;
}

kc_status kc_side_start(kc_side *side, const kc_name_index *genes, size_t memory, kc_error *error)
{
    if (!side->reader)
        side->payload_bytes = kc_listing_payload_bytes(&side->listing);
    else if (kc_side_has_mixtures(side))
        side->payload_bytes = kc_edges_label_bytes(side->info->samples.count);
    KC_CHECK(KC_ALLOCATE(side->payloads, KC_MAX_CLUSTERS * side->payload_bytes + 1, error));
    KC_CHECK(KC_ALLOCATE(side->codes, KC_MAX_CLUSTERS * side->samples + 1, error));

    side->sorter = side->listing.sorter;
    side->listing.sorter = NULL;
    if (side->reader && !keeps_order(side))
        KC_CHECK(sort_stored(side, memory, error));
    KC_CHECK(read_ahead(side, error));
    return kc_side_next(side, genes, error);
}

/* The tidy format repeats an edge for each test that it passed. */
static bool repeats_last(const kc_side *side)
{
    if (side->count == 0 || side->reader)
        return false;
    const kc_edge *last = &side->edges[side->count - 1];
    return last->cluster == side->ahead->cluster && last->r == side->ahead->r &&
           last->size == side->ahead->size &&
           memcmp(side->payloads + (side->count - 1) * side->payload_bytes, side->ahead_payload,
                  side->payload_bytes) == 0;
}

static bool has_other_cluster(const kc_side *side, const uint8_t *payload)
{
    for (int32_t s = 0; s < side->listing.samples; s++)
        if (kc_listing_code(payload, s) == '0')
            return true;
    return false;
}

/* Tables number both a whole pair and its first cluster 1. */
static bool may_be_whole_and_first(const kc_side *side)
{
    int last = side->count - 1;
    return !side->reader && side->ahead->cluster == 1 &&
           side->ahead->size != side->edges[last].size &&
           !(has_other_cluster(side, side->ahead_payload) &&
             has_other_cluster(side, side->payloads + last * side->payload_bytes));
}

static kc_status take_edge(kc_side *side, const kc_name_index *genes, kc_error *error)
{
    const kc_edge *edge = side->ahead;
    const char *problem = NULL;
    if (side->count == KC_MAX_CLUSTERS)
        problem = "have more edges than a pair can; is this more than one network?";
    else if (side->count > 0 && edge->cluster > 0 &&
             edge->cluster == side->edges[side->count - 1].cluster && !may_be_whole_and_first(side))
        problem = "have two different edges for one cluster; is this more than one network?";
    else if (!kc_side_knows(side, (kc_pair){edge->source, edge->target}))
        problem = "are not both in its matrix; give the matrix that the network was built from";
    if (problem)
        return kc_fail(error, "%s: %s and %s %s", kc_stream_name(side->path),
                       kc_names_get(&genes->names, edge->source),
                       kc_names_get(&genes->names, edge->target), problem);
    if (side->ahead_payload)
        memcpy(side->payloads + side->count * side->payload_bytes, side->ahead_payload,
               side->payload_bytes);
    side->edges[side->count++] = *edge;
    return KC_OK;
}

kc_status kc_side_next(kc_side *side, const kc_name_index *genes, kc_error *error)
{
    side->count = 0;
    while (side->ahead && (side->count == 0 || kc_edge_same_pair(side->ahead, side->edges))) {
        if (!repeats_last(side))
            KC_CHECK(take_edge(side, genes, error));
        KC_CHECK(read_ahead(side, error));
    }
    return KC_OK;
}

static void place_jointly(const kc_side *side, const char *own, int32_t count, char *codes)
{
    memset(codes, KC_CODE_MISSING, (size_t)side->samples);
    for (int32_t s = 0; s < count; s++)
        codes[side->joint_samples ? side->joint_samples[s] : s] = own[s];
}

void kc_side_compute_codes(const kc_side *side, const kc_edge *edge, const uint8_t *labels,
                           char *codes)
{
    char own[KC_MAX_SAMPLES];
    kc_edge local = kc_side_own_edge(side, *edge);
    kc_exact_codes(side->table, (kc_pair){local.source, local.target}, labels, own);
    place_jointly(side, own, side->matrix.samples.count, codes);
}

void kc_side_decode(kc_side *side)
{
    char own[KC_MAX_SAMPLES];
    for (int i = 0; kc_side_lists_samples(side) && i < side->count; i++) {
        char *codes = side->codes + (size_t)i * (size_t)side->samples;
        if (side->reader) {
            kc_side_compute_codes(side, &side->edges[i], kc_side_labels(side, i), codes);
            continue;
        }
        for (int32_t s = 0; s < side->listing.samples; s++)
            own[s] = kc_listing_code(side->payloads + i * side->payload_bytes, s);
        place_jointly(side, own, side->listing.samples, codes);
    }
}

void kc_side_close(kc_side *side)
{
    kc_edge_sorter_free(side->sorter);
    kc_edge_sorter_free(side->listing.sorter);
    kc_edges_free(&side->batch);
    kc_cutoffs_free(side->cutoffs);
    kc_network_reader_close(side->reader);
    kc_matrix_free(&side->matrix);
    free(side->table);
    free(side->joint_genes);
    free(side->joint_samples);
    free(side->own_genes);
    free(side->payloads);
    free(side->codes);
    *side = (kc_side){0};
}
