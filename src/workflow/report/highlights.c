#include "workflow/report/highlights.h"

#include "analysis/conditions/cond_test.h"
#include "analysis/edge_pass/scan.h"

static int compare_totals(const void *a, const void *b)
{
    const kc_test_total *x = a, *y = b;
    return x->significant == y->significant  ? x->test - y->test
           : x->significant > y->significant ? -1
                                             : 1;
}

static kc_status rank_tests(kc_highlights *found, const kc_workflow *workflow, kc_error *error)
{
    const json_t *counts = kc_workflow_fact(workflow, "cond-test", "tests");
    KC_CHECK(kc_catalogue_read(&found->catalogue, &workflow->network.info->extras, error));
    KC_CHECK(KC_ALLOCATE(found->totals, found->catalogue.count + 1, error));
    for (int32_t t = 0; t < found->catalogue.count; t++) {
        const json_t *row = json_array_get(counts, (size_t)t);
        found->totals[t] = (kc_test_total){t, json_integer_value(json_array_get(row, 0))};
    }
    qsort(found->totals, (size_t)found->catalogue.count, sizeof *found->totals, compare_totals);
    while (found->leading < KC_HIGHLIGHTS_TESTS && found->totals[found->leading].significant > 0)
        found->leading++;
    return KC_OK;
}

static bool is_stronger(const kc_edge *edge, const kc_edge *other)
{
    return other->size == 0 || fabsf(edge->r) > fabsf(other->r);
}

static void offer(kc_highlight *best, const kc_highlight *candidate)
{
    if (is_stronger(&candidate->edge, &best->edge))
        *best = *candidate;
}

static kc_status look(void *context, kc_pass_batch *batch, kc_error *error)
{
    kc_highlights *found = context;
    double level = log10(KC_COND_TEST_LEVEL);
    for (size_t i = 0; i < batch->edges.count; i++) {
        kc_highlight seen = {batch->edges.items[i], batch->first_row + (int64_t)i, -1, level};
        for (int32_t t = found->leading - 1; t >= 0; t--) {
            double log10_q = kc_pass_read(batch, t)[i];
            kc_highlight *best = &found->of_test[t];
            if (log10_q <= seen.log10_q) {
                seen.test = t;
                seen.log10_q = log10_q;
            }
            if (log10_q < best->log10_q ||
                (log10_q == best->log10_q && is_stronger(&seen.edge, &best->edge)))
                *best = (kc_highlight){seen.edge, seen.row, t, log10_q};
        }
        offer(&found->of_gene[seen.edge.source], &seen);
        offer(&found->of_gene[seen.edge.target], &seen);
        found->negative += seen.edge.r < 0;
    }
    (void)error;
    return KC_OK;
}

static int compare_genes(const void *a, const void *b, void *context)
{
    const kc_highlights *found = context;
    int32_t x = *(const int32_t *)a, y = *(const int32_t *)b;
    float first = fabsf(found->of_gene[x].edge.r), second = fabsf(found->of_gene[y].edge.r);
    return first == second ? x - y : first > second ? -1 : 1;
}

kc_status kc_highlights_find(kc_highlights *found, kc_workflow *workflow, kc_error *error)
{
    int32_t genes = workflow->network.info->genes.count, columns[KC_HIGHLIGHTS_TESTS];
    *found = (kc_highlights){0};
    KC_CHECK(rank_tests(found, workflow, error));
    KC_CHECK(KC_ALLOCATE(found->of_gene, genes, error));
    KC_CHECK(KC_ALLOCATE(found->genes, genes, error));
    for (int32_t t = 0; t < found->leading; t++)
        columns[t] = kc_highlights_test(found, t)->columns[KC_TEST_LOG10_Q];
    kc_edge_pass pass = {found, .in_order = look, .reads = columns, .read_count = found->leading};
    KC_CHECK(kc_pass_scan(&workflow->network, &pass, error));
    for (int32_t gene = 0; gene < genes; gene++)
        if (found->of_gene[gene].edge.size > 0)
            found->genes[found->linked_genes++] = gene;
    qsort_r(found->genes, (size_t)found->linked_genes, sizeof *found->genes, compare_genes, found);
    return KC_OK;
}

kc_test_title kc_highlights_title(const kc_highlights *found, int32_t place)
{
    const kc_test *test = kc_highlights_test(found, place);
    kc_test_title title;
    snprintf(title.text, sizeof title.text, "%s%s%s", test->feature, test->label ? " = " : "",
             test->label ? test->label : "");
    return title;
}

void kc_highlights_free(kc_highlights *found)
{
    kc_catalogue_free(&found->catalogue);
    free(found->totals);
    free(found->of_gene);
    free(found->genes);
    *found = (kc_highlights){0};
}
