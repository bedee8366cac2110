/* export-cmx and import-cmx: edges between a .ccm with its .cmx, and text. */
#include "cli/kinc/analytic.h"

#include "analysis/kinc/edge_list.h"
#include "core/log.h"
#include "io/kinc/writer.h"
#include "io/matrix/read.h"
#include "io/text/blocks.h"
#include "io/text/clean.h"

typedef struct {
    kc_kinc_paths paths;
    const char *text, *corrname;
    kc_kinc_shape shape;
} list_settings;
#define SETTINGS list_settings

static const kc_option export_options[] = {
    KC_KINC_TEXT("emx", paths.emx, "IN.emx", NULL, "the matrix, for pairs that the .ccm lacks"),
    KC_KINC_FILE("ccm", paths.ccm, "IN.ccm", "the edges' samples"),
    KC_KINC_FILE("cmx", paths.cmx, "IN.cmx", "their correlations"),
    KC_KINC_FILE("output", text, "OUT.txt", "the list to write"),
    {0},
};

static kc_status export(void *untyped, const kc_kinc_call *call, kc_error *error)
{
    kc_status status;
    const list_settings *settings = untyped;
    kc_kinc_set set;
    kc_output output = {0};
    kc_bytes text = {0};
    (void)call;
    KC_TRY(kc_kinc_set_open(&set, settings->paths, error));
    KC_TRY(kc_output_open(&output, settings->text, error));
    do {
        KC_TRY(kc_kinc_set_next(&set, error));
        KC_TRY(kc_kinc_edge_list_print(&set, &text, error));
        KC_TRY(kc_blocks_put(&text, &output, error));
    } while (set.batch.count > 0);
    KC_TRY(kc_output_commit(&output, error));
cleanup:
    kc_output_discard(&output);
    kc_bytes_free(&text);
    kc_kinc_set_close(&set);
    return status;
}

const kc_kinc_analytic kc_kinc_export_cmx = {
    .name = "export-cmx",
    .title = "Export Correlation Matrix",
    .summary = "list every edge of a .ccm and its .cmx as text",
    .advice = "kincc extract lists a network's edges with their genes' names",
    .options = export_options,
    .settings_size = sizeof(list_settings),
    .run = export,
};

#define SIZE(flag, field, most, text)                                                              \
    KC_KINC_FLAG(flag, INT, field, .placeholder = "N", .min = 1, .max = (most), .required = true,  \
                 .help = (text))

static const kc_option import_options[] = {
    KC_KINC_FILE("input", text, "IN.txt", "a list as export-cmx writes it"),
    KC_KINC_FILE("ccm", paths.ccm, "OUT.ccm", "the edges' samples"),
    KC_KINC_FILE("cmx", paths.cmx, "OUT.cmx", "their correlations"),
    SIZE("genes", shape.genes, KC_READ_MAX_GENES, "genes of the matrix"),
    SIZE("samples", shape.samples, KC_MAX_SAMPLES, "samples of the matrix"),
    SIZE("maxclusters", shape.max_clusters, KC_MAX_CLUSTERS, "most clusters of a pair"),
    KC_KINC_FILE("corrname", corrname, "TEXT", "the correlation's name, such as spearman"),
    {0},
};

static void codes_of(const void *list, size_t index, char *codes)
{
    (void)index;
    size_t samples = (size_t)((const kc_kinc_edge_list *)list)->shape.samples;
    memcpy(codes, ((const kc_kinc_edge_list *)list)->codes, samples);
}

static kc_status read_edge(kc_kinc_edge_list *list, const char *path, kc_error *error)
{
    kc_status status = KC_OK;
    if (!list->stream) {
        KC_TRY(kc_stream_open(&list->stream, path, error));
        KC_TRY(kc_stream_as_text(&list->stream, (kc_encoding){0}, error));
    }
    KC_TRY(kc_kinc_edge_list_next(list, error));
cleanup:
    if (status != KC_OK)
        kc_error_prefix(error, "%s", kc_stream_name(path));
    return status;
}

static kc_status import(void *untyped, const kc_kinc_call *call, kc_error *error)
{
    kc_status status;
    const list_settings *settings = untyped;
    kc_names genes = {0}, samples = {0};
    kc_kinc_edge_list list = {.shape = settings->shape};
    kc_kinc_writer both[2] = {0};
    kc_kinc_edge_files files = {settings->paths.ccm,     settings->paths.cmx, &genes,      &samples,
                                list.shape.max_clusters, settings->corrname,  call->origin};
    if (!kc_clean_is_utf8(kc_span_of(settings->corrname)))
        return kc_fail_usage(error, "--corrname: the name is not UTF-8");
    KC_TRY(kc_kinc_meta_number_names(&genes, list.shape.genes, error));
    KC_TRY(kc_kinc_meta_number_names(&samples, list.shape.samples, error));
    KC_TRY(kc_kinc_writer_open_edges(both, &files, error));
    for (;;) {
        KC_TRY(read_edge(&list, settings->text, error));
        if (!list.codes)
            break;
        KC_TRY(kc_kinc_writer_add_edges(both, &list.edge, 1, codes_of, &list, 1, error));
    }
    KC_TRY(kc_kinc_writer_commit(both, 2, error));
    kc_log_info("imported %lld edges", (long long)both[1].records);
cleanup:
    kc_kinc_writer_close(&both[0]);
    kc_kinc_writer_close(&both[1]);
    kc_stream_close(list.stream);
    kc_names_free(&genes);
    kc_names_free(&samples);
    return status;
}

const kc_kinc_analytic kc_kinc_import_cmx = {
    .name = "import-cmx",
    .title = "Import Correlation Matrix",
    .summary = "read such a list into a .ccm and a .cmx",
    .advice = "kincc convert then makes them a network for the native commands",
    .options = import_options,
    .settings_size = sizeof(list_settings),
    .run = import,
};
