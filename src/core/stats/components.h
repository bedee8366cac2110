/* The leading principal axes of a table, by a fixed number of subspace iterations. The bits depend
 * on neither the machine nor the threads, which no BLAS promises. The cost grows in step with the
 * rows and with the columns. */
#ifndef KC_CORE_STATS_COMPONENTS_H
#define KC_CORE_STATS_COMPONENTS_H

#include "core/error.h"
#include "kernels/product.h"

#include <stdint.h>

enum { KC_COMPONENTS = KC_PRODUCT_WIDTH }; /* the last dozen are only roughly right */

/* Allocate room for KC_PRODUCT_ROWS - 1 more rows of zeros. Nothing is centred here. */
typedef struct {
    float *values;
    int32_t rows, columns;
    const int32_t *order; /* in which the rows are summed */
} kc_component_table;

/* A zeroed one may be freed. Components that the table lacks are zero. */
typedef struct {
    double squares[KC_COMPONENTS]; /* of each component's scores, falling */
    kc_product_row *axes;          /* a row for each column of the table */
    kc_product_row *scores;        /* and for each of its rows */
} kc_components;

size_t kc_components_bytes(int32_t rows, int32_t columns);

kc_status kc_components_find(kc_components *components, kc_component_table table, int threads,
                             kc_error *error) KC_MUST_USE;

/* Takes a share of each component out of the table. */
kc_status kc_components_subtract(const kc_components *components,
                                 const double shares[KC_COMPONENTS], kc_component_table table,
                                 int threads, kc_error *error) KC_MUST_USE;

void kc_components_free(kc_components *components);

#endif
