/* The steps of kincc network that only write the files that users take away. */
#include "workflow/step.h"

#include "analysis/conditions/cond_test.h"
#include "analysis/export/export.h"
#include "io/matrix/write.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static kc_status copy_network(kc_step_call *call, kc_error *error)
{
    kc_status status = KC_OK;
    const char *path = call->workflow->network.path;
    char block[1 << 16];
    FILE *original = fopen(path, "rbe");
    for (size_t length; original && (length = fread(block, 1, sizeof block, original)) > 0;)
        KC_TRY(kc_output_write(call->files, block, length, error));
    if (!original || ferror(original))
        status = kc_fail(error, "%s: cannot be read: %s", path, strerror(errno));
cleanup:
    if (original)
        fclose(original);
    return status;
}

static kc_status export_as(kc_step_call *call, kc_export_format format, const kc_test_filter *tests,
                           kc_error *error)
{
    int64_t exported;
    json_t *node_columns = kc_workflow_node_columns(call->workflow);
    kc_export_request request = {.format = format,
                                 .filter = kc_edge_filter_all(),
                                 .guard_formulas = kc_export_styles[format].guards_formulas,
                                 .threads = call->workflow->network.threads,
                                 .edges = &call->files[0],
                                 .nodes = call->files[1].stream ? &call->files[1] : NULL,
                                 .node_columns = node_columns,
                                 .gene_info = &call->workflow->dataset.gene_info};
    request.filter.tests = tests;
    kc_status status = node_columns
                           ? kc_export(call->workflow->network.reader, &request, &exported, error)
                           : kc_fail(error, "out of memory");
    json_decref(node_columns);
    return status;
}

static kc_status write_tables(kc_step_call *call, kc_error *error)
{
    return export_as(call, KC_FORMAT_BRIEF_TABLE, NULL, error);
}

static kc_status write_graphml(kc_step_call *call, kc_error *error)
{
    return export_as(call, KC_FORMAT_BRIEF_GRAPHML, NULL, error);
}

static kc_status choose_tests(kc_step_call *call, kc_error *error)
{
    (void)error;
    call->is_left_out = !kc_workflow_fact(call->workflow, "cond-test", "tests");
    return KC_OK;
}

static kc_status write_tests(kc_step_call *call, kc_error *error)
{
    kc_test_filter filter;
    char level[KC_EXPORT_CELL_ROOM];
    snprintf(level, sizeof level, "%g", KC_COND_TEST_LEVEL);
    kc_test_filter_options options = {.terms[KC_TEST_LOG10_Q] = level};
    kc_status status =
        kc_test_filter_parse(&filter, &options, &call->workflow->network.info->extras, error);
    if (status == KC_OK)
        status = export_as(call, KC_FORMAT_TEST_TABLE, &filter, error);
    kc_test_filter_free(&filter);
    return status;
}

static kc_status write_omissions(kc_step_call *call, kc_error *error)
{
    return kc_dataset_write_omissions(&call->workflow->dataset, false, call->files, error);
}

static kc_status write_samples(kc_step_call *call, kc_error *error)
{
    return kc_dataset_write_annotations(&call->workflow->dataset, false, call->files, error);
}

static kc_status check_pools(kc_step_call *call, kc_error *error)
{
    (void)error;
    call->is_left_out = !call->workflow->dataset.cells;
    return KC_OK;
}

static kc_status write_pools(kc_step_call *call, kc_error *error)
{
    return kc_dataset_write_annotations(call->workflow->dataset.cells, false, call->files, error);
}

static bool holds(const kc_workflow *workflow, const char *name)
{
    return access(kc_workflow_path_of(workflow, name).text, F_OK) == 0;
}

/* Users give their own annotations this name too. */
static kc_status check_samples(kc_step_call *call, kc_error *error)
{
    const kc_workflow *workflow = call->workflow;
    call->is_left_out = workflow->dataset.annotations.names.count == 0;
    if (call->is_left_out || workflow->is_dry_run || !holds(workflow, "samples.tsv"))
        return KC_OK;
    kc_workflow_path path = kc_workflow_path_of(workflow, "samples.tsv");
    if (workflow->settings->join.path)
        KC_CHECK(kc_output_check_not_input(path.text, workflow->settings->join.path, error));
    if (holds(workflow, "steps/samples.json") || holds(workflow, "conditions.tsv"))
        return KC_OK;
    return kc_fail_usage(error,
                         "%.1500s is not from an earlier run, and would be replaced; move it, or "
                         "choose another --output",
                         path.text);
}

const kc_step kc_copy_step = {
    .name = "network",
    .traits = KC_READS_NETWORK,
    .files = {{"network.h5", "the network with its matrix, for other kincc commands", NULL}},
    .run = copy_network,
};

const kc_step kc_tables_step = {
    .name = "tables",
    .traits = KC_READS_NETWORK | KC_READS_NODE_COLUMNS,
    .files = {{"edges.tsv", "an edge a row, with its q-value, score, rank and conditions", NULL},
              {"nodes.tsv", "a gene a row, with its degree and its place in a module", NULL}},
    .run = write_tables,
};

const kc_step kc_edge_conditions_step = {
    .name = "edge_conditions",
    .traits = KC_READS_NETWORK | KC_READS_GENE_INFO,
    .files = {{"edge_conditions.tsv", "a row for each test that an edge passes", NULL}},
    .choose = choose_tests,
    .run = write_tests,
};

const kc_step kc_graphml_step = {
    .name = "graphml",
    .traits = KC_READS_NETWORK | KC_READS_NODE_COLUMNS,
    .files = {{"network.graphml", "the network, for Cytoscape or Gephi", NULL}},
    .run = write_graphml,
};

const kc_step kc_left_out_step = {
    .name = "left_out",
    .traits = KC_READS_OMISSIONS,
    .files = {{"left_out.tsv", "each gene and sample that was left out, and why", NULL}},
    .run = write_omissions,
};

const kc_step kc_samples_step = {
    .name = "samples",
    .traits = KC_READS_ANNOTATIONS,
    .files = {{"samples.tsv", "the samples used, with their annotations", NULL}},
    .check = check_samples,
    .run = write_samples,
};

const kc_step kc_pools_step = {
    .name = "pools",
    .traits = KC_READS_ANNOTATIONS,
    .files = {{"pools.tsv", "each cell, with its pool", NULL}},
    .check = check_pools,
    .run = write_pools,
};
