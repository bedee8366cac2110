/* The few edges that a report can show, found in one pass: each gene's strongest, and the most
 * significant of the leading tests. */
#ifndef KC_WORKFLOW_REPORT_HIGHLIGHTS_H
#define KC_WORKFLOW_REPORT_HIGHLIGHTS_H

#include "analysis/conditions/catalogue.h"
#include "workflow/workflow.h"

enum { KC_HIGHLIGHTS_TESTS = 6 };

typedef struct {
    kc_edge edge; /* size 0: none */
    int64_t row;
    int32_t test;   /* the leading test in which it is most significant, or -1 */
    double log10_q; /* in that test */
} kc_highlight;

typedef struct {
    int32_t test; /* in the catalogue */
    int64_t significant;
} kc_test_total;

/* A zeroed one may be freed. */
typedef struct {
    kc_catalogue catalogue;
    kc_test_total *totals; /* by falling number of significant edges */
    int32_t leading;       /* the first of them, which have some */
    kc_highlight of_test[KC_HIGHLIGHTS_TESTS];
    kc_highlight *of_gene;        /* its strongest */
    int32_t *genes, linked_genes; /* those with an edge, strongest first */
    int64_t negative;             /* edges */
} kc_highlights;

kc_status kc_highlights_find(kc_highlights *found, kc_workflow *workflow,
                             kc_error *error) KC_MUST_USE;

static inline const kc_test *kc_highlights_test(const kc_highlights *found, int32_t place)
{
    return &found->catalogue.tests[found->totals[place].test];
}

/* "Treatment = heat", or "Duration". */
typedef struct {
    char text[256];
} kc_test_title;

kc_test_title kc_highlights_title(const kc_highlights *found, int32_t place);

void kc_highlights_free(kc_highlights *found);

#endif
