/* The text of each export format. */
#ifndef KC_ANALYSIS_EXPORT_FORMATS_H
#define KC_ANALYSIS_EXPORT_FORMATS_H

#include "analysis/export/feed.h"
#include "io/text/escape.h"

typedef enum {
    KC_FORMAT_TEXT,
    KC_FORMAT_TIDY,
    KC_FORMAT_MINIMAL,
    KC_FORMAT_GRAPHML,
    KC_FORMAT_CSV,
    KC_FORMAT_CYTOSCAPE,
    KC_FORMAT_ADJACENCY,
    /* Those of a results folder, which have no names. */
    KC_FORMAT_BRIEF_TABLE,
    KC_FORMAT_BRIEF_GRAPHML,
    KC_FORMAT_TEST_TABLE,
} kc_export_format;

/* What users type for each constant, in its order, ended by NULL. */
extern const char *const kc_export_format_names[];

/* What a pass over the edges finds. */
typedef struct {
    _Atomic int64_t pairs;
    _Atomic int64_t *degrees, *neighbours; /* for each gene: its edges, and the genes they reach */
} kc_export_counts;

/* All that a format may draw on. */
typedef struct {
    const kc_feed *feed; /* with NULL, an edge's `labels` are its sample string */
    int32_t samples;
    kc_names names;          /* the genes', escaped */
    kc_export_counts counts; /* if the format needs it */
} kc_export_view;

/* Bytes that are enough for any edge, besides its names and samples. */
enum { KC_EXPORT_EDGE_ROOM = 384 };

/* The functions write to `out`, and return the end. */
typedef struct {
    kc_escape_kind escape;
    bool guards_formulas; /* by default */
    bool has_samples, needs_counts;
    bool by_pair;     /* it has only the strongest edge of each pair */
    bool needs_nodes; /* a table of them belongs beside it */
    bool lists_every_gene;
    bool by_test;         /* an edge has a line for each test that it passes */
    bool is_brief;        /* its tests are only named; or with by_test, it has no other columns */
    bool leaves_blanks;   /* where a value is missing */
    char separator;       /* between columns; 0 for GraphML */
    const char *line_end; /* that further columns go before; NULL if it takes none */
    const char *head, *tail;
    char *(*put_sizes)(char *out, const kc_export_view *view); /* may be NULL */
    char *(*put_edge)(char *out, const kc_export_view *view, const kc_edge *edge,
                      const uint8_t *labels);
} kc_export_style;

extern const kc_export_style kc_export_styles[];

#define KC_GRAPHML_GRAPH "  <graph id=\"G01\" edgedefault=\"undirected\">\n"
#define KC_CONDITIONS_HEADING "Conditions" /* the one further column that holds text */

/* The style's head, with headings for further columns. GraphML's graph is yet to start. */
kc_status kc_export_append_head(kc_bytes *text, const kc_export_style *style,
                                const kc_names *headings, bool guard_formulas,
                                kc_error *error) KC_MUST_USE;

/* Bytes that a further cell takes besides its text. */
enum { KC_EXPORT_CELL_ROOM = 48 };

/* Adds further column `number`, from 0, to the edge that ends at `end`. Returns the new end. */
char *kc_export_add_cell(char *end, const kc_export_style *style, int32_t number, const char *text,
                         size_t length);

#endif
