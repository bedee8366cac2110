#include "io/network/describe.h"

#include "core/json.h"
#include "io/network/format.h"
#include "io/text/number.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>

typedef struct {
    int32_t linked_genes, hub;
    int64_t max_degree;
} degree_summary;

static degree_summary summarise_degrees(const kc_network_reader *reader)
{
    degree_summary summary = {0};
    for (int32_t gene = 0; gene < kc_network_reader_info(reader)->genes.count; gene++) {
        int64_t degree = kc_network_reader_degree(reader, gene);
        summary.linked_genes += degree > 0;
        if (degree > summary.max_degree) {
            summary.max_degree = degree;
            summary.hub = gene;
        }
    }
    return summary;
}

/* Enough for every bound to read back exactly. */
static int digits_for(const kc_params *params)
{
    double bounds[] = {params->minexpr, params->maxexpr, params->mincorr, params->maxcorr,
                       params->cluster_mincorr};
    int digits = 0;
    for (size_t i = 0; i < KC_COUNT_OF(bounds); i++)
        digits = KC_MAX(digits, kc_number_precision(bounds[i]));
    return digits;
}

/* As the flags that would make the edges again. */
static void print_options(const char *label, const kc_params *params, kc_selection selection,
                          FILE *stream)
{
    int digits = digits_for(params);
    fprintf(stream, "%-10s--clusmethod %s --corrmethod %s --minsamp %d --preout %s\n", label,
            kc_clusmethod_names[params->clusmethod], kc_corrmethod_names[params->corrmethod],
            params->minsamp, params->preout ? "true" : "false");
    if (params->clusmethod == KC_CLUSTER_GMM)
        fprintf(stream,
                "          --gmm-model %s%s --crit %s --minclus %d --maxclus %d --postout %s\n",
                kc_gmm_model_names[params->gmm_model],
                params->gmm_search ? " --gmm-search quick" : "", kc_crit_names[params->crit],
                params->minclus, params->maxclus, params->postout ? "true" : "false");
    fprintf(stream, "          --mincorr %.*g --maxcorr %.*g", digits, params->mincorr, digits,
            params->maxcorr);
    if (params->minexpr != -INFINITY)
        fprintf(stream, " --minexpr %.*g", digits, params->minexpr);
    if (params->maxexpr != INFINITY)
        fprintf(stream, " --maxexpr %.*g", digits, params->maxexpr);
    if (selection.top_n > 0)
        fprintf(stream, " --top-n %" PRId64, selection.top_n);
    if (selection.top_k > 0)
        fprintf(stream, " --top-k %d%s%s", selection.top_k,
                selection.rank_by ? " --rank-by score" : "", selection.sign ? " --sign both" : "");
    fputc('\n', stream);
}

static void print_list(const char *label, const kc_names *lines, FILE *stream)
{
    for (int32_t i = 0; i < lines->count; i++)
        fprintf(stream, "%-10s%s\n", i ? "" : label, kc_names_get(lines, i));
}

static void print_text(const kc_network_info *info, degree_summary degrees, FILE *stream)
{
    fprintf(stream, "kind      network (format %d, numeric spec %d%s)\n", info->format_version,
            info->spec_version, info->origin == KC_ORIGIN_IMPORTED ? ", imported from KINC" : "");
    fprintf(stream, "genes     %d (%d with an edge)\nsamples   %d\nedges     %" PRId64 "\n",
            info->genes.count, degrees.linked_genes, info->samples.count, info->edges);
    if (info->edges > 0)
        fprintf(stream, "degree    %.1f on average, %" PRId64 " at most (%s)\n",
                2 * (double)info->edges / info->genes.count, degrees.max_degree,
                kc_names_get(&info->genes, degrees.hub));
    kc_params whole = kc_params_of_whole(&info->params),
              clusters = kc_params_of_clusters(&info->params);
    print_options("options", &whole, info->selection, stream);
    if (info->params.is_joined)
        print_options("clusters", &clusters, (kc_selection){0}, stream);
    print_list("history", &info->history, stream);
    print_list("columns", &info->extras, stream);
    fprintf(stream, "bytes     %" PRId64 "\ndigest    %s\n", info->file_bytes, info->digest);
}

json_t *kc_network_options_as_json(const kc_params *params, kc_selection selection)
{
    kc_network_info info = {.params = *params, .selection = selection};
    json_t *options = json_object();
    KC_FOR_OPTIONS (group, option, kc_format_description + 1) {
        kc_attribute value = kc_format_get_attribute(&info, group, option);
        if (!kc_format_has_attribute(&info, group, option))
            continue;
        /* JSON has no infinity, so an open bound is null, like a selection that is not made. */
        json_object_set_new(options, value.name,
                            value.kind == KC_ITEM_TEXT       ? json_string(value.text)
                            : value.kind == KC_ITEM_REAL     ? kc_json_real(value.real)
                            : option->kind == KC_OPTION_BOOL ? json_boolean(value.integer)
                                                             : kc_json_positive(value.integer));
    }
    return options;
}

static kc_status print_json(const char *path, const kc_network_info *info, degree_summary degrees,
                            FILE *stream, kc_error *error)
{
    json_t *options = kc_network_options_as_json(&info->params, info->selection);
    /* clang-format off */
    json_t *all = json_pack("{ss si si ss si si sI si sI so so so sI ss}",
        "kind", "network",
        "format_version", info->format_version, "spec_version", info->spec_version,
        "origin", kc_network_origin_names[info->origin],
        "genes", info->genes.count, "samples", info->samples.count,
        "edges", (json_int_t)info->edges,
        "linked_genes", degrees.linked_genes, "max_degree", (json_int_t)degrees.max_degree,
        "options", options,
        "history", kc_json_names(&info->history), "extra_columns", kc_json_names(&info->extras),
        "bytes", (json_int_t)info->file_bytes, "digest", info->digest);
    /* clang-format on */
    if (!all)
        return kc_fail(error, "%s: its history or column names are not UTF-8; omit --json", path);
    return kc_json_print_digits(all, digits_for(&info->params), stream, error);
}

kc_status kc_network_describe(const char *path, bool json, FILE *stream, kc_error *error)
{
    kc_status status = KC_OK;
    kc_network_reader *reader;
    KC_CHECK(kc_network_reader_open(&reader, path, error));
    const kc_network_info *info = kc_network_reader_info(reader);
    if (json)
        status = print_json(path, info, summarise_degrees(reader), stream, error);
    else
        print_text(info, summarise_degrees(reader), stream);
    kc_network_reader_close(reader);
    return status;
}
