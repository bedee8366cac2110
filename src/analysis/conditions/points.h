/* An edge's samples, in an order that neither the matrix's rows nor its columns can change. */
#ifndef KC_ANALYSIS_CONDITIONS_POINTS_H
#define KC_ANALYSIS_CONDITIONS_POINTS_H

#include "core/model/edges.h"
#include "core/model/gene_table.h"

/* A place is a sample's number in order of name. Places rise. */
typedef struct {
    const float *x, *y; /* the genes' values by place; x has the earlier name */
    int32_t member_count, other_count;
    uint16_t *members;   /* the edge's cluster */
    uint16_t *others;    /* the pair's other clusters, without outliers */
    unsigned int *masks; /* scratch */
} kc_points;

/* Makes room for any edge. Free it also after a failure. */
kc_status kc_points_create(kc_points *points, int32_t samples, kc_error *error) KC_MUST_USE;

/* `labels` is as in core/model/exact.h. */
void kc_points_gather(kc_points *points, const kc_gene_table *table, kc_pair pair,
                      const uint8_t *labels);

void kc_points_free(kc_points *points);

#endif
