#include "analysis/kinc/edge_list.h"

#include "io/text/digits.h"
#include "io/text/number.h"
#include "io/text/record.h"

#include <inttypes.h>

enum { AT_X, AT_Y, AT_R = 5, AT_CODES, FIELDS };

static kc_status split(kc_span line, kc_span fields[FIELDS], kc_error *error)
{
    kc_cells cells = kc_cells_of(line, ' ');
    size_t count = 0;
    for (kc_cell cell; kc_cells_next(&cells, &cell); count += cell.text.length > 0)
        if (count < FIELDS)
            fields[count] = cell.text;
    if (count != FIELDS)
        return kc_fail(error, "it has %zu fields, not the 7 that export-cmx writes", count);
    return KC_OK;
}

static kc_status parse_pair(kc_kinc_edge_list *list, const kc_span *fields, kc_error *error)
{
    kc_edge *edge = &list->edge;
    int64_t x, y;
    if (!kc_number_parse_count(fields[AT_X], &x) || !kc_number_parse_count(fields[AT_Y], &y))
        return kc_fail(error, "'%.*s' and '%.*s' are not gene numbers; the list has no header",
                       KC_SHOW(fields[AT_X]), KC_SHOW(fields[AT_Y]));
    if (x <= y)
        return kc_fail(error, "the first gene's number must be above the second's");
    if (x >= list->shape.genes)
        return kc_fail(error, "gene %" PRId64 ", counted from 0, is beyond --genes %d", x,
                       list->shape.genes);
    if (x < edge->source || (x == edge->source && y < edge->target))
        return kc_fail(error, "the pairs are out of order; sort them with sort -s -k1,1n -k2,2n");
    edge->cluster = x == edge->source && y == edge->target ? edge->cluster + 1 : 1;
    edge->source = (int32_t)x;
    edge->target = (int32_t)y;
    if (edge->cluster > list->shape.max_clusters)
        return kc_fail(error, "the pair has more clusters than --maxclusters %d; raise it",
                       list->shape.max_clusters);
    return KC_OK;
}

static kc_status parse_line(kc_kinc_edge_list *list, kc_span line, kc_error *error)
{
    kc_span fields[FIELDS] = {0};
    KC_CHECK(split(line, fields, error));
    KC_CHECK(parse_pair(list, fields, error));
    if (kc_number_parse(fields[AT_R], (kc_number_style){0}, &list->edge.r) != KC_NUMBER_FINITE ||
        fabsf(list->edge.r) > 1)
        return kc_fail(error, "'%.*s' is not a correlation from -1 to 1", KC_SHOW(fields[AT_R]));
    kc_span codes = fields[AT_CODES];
    for (size_t s = 0; s < codes.length; s++)
        if (codes.data[s] < '0' || codes.data[s] > '9' ||
            (codes.data[s] > '1' && codes.data[s] < '6'))
            return kc_fail(error,
                           "'%.*s' is not a string of the sample codes 0, 1 and 6 to 9; a "
                           "spreadsheet may have taken it for a number",
                           KC_SHOW(codes));
    if (codes.length != (size_t)list->shape.samples)
        return kc_fail(error, "it has %zu sample codes, and --samples is %d", codes.length,
                       list->shape.samples);
    list->codes = codes.data;
    return KC_OK;
}

kc_status kc_kinc_edge_list_next(kc_kinc_edge_list *list, kc_error *error)
{
    kc_span line;
    list->codes = NULL;
    do
        KC_CHECK(kc_stream_line(list->stream, &line, error));
    while (line.data && (kc_record_is_blank(line, ' ') || kc_record_is_comment(line)));
    kc_status status = line.data ? parse_line(list, line, error) : KC_OK;
    if (status != KC_OK)
        kc_error_prefix(error, "line %" PRId64, kc_stream_line_number(list->stream));
    return status;
}

kc_status kc_kinc_edge_list_print(const kc_kinc_set *set, kc_bytes *text, kc_error *error)
{
    for (size_t i = 0; i < set->batch.count; i++) {
        const kc_edge *edge = &set->batch.edges[i];
        int32_t counts[] = {edge->source, edge->target, edge->cluster, edge->clusters, edge->size};
        KC_CHECK(kc_bytes_reserve(text, (size_t)(FIELDS * KC_DIGITS_ROOM + set->samples), error));
        char *out = (char *)text->data + text->length;
        for (size_t field = 0; field < KC_COUNT_OF(counts); field++) {
            out = kc_digits_count(out, (uint64_t)counts[field]);
            *out++ = '\t';
        }
        out = kc_digits_real(out, edge->r);
        *out++ = '\t';
        out = mempcpy(out, kc_kinc_set_codes(set, i), (size_t)set->samples);
        *out++ = '\n';
        text->length = (size_t)(out - (char *)text->data);
    }
    return KC_OK;
}
