/* The step of kincc network that keeps the genes' symbols in the folder, for later commands. */
#include "workflow/step.h"

#include "analysis/export/export.h"

#include <unistd.h>

static kc_status check(kc_step_call *call, kc_error *error)
{
    kc_workflow *workflow = call->workflow;
    kc_workflow_path path;
    KC_CHECK(kc_workflow_read_gene_info(workflow, error));
    call->is_left_out = workflow->dataset.gene_info.genes.count == 0;
    if (call->is_left_out || workflow->is_dry_run)
        return KC_OK;
    path = kc_workflow_path_of(workflow, KC_GENE_INFO_FILE);
    if (access(path.text, F_OK) != 0 ||
        access(kc_workflow_path_of(workflow, "steps/symbols.json").text, F_OK) == 0)
        return KC_OK;
    return kc_fail_usage(error,
                         "%.1500s is not from an earlier run, and would be replaced; move it, or "
                         "choose another --output",
                         path.text);
}

static kc_status run(kc_step_call *call, kc_error *error)
{
    const kc_dataset *dataset = &call->workflow->dataset;
    kc_gene_info_print(&dataset->gene_info, &dataset->matrix.genes, call->files->stream);
    return kc_workflow_set_fact(
        call->facts, "nodes", kc_export_symbol_columns(&dataset->gene_info, &dataset->matrix.genes),
        error);
}

const kc_step kc_symbols_step = {
    .name = "symbols",
    .traits = KC_READS_MATRIX | KC_READS_GENE_INFO,
    .files = {{KC_GENE_INFO_FILE, "each gene's symbol and description", NULL}},
    .check = check,
    .run = run,
};
