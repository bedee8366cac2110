#include "analysis/inspect/diff/edge_sorter.h"

#include <string.h>

static int compare_edges(const void *left, const void *right)
{
    const kc_edge *a = left, *b = right;
    if (a->source != b->source)
        return a->source - b->source;
    if (a->target != b->target)
        return a->target - b->target;
    return a->cluster != b->cluster ? a->cluster - b->cluster : (a->r > b->r) - (a->r < b->r);
}

static kc_status fail_in(const char *folder, int cause, kc_error *error)
{
    return kc_fail(error,
                   "cannot sort the edges in %s: %s; set TMPDIR to a folder with room, or raise "
                   "--sort-memory",
                   folder, strerror(cause));
}

kc_status kc_edge_sorter_create(kc_edge_sorter **sorter, size_t payload_bytes, size_t memory,
                                kc_error *error)
{
    size_t record_bytes = KC_ROUND_UP(sizeof(kc_edge) + payload_bytes, _Alignof(kc_edge));
    size_t most_records = KC_MAX(memory / 2 / record_bytes, 1); /* qsort takes as much again */
    KC_CHECK(KC_ALLOCATE(*sorter, 1, error));
    kc_output *place = &(*sorter)->place;
    (*sorter)->records = (kc_sorter){record_bytes, most_records, compare_edges,
                                     .scratch = {.output = place, .fail = fail_in}};
    (*sorter)->payload_bytes = payload_bytes;
    place->path = (char *)kc_scratch_folder();
    place->temporary = kc_memory_printf(error, "%s/kincc-diff", place->path);
    return place->temporary ? KC_OK : KC_FAILED;
}

kc_status kc_edge_sorter_add(kc_edge_sorter *sorter, const kc_edge *edge, const uint8_t *payload,
                             kc_error *error)
{
    kc_edge *record = kc_sorter_add(&sorter->records, error);
    if (!record)
        return KC_FAILED;
    memset(record, 0, sorter->records.record_bytes);
    *record = *edge;
    if (payload)
        memcpy(record + 1, payload, sorter->payload_bytes);
    return KC_OK;
}

void kc_edge_sorter_free(kc_edge_sorter *sorter)
{
    if (!sorter)
        return;
    kc_sorter_free(&sorter->records);
    free(sorter->place.temporary);
    free(sorter);
}
