/* A network that is listed as text, by KINC or by kincc extract: checks its edges and sorts them.
 */
#ifndef KC_ANALYSIS_INSPECT_DIFF_LISTING_H
#define KC_ANALYSIS_INSPECT_DIFF_LISTING_H

#include "analysis/inspect/diff/edge_sorter.h"
#include "analysis/inspect/diff/name_index.h"
#include "io/text/stream.h"

/* What is read of an edge. The first three are required. */
typedef enum {
    KC_FIELD_SOURCE,
    KC_FIELD_TARGET,
    KC_FIELD_R,
    KC_FIELD_CLUSTER,
    KC_FIELD_CLUSTERS,
    KC_FIELD_SIZE,
    KC_FIELD_SAMPLES,
    KC_FIELD_COUNT,
} kc_listing_field;

typedef struct {
    /* Set these, and zero the rest. */
    kc_name_index *genes;
    const kc_names *gene_order; /* names for genes that are listed by number; may be NULL */
    size_t memory;

    const char *layout; /* for people: "KINC export-cmx" */
    bool numbered;      /* its genes are numbers from 0 */
    bool decimal_comma;
    bool has_mixtures; /* some edge is one of several clusters */
    int32_t samples;   /* digits in a sample string; 0 if it has none */
    int64_t rows;
    float weakest;          /* the least |r| */
    kc_edge_sorter *sorter; /* NULL with no rows. A size or cluster that is not listed is 0. */
} kc_listing;

/* The path "-" means stdin. Free the sorter in any case. */
kc_status kc_listing_read(kc_listing *listing, const char *path, kc_error *error) KC_MUST_USE;

/* A sample string is stored as two digits to a byte. */
static inline size_t kc_listing_payload_bytes(const kc_listing *listing)
{
    return KC_DIVIDE_UP((size_t)listing->samples, 2);
}

static inline char kc_listing_code(const uint8_t *payload, int32_t sample)
{
    return (char)('0' + (payload[sample / 2] >> (sample % 2 * 4) & 15));
}

/* The rest is for the readers of the layouts, whose errors give the line and not the file. */

/* The field with this heading, or KC_FIELD_COUNT. */
kc_listing_field kc_listing_field_of(kc_span heading);

/* The data of a field that the file lacks is NULL. */
kc_status kc_listing_add(kc_listing *listing, const kc_span fields[KC_FIELD_COUNT],
                         kc_error *error) KC_MUST_USE;

kc_status kc_listing_read_columns(kc_listing *listing, kc_stream *stream,
                                  kc_error *error) KC_MUST_USE;
kc_status kc_listing_read_graphml(kc_listing *listing, kc_stream *stream,
                                  kc_error *error) KC_MUST_USE;

#endif
