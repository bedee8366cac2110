#include "analysis/inspect/diff/listing.h"

#include "io/text/number.h"

#include <math.h>

#define LARGEST_R 2.0 /* KINC does not clamp r, and its rounding can take it far past 1 */

enum { PEEKED_BYTES = 256 };

kc_listing_field kc_listing_field_of(kc_span heading)
{
    /* KINC's own spelling comes first. */
    static const char *const headings[KC_FIELD_COUNT][4] = {
        {"Source"},
        {"Target"},
        {"Similarity_Score", "Similarity Score", "sc"},
        {"Cluster_Index", "Cluster Index", "Cluster"},
        {"Num_Clusters", "Num Clusters"},
        {"Cluster_Size", "Cluster Size", "Cluster_Samples"},
        {"Samples"},
    };
    int field = 0;
    while (field < KC_FIELD_COUNT && !kc_span_among(heading, headings[field]))
        field++;
    return (kc_listing_field)field;
}

static kc_status name_by_number(const kc_listing *listing, kc_span *name, kc_error *error)
{
    int64_t number;
    if (!kc_number_parse_count(*name, &number))
        return kc_fail(error, "'%.*s' is not a gene's number, as on the lines above",
                       KC_SHOW(*name));
    if (!listing->gene_order)
        return KC_OK;
    if (number >= listing->gene_order->count)
        return kc_fail(error,
                       "there is no gene number %.*s among the %d genes of the matrix; give this "
                       "network's own matrix with --matrix",
                       KC_SHOW(*name), listing->gene_order->count);
    *name = kc_span_of(kc_names_get(listing->gene_order, (int32_t)number));
    return KC_OK;
}

static kc_status read_gene(kc_listing *listing, kc_span name, int32_t *gene, kc_error *error)
{
    if (listing->numbered)
        KC_CHECK(name_by_number(listing, &name, error));
    if ((*gene = kc_name_index_find(listing->genes, name)) >= 0)
        return KC_OK;
    /* An apostrophe keeps a spreadsheet from taking a name for a formula. */
    if (name.length > 1 && name.data[0] == '\'' && strchr("=+-@", name.data[1]))
        name = kc_span_after(name, 1);
    if (name.length == 0)
        return kc_fail(error, "a gene has no name");
    for (size_t i = 0; i < name.length; i++)
        if ((unsigned char)name.data[i] < ' ')
            return kc_fail(error, "a gene's name holds a control character");
    return kc_name_index_add(listing->genes, name, gene, error);
}

/* Gives 0 for a field that the file lacks. */
static kc_status read_count(const kc_listing *listing, kc_span field, const char *what, int most,
                            int *count, kc_error *error)
{
    double value = 0;
    kc_number_style style = {.comma = listing->decimal_comma};
    if (field.data && (kc_number_parse_double(field, style, &value) != KC_NUMBER_FINITE ||
                       value < 0 || value > most || value != floor(value)))
        return kc_fail(error, "the %s is '%.*s', and must be a whole number up to %d", what,
                       KC_SHOW(field), most);
    *count = (int)value;
    return KC_OK;
}

static kc_status read_samples(kc_listing *listing, kc_span text, uint8_t *payload, int *members,
                              kc_error *error)
{
    if (text.length == 0 || text.length > KC_MAX_SAMPLES)
        return kc_fail(error, "the sample string has %zu digits, and must have 1 to %d",
                       text.length, KC_MAX_SAMPLES);
    memset(payload, 0, KC_DIVIDE_UP(text.length, 2));
    const unsigned codes = 1 << 0 | 1 << 1 | 1 << 6 | 1 << 7 | 1 << 8 | 1 << 9;
    unsigned seen = 0;
    int count = 0;
    for (size_t s = 0; s < text.length; s++) {
        unsigned digit = (unsigned)(text.data[s] - '0');
        if (digit > 9 || !(codes >> digit & 1))
            return kc_fail(error,
                           "'%.*s' is not a sample string of the digits 0, 1 and 6 to 9; if a "
                           "spreadsheet made a number of it, use the original file",
                           KC_SHOW(text));
        payload[s / 2] |= (uint8_t)(digit << (s % 2 * 4));
        seen |= 1u << digit;
        count += digit == 1;
    }
    if (listing->rows == 0)
        listing->samples = (int32_t)text.length;
    if (text.length != (size_t)listing->samples)
        return kc_fail(error,
                       "the sample string has %zu digits, and the first edge's has %d; the file "
                       "may be cut short, or have lost leading zeros in a spreadsheet",
                       text.length, listing->samples);
    listing->has_mixtures |= (seen & (1 << 0 | 1 << 8)) != 0;
    *members = count;
    return KC_OK;
}

kc_status kc_listing_add(kc_listing *listing, const kc_span fields[KC_FIELD_COUNT], kc_error *error)
{
    int32_t first, second;
    KC_CHECK(read_gene(listing, fields[KC_FIELD_SOURCE], &first, error));
    KC_CHECK(read_gene(listing, fields[KC_FIELD_TARGET], &second, error));
    if (first == second)
        return kc_fail(error, "an edge joins '%.*s' to itself", KC_SHOW(fields[KC_FIELD_SOURCE]));

    float r;
    kc_number_style style = {.comma = listing->decimal_comma};
    if (kc_number_parse(fields[KC_FIELD_R], style, &r) != KC_NUMBER_FINITE || fabsf(r) > LARGEST_R)
        return kc_fail(error, "'%.*s' is not a correlation, such as -0.85",
                       KC_SHOW(fields[KC_FIELD_R]));

    int cluster, clusters, size;
    KC_CHECK(read_count(listing, fields[KC_FIELD_CLUSTER], "cluster's number", KC_MAX_CLUSTERS,
                        &cluster, error));
    KC_CHECK(read_count(listing, fields[KC_FIELD_CLUSTERS], "count of clusters", KC_MAX_CLUSTERS,
                        &clusters, error));
    KC_CHECK(
        read_count(listing, fields[KC_FIELD_SIZE], "cluster's size", KC_MAX_SAMPLES, &size, error));
    uint8_t payload[KC_DIVIDE_UP(KC_MAX_SAMPLES, 2)];
    if (fields[KC_FIELD_SAMPLES].data)
        KC_CHECK(read_samples(listing, fields[KC_FIELD_SAMPLES], payload, &size, error));
    else if (listing->samples > 0)
        return kc_fail(error, "this edge has no sample string, and the first one has");

    if (!listing->sorter)
        KC_CHECK(kc_edge_sorter_create(&listing->sorter, kc_listing_payload_bytes(listing),
                                       listing->memory, error));
    listing->has_mixtures |= cluster > 1 || clusters > 1;
    listing->weakest = listing->rows++ ? fminf(listing->weakest, fabsf(r)) : fabsf(r);
    kc_edge edge = {.source = KC_MAX(first, second),
                    .target = KC_MIN(first, second),
                    .r = r,
                    .size = (unsigned short)size,
                    .cluster = (unsigned char)cluster,
                    .clusters = (unsigned char)clusters};
    return kc_edge_sorter_add(listing->sorter, &edge, listing->samples ? payload : NULL, error);
}

static bool is_xml(kc_span start)
{
    while (start.length > 0 && strchr(" \t\r\n", start.data[0]))
        start = kc_span_after(start, 1);
    return kc_span_starts(start, "<");
}

kc_status kc_listing_read(kc_listing *listing, const char *path, kc_error *error)
{
    kc_status status;
    kc_stream *stream = NULL;
    kc_span start;
    KC_TRY(kc_stream_open(&stream, path, error));
    status = kc_stream_as_text(&stream, (kc_encoding){0}, error);
    if (status != KC_OK) {
        kc_error_prefix(error, "neither a kincc network nor text (KINC's .cmx needs export-cmx)");
        goto cleanup;
    }
    KC_TRY(kc_stream_peek(stream, PEEKED_BYTES, &start, error));
    KC_TRY((is_xml(start) ? kc_listing_read_graphml : kc_listing_read_columns)(listing, stream,
                                                                               error));
    if (listing->sorter)
        KC_TRY(kc_sorter_finish(&listing->sorter->records, error));
cleanup:
    if (status != KC_OK)
        kc_error_prefix(error, "%s", kc_stream_name(path));
    kc_stream_close(stream);
    return status;
}
