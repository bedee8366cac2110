/* Edges as GraphML. A key is known by its attr.name, which is the heading of the text format. */
#include "analysis/inspect/diff/listing.h"

#include <expat.h>

enum { BLOCK_BYTES = 1 << 16, LONGEST_TEXT = 1 << 20, DEEPEST = 64 };

typedef struct {
    kc_listing *listing;
    XML_Parser parser;
    kc_status status;
    kc_error *error;
    char *key_of[KC_FIELD_COUNT];
    kc_bytes text[KC_FIELD_COUNT];
    bool given[KC_FIELD_COUNT], in_edge;
    kc_listing_field open_field; /* KC_FIELD_COUNT outside the data that is read */
    int depth;
} graph;

static const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcmp(*attributes, name) == 0)
            return attributes[1];
    return "";
}

static kc_status append(graph *g, kc_listing_field field, kc_span text)
{
    if (g->text[field].length + text.length > LONGEST_TEXT)
        return kc_fail(g->error, "a value is longer than %d bytes", LONGEST_TEXT);
    g->given[field] = true;
    KC_CHECK(kc_bytes_reserve(&g->text[field], text.length + KC_STREAM_PADDING, g->error));
    return kc_bytes_append(&g->text[field], text.data, text.length, g->error);
}

static kc_status open_key(graph *g, const char **attributes)
{
    kc_listing_field field = kc_listing_field_of(kc_span_of(attribute(attributes, "attr.name")));
    if (field < KC_FIELD_R || field == KC_FIELD_COUNT || g->key_of[field] ||
        strcmp(attribute(attributes, "for"), "node") == 0)
        return KC_OK;
    g->key_of[field] = kc_memory_printf(g->error, "%s", attribute(attributes, "id"));
    return g->key_of[field] ? KC_OK : KC_FAILED;
}

static kc_status open_element(graph *g, const char *name, const char **attributes)
{
    if (g->depth++ == 0 && strcmp(name, "graphml") != 0)
        return kc_fail(g->error, "not a network: this XML is not GraphML");
    if (g->depth > DEEPEST)
        return kc_fail(g->error, "elements are nested more than %d deep", DEEPEST);
    if (strcmp(name, "key") == 0)
        return open_key(g, attributes);
    if (strcmp(name, "edge") == 0) {
        g->in_edge = true;
        for (int field = 0; field < KC_FIELD_COUNT; field++)
            g->text[field].length = g->given[field] = 0;
        KC_CHECK(append(g, KC_FIELD_SOURCE, kc_span_of(attribute(attributes, "source"))));
        return append(g, KC_FIELD_TARGET, kc_span_of(attribute(attributes, "target")));
    }
    for (int field = 0; g->in_edge && strcmp(name, "data") == 0 && field < KC_FIELD_COUNT; field++)
        if (g->key_of[field] && strcmp(g->key_of[field], attribute(attributes, "key")) == 0)
            g->open_field = (kc_listing_field)field;
    return KC_OK;
}

static kc_status close_edge(graph *g)
{
    g->in_edge = false;
    if (!g->given[KC_FIELD_R])
        return kc_fail(g->error, "an edge has no Similarity_Score");
    kc_span fields[KC_FIELD_COUNT] = {0};
    for (int field = 0; field < KC_FIELD_COUNT; field++) {
        char *text = (char *)g->text[field].data;
        if (!g->given[field])
            continue;
        text[g->text[field].length] = '\0';
        if (field >= KC_FIELD_R) {
            text += strspn(text, " \t\n");
            for (size_t length = strlen(text); length > 0 && strchr(" \t\n", text[length - 1]);)
                text[--length] = '\0';
        }
        fields[field] = kc_span_of(text);
    }
    return kc_listing_add(g->listing, fields, g->error);
}

static void stop_unless(graph *g, kc_status status)
{
    g->status = status;
    if (status != KC_OK)
        XML_StopParser(g->parser, XML_FALSE);
}

static void on_start(void *context, const char *name, const char **attributes)
{
    graph *g = context;
    if (g->status == KC_OK)
        stop_unless(g, open_element(g, name, attributes));
}

static void on_text(void *context, const char *text, int length)
{
    graph *g = context;
    if (g->status == KC_OK && g->open_field != KC_FIELD_COUNT)
        stop_unless(g, append(g, g->open_field, (kc_span){text, (size_t)length}));
}

static void on_end(void *context, const char *name)
{
    graph *g = context;
    g->depth--;
    g->open_field = KC_FIELD_COUNT;
    if (g->status == KC_OK && strcmp(name, "edge") == 0)
        stop_unless(g, close_edge(g));
}

static kc_status parse(graph *g, kc_stream *stream, kc_error *error)
{
    for (bool ended = false; !ended;) {
        kc_span window;
        KC_CHECK(kc_stream_peek(stream, BLOCK_BYTES, &window, error));
        size_t length = KC_MIN(window.length, BLOCK_BYTES);
        ended = length == 0;
        if (XML_Parse(g->parser, window.data, (int)length, ended) != XML_STATUS_OK) {
            if (g->status == KC_OK)
                kc_error_set(error, "not well-formed XML (%s); use the text format of this network",
                             XML_ErrorString(XML_GetErrorCode(g->parser)));
            kc_error_prefix(error, "line %lu", (unsigned long)XML_GetCurrentLineNumber(g->parser));
            return KC_FAILED;
        }
        kc_stream_skip(stream, length);
    }
    return KC_OK;
}

kc_status kc_listing_read_graphml(kc_listing *listing, kc_stream *stream, kc_error *error)
{
    /* Once the stream has decoded the text, its declaration no longer holds. */
    XML_Parser parser = XML_ParserCreate(kc_stream_encoding(stream) ? "UTF-8" : NULL);
    if (!parser)
        return kc_fail(error, "out of memory");
    graph g = {listing, parser, .error = error, .open_field = KC_FIELD_COUNT};
    listing->layout = "GraphML";
    XML_SetUserData(parser, &g);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_text);
    kc_status status = parse(&g, stream, error);
    XML_ParserFree(parser);
    for (int field = 0; field < KC_FIELD_COUNT; field++) {
        free(g.key_of[field]);
        kc_bytes_free(&g.text[field]);
    }
    return status;
}
