/* A network that is listed as text or GraphML, as diff reads it. */
#include "../fuzz.h"

#include "analysis/inspect/diff/listing.h"

KC_FUZZ_TARGET(listing)
{
    kc_error error;
    kc_name_index genes = {0};
    kc_listing listing = {.genes = &genes, .memory = 1 << 20};
    const void *record;
    if (kc_listing_read(&listing, kc_fuzz_file("listing", data, size), &error) == KC_OK &&
        listing.sorter)
        while (kc_sorter_next(&listing.sorter->records, &record, &error) == KC_OK && record) {
            const kc_edge *edge = record;
            assert(edge->source >= 0 && edge->target >= 0 && edge->source != edge->target);
        }
    kc_edge_sorter_free(listing.sorter);
    kc_name_index_free(&genes);
}
