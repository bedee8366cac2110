/* kincc extract: a network's edges as text. */
#include "core/command.h"

#include "analysis/export/export.h"
#include "analysis/export/gene_list.h"
#include "core/log.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

typedef struct {
    const char *input, *output, *nodes, *genes, *genes_file;
    int32_t format, threads;
    bool guard_formulas;
    kc_edge_filter filter;
    kc_test_filter_options tests;
} extract_settings;

static const char *const signs[] = {"any", "positive", "negative", NULL};
static const char *const matches[] = {"either", "both", NULL};

#define FIELD(field) .offset = offsetof(extract_settings, field)

/* clang-format off */
static const kc_option options[] = {
    {.name = "input", .kind = KC_OPTION_TEXT, FIELD(input), .placeholder = "NET.h5",
     .required = true, .help = "the network to read"},
    {.name = "output", .kind = KC_OPTION_TEXT, FIELD(output), .placeholder = "FILE",
     .required = true, .help = "the file to write: gzip if it ends in .gz, stdout if it is -"},
    {.name = "format", .kind = KC_OPTION_CHOICE, FIELD(format), .choices = kc_export_format_names,
     .help = "what to write (default: text, unless FILE ends in .graphml, .csv or .mtx)"},
    {.name = "nodes", .kind = KC_OPTION_TEXT, FIELD(nodes), .placeholder = "FILE",
     .help = "also write a table of the genes and their degrees (default for cytoscape and "
             "adjacency: NAME.nodes.tsv, beside the output)"},
    {.name = "guard-formulas", .kind = KC_OPTION_BOOL, FIELD(guard_formulas),
     .help = "put ' before a name that starts with = + - or @, so that a spreadsheet takes it for "
             "text (default: true for csv, cytoscape and adjacency)"},
    {.name = "threads", .kind = KC_OPTION_INT, FIELD(threads), .placeholder = "N", .max = 4096,
     .help = "threads to use (default: every core)"},
    {0},
};

static const kc_option filters[] = {
    {.name = "mincorr", .kind = KC_OPTION_REAL, FIELD(filter.mincorr), .placeholder = "R",
     .initial = "0", .max = 1, .help = "least |r|"},
    {.name = "maxcorr", .kind = KC_OPTION_REAL, FIELD(filter.maxcorr), .placeholder = "R",
     .initial = "1", .max = 1, .help = "greatest |r|"},
    {.name = "sign", .kind = KC_OPTION_CHOICE, FIELD(filter.sign), .choices = signs,
     .initial = "any", .help = "the sign of r"},
    {.name = "min-size", .kind = KC_OPTION_INT, FIELD(filter.min_size), .placeholder = "N",
     .max = INFINITY, .help = "fewest samples in the edge's cluster"},
    {.name = "max-size", .kind = KC_OPTION_INT, FIELD(filter.max_size), .placeholder = "N",
     .max = INFINITY, .help = "most samples in the edge's cluster"},
    {.name = "min-margin", .kind = KC_OPTION_REAL, FIELD(filter.min_margin), .placeholder = "X",
     .max = INFINITY, .help = "least lead of the pair's number of clusters over the next best"},
    {.name = "max-margin", .kind = KC_OPTION_REAL, FIELD(filter.max_margin), .placeholder = "X",
     .max = INFINITY, .help = "greatest such lead, to see the doubtful edges"},
    {.name = "genes", .kind = KC_OPTION_TEXT, FIELD(genes), .placeholder = "A,B,...",
     .help = "only the edges of these genes"},
    {.name = "genes-file", .kind = KC_OPTION_TEXT, FIELD(genes_file), .placeholder = "FILE",
     .help = "the same, from a file with a name a line"},
    {.name = "match", .kind = KC_OPTION_CHOICE, FIELD(filter.match), .choices = matches,
     .initial = "either", .help = "which of an edge's two genes must be listed"},
    {.name = "top-n", .kind = KC_OPTION_LONG, FIELD(filter.selection.top_n), .placeholder = "N",
     .min = 1, .max = INFINITY, .help = "of the edges that pass, the N strongest"},
    {.name = "top-k", .kind = KC_OPTION_INT, FIELD(filter.selection.top_k), .placeholder = "K",
     .min = 1, .max = INFINITY, .help = "of the edges that pass, each gene's K strongest"},
    {0},
};

#define TERMS(field) .kind = KC_OPTION_TEXT, FIELD(tests.terms[field]), .placeholder = "TERMS"

static const kc_option test_filters[] = {
    {.name = "filter-qvalue", TERMS(KC_TEST_LOG10_Q),
     .help = "q under a bound, as 0.05, Treatment,0.05 or Treatment,Heat,0.05; :: joins terms, "
             "and gt, before a bound turns it round"},
    {.name = "filter-pvalue", TERMS(KC_TEST_LOG10_P), .help = "the same for p"},
    {.name = "filter-effect", TERMS(KC_TEST_EFFECT), .help = "the effect above a bound"},
    {.name = "filter-rsquare", TERMS(KC_TEST_R_SQUARED),
     .help = "the r-squared of a number's test above a bound"},
    {.name = "filter-rank", TERMS(KC_TEST_RANK), .help = "the rank under a bound"},
    {0},
};
/* clang-format on */

static const kc_option_group groups[] = {
    {"Options", options, .offset = 0},
    {"Filters", filters, .offset = 0},
    {"Filters on the tests of cond-test (an edge must pass one test)", test_filters, .offset = 0},
    {0},
};

/* Takes the suffix off the first `*length` bytes of the path, if it is there. */
static bool strip(const char *path, size_t *length, const char *suffix)
{
    size_t cut = strlen(suffix);
    bool has = *length > cut && strncasecmp(path + *length - cut, suffix, cut) == 0;
    *length -= has ? cut : 0;
    return has;
}

/* The format that a file's name suggests, and the length of the name without its suffixes. */
static kc_export_format read_suffix(const char *path, size_t *stem)
{
    static const struct {
        const char *suffix;
        kc_export_format format;
    } known[] = {{".graphml", KC_FORMAT_GRAPHML}, {".csv", KC_FORMAT_CSV},
                 {".mtx", KC_FORMAT_ADJACENCY},   {".edges.tsv", KC_FORMAT_TEXT},
                 {".tsv", KC_FORMAT_TEXT},        {".txt", KC_FORMAT_TEXT}};
    *stem = strlen(path);
    strip(path, stem, ".gz");
    for (size_t i = 0; i < KC_COUNT_OF(known); i++)
        if (strip(path, stem, known[i].suffix))
            return known[i].format;
    return KC_FORMAT_TEXT;
}

/* Fills the defaults that follow other options, and checks that all agree. */
static kc_status settle(extract_settings *settings, const kc_arguments *arguments, kc_error *error)
{
    kc_edge_filter *filter = &settings->filter;
    size_t stem;
    if (!kc_options_given(arguments, "format") &&
        fnmatch("*.@(xls|xlsx|h5|h5ad|zst|bz2|xz|zip|json|gml|gexf|sif)?(.gz)", settings->output,
                FNM_EXTMATCH | FNM_CASEFOLD) == 0)
        return kc_fail_usage(error,
                             "%s: extract writes no such format; end the name in .tsv, .csv, "
                             ".graphml or .mtx, with .gz to compress it, or insist with --format",
                             settings->output);
    if (!kc_options_given(arguments, "format"))
        settings->format = (int32_t)read_suffix(settings->output, &stem);
    if (!kc_options_given(arguments, "guard-formulas"))
        settings->guard_formulas = kc_export_styles[settings->format].guards_formulas;
    if (!kc_options_given(arguments, "max-size"))
        filter->max_size = INT32_MAX;
    if (!kc_options_given(arguments, "max-margin"))
        filter->max_margin = INFINITY;
    const char *crossed = filter->mincorr > filter->maxcorr     ? "--mincorr is above --maxcorr"
                          : filter->min_size > filter->max_size ? "--min-size is above --max-size"
                          : filter->min_margin > filter->max_margin
                              ? "--min-margin is above --max-margin"
                              : NULL;
    if (crossed)
        return kc_fail_usage(error, "%s; change one of them", crossed);
    if (filter->selection.top_n > 0 && filter->selection.top_k > 0)
        return kc_fail_usage(error, "--top-n and --top-k exclude each other; give one");
    if (kc_options_given(arguments, "match") && !settings->genes && !settings->genes_file)
        return kc_fail_usage(error, "--match needs --genes or --genes-file");
    return KC_OK;
}

static void warn_of_limits(const extract_settings *settings, const kc_arguments *arguments,
                           const kc_network_info *info)
{
    const kc_edge_filter *filter = &settings->filter;
    if ((kc_options_given(arguments, "mincorr") && filter->mincorr < info->params.mincorr) ||
        (kc_options_given(arguments, "maxcorr") && filter->maxcorr > info->params.maxcorr))
        kc_log_warning("%s holds only the edges with |r| from %g to %g; for others, run kincc "
                       "similarity with wider bounds",
                       settings->input, info->params.mincorr, info->params.maxcorr);
    if (!kc_network_has_mixtures(info) && (filter->min_margin > 0 || filter->max_margin < INFINITY))
        kc_log_warning("%s was made without mixtures, so every margin is infinite",
                       settings->input);
    if (info->selection.rank_by == KC_TOP_BY_SCORE)
        (kc_options_given(arguments, "mincorr") || kc_options_given(arguments, "sign")
             ? kc_log_warning
             : kc_log_info)(
            "%s holds only each gene's %d nearest partners, so it lacks other strong pairs%s; for "
            "those, run kincc network with --edges all%s or a higher --top-k",
            settings->input, info->selection.top_k,
            info->selection.sign ? "" : ", and negative ones",
            info->selection.sign ? "" : ", --sign both");
    else if (kc_selection_is_set(info->selection))
        kc_log_info("%s holds only the edges that its --top-%c selected", settings->input,
                    info->selection.top_k ? 'k' : 'n');
    bool exposes = !kc_options_given(arguments, "guard-formulas") && !settings->guard_formulas &&
                   settings->format != KC_FORMAT_GRAPHML;
    for (int32_t gene = 0; exposes && gene < info->genes.count; gene++)
        if (kc_escape_is_formula(kc_names_get(&info->genes, gene))) {
            kc_log_warning("a spreadsheet would take the name '%s' for a formula; for one, use "
                           "--format csv or --guard-formulas true",
                           kc_names_get(&info->genes, gene));
            break;
        }
}

static kc_status open_output(kc_output *output, const char *path, const extract_settings *settings,
                             kc_error *error)
{
    KC_CHECK(kc_output_check_not_input(path, settings->input, error));
    if (settings->genes_file)
        KC_CHECK(kc_output_check_not_input(path, settings->genes_file, error));
    return kc_output_open(output, path, error);
}

/* Leaves `nodes` zeroed if there is to be no such table. */
static kc_status open_nodes(kc_output *nodes, const kc_output *edges,
                            const extract_settings *settings, kc_error *error)
{
    if (settings->nodes) {
        KC_CHECK(open_output(nodes, settings->nodes, settings, error));
        return kc_outputs_are_one(edges, nodes)
                   ? kc_fail_usage(error, "--nodes and --output are the same; name two files")
                   : KC_OK;
    }
    if (!kc_export_styles[settings->format].needs_nodes)
        return KC_OK;
    if (!edges->target) {
        kc_log_info("the output is not a file, so no table of genes goes beside it; see --nodes");
        return KC_OK;
    }
    size_t stem;
    read_suffix(settings->output, &stem);
    char *path = kc_memory_printf(error, "%.*s.nodes.tsv", (int)stem, settings->output);
    kc_status status = path ? open_output(nodes, path, settings, error) : KC_FAILED;
    free(path);
    return status;
}

static kc_status run(void *context, const kc_arguments *arguments, kc_error *error)
{
    extract_settings *settings = context;
    kc_status status;
    kc_network_reader *reader = NULL;
    kc_output edges = {0}, nodes = {0};
    bool *marks = NULL;
    kc_gene_info symbols = {0};
    json_t *node_columns = NULL;
    kc_test_filter tests = {0};
    int64_t exported;
    KC_TRY(settle(settings, arguments, error));
    KC_TRY(kc_network_reader_open(&reader, settings->input, error));
    const kc_network_info *info = kc_network_reader_info(reader);
    KC_TRY(kc_gene_info_read_beside(&symbols, settings->input, &info->genes, error));
    if (settings->genes || settings->genes_file)
        KC_TRY(KC_ALLOCATE(marks, info->genes.count, error));
    if (settings->genes)
        KC_TRY(kc_gene_list_parse(&info->genes, &symbols, settings->genes, marks, error));
    if (settings->genes_file)
        KC_TRY(kc_gene_list_read(&info->genes, &symbols, settings->genes_file, marks, error));
    settings->filter.genes = marks;
    KC_TRY(kc_test_filter_parse(&tests, &settings->tests, &info->extras, error));
    if (settings->tests.terms[KC_TEST_LOG10_Q])
        KC_TRY(kc_catalogue_require_q_values(&info->history, settings->input, error));
    settings->filter.tests = &tests;
    KC_TRY(open_output(&edges, settings->output, settings, error));
    KC_TRY(open_nodes(&nodes, &edges, settings, error));
    warn_of_limits(settings, arguments, info);

    node_columns = kc_export_symbol_columns(&symbols, &info->genes);
    KC_TRY(node_columns ? KC_OK : kc_fail(error, "out of memory"));
    kc_export_request request = {.format = (kc_export_format)settings->format,
                                 .filter = settings->filter,
                                 .guard_formulas = settings->guard_formulas,
                                 .threads = settings->threads,
                                 .edges = &edges,
                                 .nodes = nodes.stream ? &nodes : NULL,
                                 .node_columns = node_columns,
                                 .gene_info = &symbols};
    KC_TRY(kc_export(reader, &request, &exported, error));
    KC_TRY(kc_output_commit(&edges, error));
    if (request.nodes)
        KC_TRY(kc_output_commit(&nodes, error));
    kc_log_info("extracted %" PRId64 " of %" PRId64 " edges%s", exported, info->edges,
                request.nodes && !settings->nodes ? "; the table of genes is beside them" : "");
cleanup:
    kc_output_discard(&edges);
    kc_output_discard(&nodes);
    kc_network_reader_close(reader);
    kc_test_filter_free(&tests);
    free(marks);
    kc_gene_info_free(&symbols);
    json_decref(node_columns);
    return status;
}

const kc_command kc_extract_command = {
    .name = "extract",
    .summary = "write a network's edges as a table, GraphML or a sparse matrix",
    .synopsis = "--input NET.h5 --output FILE [OPTIONS]",
    .description = "Writes a network's edges: all of them, or those that pass every filter given. "
                   "The formats text, tidy, minimal and graphml have KINC's columns. Bounds are "
                   "inclusive, and those on |r| are decided exactly, not by the printed value.",
    .groups = groups,
    .settings_size = sizeof(extract_settings),
    .run = run,
};
