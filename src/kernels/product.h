/* Products with a matrix of KC_PRODUCT_WIDTH columns. Each sum runs in the order of its terms, with
 * every product and every addition rounded, so the width of the vectors cannot change a bit. */
#ifndef KC_KERNELS_PRODUCT_H
#define KC_KERNELS_PRODUCT_H

#include <stddef.h>

enum { KC_PRODUCT_WIDTH = 64, KC_PRODUCT_ROWS = 4 };

typedef float kc_product_row[KC_PRODUCT_WIDTH];
typedef float kc_product_part __attribute__((vector_size(32), aligned(4), may_alias));

/* out[i] is the sum over k of left[i * row_step + k * term_step] * right[k], for KC_PRODUCT_ROWS
 * rows. */
static inline __attribute__((always_inline)) void kc_product(kc_product_row *out, const float *left,
                                                             size_t row_step, size_t term_step,
                                                             const kc_product_row *right,
                                                             size_t terms)
{
    for (int column = 0; column < KC_PRODUCT_WIDTH; column += 16) {
        kc_product_part sums[KC_PRODUCT_ROWS][2] = {{{0}}};
        for (size_t k = 0; k < terms; k++) {
            const kc_product_part *parts = (const kc_product_part *)&right[k][column];
#pragma GCC unroll 4
            for (size_t i = 0; i < KC_PRODUCT_ROWS; i++) {
                float factor = left[i * row_step + k * term_step];
                sums[i][0] += factor * parts[0];
                sums[i][1] += factor * parts[1];
            }
        }
#pragma GCC unroll 4
        for (int i = 0; i < KC_PRODUCT_ROWS; i++) {
            *(kc_product_part *)&out[i][column] = sums[i][0];
            *(kc_product_part *)&out[i][column + 8] = sums[i][1];
        }
    }
}

#endif
