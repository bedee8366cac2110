/* The step of kincc network that keeps the genes' symbols in the folder, for later commands. */
#include "workflow/step.h"

#include "core/json.h"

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

/* As a column of the tables of nodes. */
static json_t *list_texts(const kc_dataset *dataset, int text)
{
    json_t *cells = json_array();
    for (int32_t gene = 0; gene < dataset->matrix.genes.count; gene++) {
        const char *cell = kc_gene_info_cell(&dataset->gene_info, text,
                                             kc_names_get(&dataset->matrix.genes, gene));
        kc_json_append(&cells, kc_json_text(*cell ? cell : NULL));
    }
    return json_pack("[sso]", text == KC_GENE_SYMBOL ? "Symbol" : "Description", "string", cells);
}

static kc_status run(kc_step_call *call, kc_error *error)
{
    const kc_dataset *dataset = &call->workflow->dataset;
    json_t *columns = json_array();
    kc_gene_info_print(&dataset->gene_info, &dataset->matrix.genes, call->files->stream);
    for (int text = 0; text < KC_GENE_TEXTS; text++)
        if (kc_gene_info_has(&dataset->gene_info, text))
            kc_json_append(&columns, list_texts(dataset, text));
    return kc_workflow_set_fact(call->facts, "nodes", columns, error);
}

const kc_step kc_symbols_step = {
    .name = "symbols",
    .traits = KC_READS_MATRIX | KC_READS_GENE_INFO,
    .files = {{KC_GENE_INFO_FILE, "each gene's symbol and description", NULL}},
    .check = check,
    .run = run,
};
