/* The final network, as the files that users take away. */
#include "workflow/parts.h"

#include "analysis/export/export.h"
#include "io/matrix/write.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

static kc_status copy_network(kc_workflow *workflow, const char *network, json_t *facts,
                              kc_error *error)
{
    kc_status status;
    kc_output copy = {0};
    char block[1 << 16];
    FILE *original = fopen(workflow->network.path, "rbe");
    (void)network, (void)facts;
    KC_TRY(kc_workflow_open_output(workflow, "network.h5", &copy, error));
    for (size_t length; original && (length = fread(block, 1, sizeof block, original)) > 0;)
        KC_TRY(kc_output_write(&copy, block, length, error));
    if (!original || ferror(original))
        KC_TRY(kc_fail(error, "%s: cannot be read: %s", workflow->network.path, strerror(errno)));
    KC_TRY(kc_output_commit(&copy, error));
cleanup:
    if (original)
        fclose(original);
    kc_output_discard(&copy);
    return status;
}

static kc_status export_as(kc_workflow *workflow, kc_export_format format, const char *edges_name,
                           const char *nodes_name, kc_error *error)
{
    kc_status status;
    kc_output edges = {0}, nodes = {0};
    int64_t exported;
    kc_export_request request = {.format = format,
                                 .filter = kc_edge_filter_all(),
                                 .guard_formulas = kc_export_styles[format].guards_formulas,
                                 .threads = workflow->network.threads,
                                 .edges = &edges,
                                 .nodes = nodes_name ? &nodes : NULL};
    KC_TRY(kc_workflow_open_output(workflow, edges_name, &edges, error));
    if (nodes_name)
        KC_TRY(kc_workflow_open_output(workflow, nodes_name, &nodes, error));
    KC_TRY(kc_export(workflow->network.reader, &request, &exported, error));
    KC_TRY(kc_output_commit(&edges, error));
    if (nodes_name)
        KC_TRY(kc_output_commit(&nodes, error));
cleanup:
    kc_output_discard(&edges);
    kc_output_discard(&nodes);
    return status;
}

static kc_status write_tables(kc_workflow *workflow, const char *network, json_t *facts,
                              kc_error *error)
{
    (void)network, (void)facts;
    return export_as(workflow, KC_FORMAT_CYTOSCAPE, "edges.tsv", "nodes.tsv", error);
}

static kc_status write_graphml(kc_workflow *workflow, const char *network, json_t *facts,
                               kc_error *error)
{
    (void)network, (void)facts;
    return export_as(workflow, KC_FORMAT_GRAPHML, "network.graphml", NULL, error);
}

static kc_status write_samples(kc_workflow *workflow, const char *network, json_t *facts,
                               kc_error *error)
{
    kc_status status;
    kc_output table = {0};
    (void)network, (void)facts;
    KC_TRY(kc_workflow_open_output(workflow, "samples.tsv", &table, error));
    KC_TRY(kc_dataset_write_annotations(&workflow->dataset, false, &table, error));
    KC_TRY(kc_output_commit(&table, error));
cleanup:
    kc_output_discard(&table);
    return status;
}

static kc_status write_omissions(kc_workflow *workflow, const char *network, json_t *facts,
                                 kc_error *error)
{
    kc_status status;
    kc_output table = {0};
    (void)network, (void)facts;
    KC_TRY(kc_workflow_open_output(workflow, "left_out.tsv", &table, error));
    KC_TRY(kc_dataset_write_omissions(&workflow->dataset, false, &table, error));
    KC_TRY(kc_output_commit(&table, error));
cleanup:
    kc_output_discard(&table);
    return status;
}

static bool holds(const kc_workflow *workflow, const char *name)
{
    return access(kc_workflow_path_of(workflow, name).text, F_OK) == 0;
}

/* Users give their own annotations this name too. */
kc_status kc_workflow_check_samples_table(kc_workflow *workflow, kc_error *error)
{
    kc_workflow_path path = kc_workflow_path_of(workflow, "samples.tsv");
    if (workflow->dataset.annotations.names.count == 0 || !holds(workflow, "samples.tsv"))
        return KC_OK;
    if (workflow->settings.join.path)
        KC_CHECK(kc_output_check_not_input(path.text, workflow->settings.join.path, error));
    if (holds(workflow, "steps/samples.json") || holds(workflow, "conditions.tsv"))
        return KC_OK;
    return kc_fail_usage(error,
                         "%.1500s is not from an earlier run, and would be replaced; move it, or "
                         "choose another --output",
                         path.text);
}

kc_status kc_workflow_export(kc_workflow *workflow, kc_error *error)
{
    const kc_omissions *list = &workflow->dataset.omissions;
    char annotations[32], omissions[32];
    snprintf(omissions, sizeof omissions, "%" PRIx64,
             XXH3_64bits_withSeed(list->names.text.data, list->names.text.length,
                                  XXH3_64bits(list->reasons.text.data, list->reasons.text.length)));
    snprintf(annotations, sizeof annotations, "%" PRIx64, kc_workflow_digest_annotations(workflow));
    const kc_workflow_step steps[] = {
        {"network",
         .files = {{"network.h5", "the network with its matrix, for other kincc commands"}},
         .run = copy_network},
        {"tables",
         .files = {{"edges.tsv", "an edge a row, with its q-value and tests"},
                   {"nodes.tsv", "a gene a row, with its degree"}},
         .run = write_tables},
        {"graphml", .files = {{"network.graphml", "the network, for Cytoscape or Gephi"}},
         .run = write_graphml},
        {"left_out", omissions,
         .files = {{"left_out.tsv", "each gene and sample that was left out, and why"}},
         .run = write_omissions},
        {"samples", annotations,
         .files = {{"samples.tsv", "the samples used, with their annotations"}},
         .run = write_samples},
    };
    size_t count = KC_COUNT_OF(steps) - (workflow->dataset.annotations.names.count == 0);
    for (size_t i = 0; i < count; i++)
        KC_CHECK(kc_workflow_do(workflow, &steps[i], error));
    return KC_OK;
}
