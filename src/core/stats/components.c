#include "core/stats/components.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "core/random.h"
#include "core/stats/dot.h"
#include "core/wide.h"

#include <math.h>
#include <string.h>

/* These are part of the numeric spec. Sums over rows are in float within a block, then in double.
 */
enum { ITERATIONS = 7, BLOCK_ROWS = 128, MOST_SWEEPS = 30 };
#define LEAST_NEW_SHARE 1e-9 /* of an axis's length, for it to count as independent */
#define NEGLIGIBLE_SHARE 1e-12

enum { WIDTH = KC_COMPONENTS, WIDEST_STRIPE = 64, TERMS_AT_ONCE = 1024 };

typedef double square[WIDTH][WIDTH];

typedef struct {
    kc_component_table table;
    const kc_product_row *right;
    kc_product_row *scores;
    double *sums; /* a row of `padded` for each component */
    size_t padded;
    int32_t stripe; /* the columns in one task */
} product;

static int64_t blocks_of(kc_component_table table)
{
    return KC_DIVIDE_UP(table.rows, BLOCK_ROWS);
}

static int32_t block_end(kc_component_table table, int64_t block)
{
    return (int32_t)KC_MIN(table.rows, (block + 1) * BLOCK_ROWS);
}

/* scores = table * right */
KC_ALSO_WIDE static kc_status multiply_rows(void *context, int64_t block, int thread,
                                            kc_error *error)
{
    const product *self = context;
    size_t columns = (size_t)self->table.columns;
    kc_product_row part[KC_PRODUCT_ROWS];
    (void)thread, (void)error;
    for (size_t first = 0; first < columns; first += TERMS_AT_ONCE)
        for (int64_t row = block * BLOCK_ROWS; row < block_end(self->table, block);
             row += KC_PRODUCT_ROWS) {
            kc_product(part, self->table.values + (size_t)row * columns + first, columns, 1,
                       self->right + first, KC_MIN(columns - first, TERMS_AT_ONCE));
            for (int i = 0; i < KC_PRODUCT_ROWS; i++)
                for (int c = 0; c < WIDTH; c++)
                    self->scores[row + i][c] =
                        first ? self->scores[row + i][c] + part[i][c] : part[i][c];
        }
    return KC_OK;
}

/* sums = transposed scores * table */
KC_ALSO_WIDE static kc_status multiply_columns(void *context, int64_t stripe, int thread,
                                               kc_error *error)
{
    const product *self = context;
    kc_component_table table = self->table;
    size_t first = (size_t)stripe * (size_t)self->stripe,
           count = KC_MIN((size_t)self->stripe, (size_t)table.columns - first);
    float left[BLOCK_ROWS][WIDEST_STRIPE] = {{0}};
    kc_product_row right[BLOCK_ROWS], part[KC_PRODUCT_ROWS];
    double sums[WIDEST_STRIPE][WIDTH] = {{0}};
    (void)thread, (void)error;
    for (int64_t block = 0; block < blocks_of(table); block++) {
        size_t terms = (size_t)(block_end(table, block) - block * BLOCK_ROWS);
        for (size_t k = 0; k < terms; k++) {
            size_t row = (size_t)table.order[(size_t)block * BLOCK_ROWS + k];
            memcpy(left[k], table.values + row * (size_t)table.columns + first,
                   count * sizeof(float));
            memcpy(right[k], self->scores[row], sizeof *right);
        }
        for (size_t column = 0; column < count; column += KC_PRODUCT_ROWS) {
            kc_product(part, &left[0][column], 1, WIDEST_STRIPE, right, terms);
            for (size_t i = 0; i < KC_PRODUCT_ROWS; i++)
                for (int c = 0; c < WIDTH; c++)
                    sums[column + i][c] += part[i][c];
        }
    }
    for (size_t c = 0; c < WIDTH; c++)
        for (size_t column = 0; column < count; column++)
            self->sums[c * self->padded + first + column] = sums[column][c];
    return KC_OK;
}

/* Of a table of any width, with its own scores. */
static kc_status sum_columns(product *self, int threads, kc_error *error)
{
    int32_t each = KC_DIVIDE_UP(self->table.columns, threads);
    self->stripe = KC_MIN(KC_ROUND_UP(each, 16), WIDEST_STRIPE);
    return kc_parallel_for(threads, KC_DIVIDE_UP(self->table.columns, self->stripe),
                           multiply_columns, self, error);
}

/* Gram and Schmidt's process, from the sums to the axes. */
KC_ALSO_WIDE static void make_orthonormal(const product *self, kc_product_row *axes)
{
    size_t padded = self->padded;
    for (size_t c = 0; c < WIDTH; c++) {
        double *restrict axis = self->sums + c * padded, before = sqrt(kc_dot(axis, axis, padded));
        for (const double *restrict earlier = self->sums; earlier < axis; earlier += padded) {
            double shared = kc_dot(axis, earlier, padded);
            for (size_t i = 0; i < padded; i += KC_DOT_STRANDS)
                for (size_t strand = 0; strand < KC_DOT_STRANDS; strand++)
                    axis[i + strand] -= shared * earlier[i + strand];
        }
        double length = sqrt(kc_dot(axis, axis, padded));
        double scale =
            c < (size_t)self->table.columns && length > LEAST_NEW_SHARE * before ? 1 / length : 0;
        for (int32_t i = 0; i < self->table.columns; i++)
            axes[i][c] = (float)(axis[i] *= scale);
    }
}

static void rotate(double *a, double *b, size_t step, double cosine, double sine)
{
    for (size_t i = 0; i < WIDTH * step; i += step) {
        double first = a[i];
        a[i] = cosine * first - sine * b[i];
        b[i] = sine * first + cosine * b[i];
    }
}

/* Jacobi's method. It leaves the eigenvalues on the diagonal, and their vectors in rows. */
static void diagonalise(square matrix, square vectors)
{
    for (int i = 0; i < WIDTH * WIDTH; i++)
        vectors[i / WIDTH][i % WIDTH] = i / WIDTH == i % WIDTH;
    for (int sweep = 0, turns = 1; sweep < MOST_SWEEPS && turns > 0; sweep++) {
        turns = 0;
        for (int p = 0; p < WIDTH; p++)
            for (int q = p + 1; q < WIDTH; q++) {
                if (fabs(matrix[p][q]) <=
                    NEGLIGIBLE_SHARE * (fabs(matrix[p][p]) + fabs(matrix[q][q])))
                    continue;
                double ratio = (matrix[q][q] - matrix[p][p]) / (2 * matrix[p][q]);
                double tangent = copysign(1, ratio) / (fabs(ratio) + sqrt(ratio * ratio + 1));
                double cosine = 1 / sqrt(tangent * tangent + 1), sine = tangent * cosine;
                rotate(matrix[p], matrix[q], 1, cosine, sine);
                rotate(&matrix[0][p], &matrix[0][q], WIDTH, cosine, sine);
                rotate(vectors[p], vectors[q], 1, cosine, sine);
                turns++;
            }
    }
}

/* Turns the axes, within the space that they span, so that their scores are uncorrelated. */
static kc_status align(kc_components *components, kc_component_table table, int threads,
                       kc_error *error)
{
    square products, vectors;
    kc_product_row turn[WIDTH];
    product gram = {{*components->scores, table.rows, WIDTH, table.order},
                    .scores = components->scores,
                    .sums = *products,
                    .padded = WIDTH};
    KC_CHECK(sum_columns(&gram, threads, error));
    diagonalise(products, vectors);
    for (int c = 0; c < WIDTH; c++) {
        int largest = 0;
        for (int i = 1; i < WIDTH; i++)
            largest = products[i][i] > products[largest][largest] ? i : largest;
        components->squares[c] = fmax(products[largest][largest], 0);
        products[largest][largest] = -INFINITY;
        for (int i = 0; i < WIDTH; i++)
            turn[i][c] = (float)vectors[largest][i];
    }
    /* In place, which a table of under TERMS_AT_ONCE columns allows. */
    product axes = {
        {*components->axes, table.columns, WIDTH, NULL}, turn, .scores = components->axes};
    gram.right = turn;
    KC_CHECK(kc_parallel_for(threads, blocks_of(axes.table), multiply_rows, &axes, error));
    return kc_parallel_for(threads, blocks_of(table), multiply_rows, &gram, error);
}

size_t kc_components_bytes(int32_t rows, int32_t columns)
{
    return ((size_t)rows + 3 * (size_t)columns + WIDTH) * sizeof(kc_product_row);
}

kc_status kc_components_find(kc_components *components, kc_component_table table, int threads,
                             kc_error *error)
{
    kc_status status;
    kc_random random = {1};
    product self = {table, .padded = KC_ROUND_UP((size_t)table.columns, KC_DOT_STRANDS)};
    *components = (kc_components){0};
    KC_TRY(KC_ALLOCATE(components->axes, table.columns + KC_PRODUCT_ROWS, error));
    KC_TRY(KC_ALLOCATE(components->scores, table.rows + KC_PRODUCT_ROWS, error));
    KC_TRY(KC_ALLOCATE(self.sums, WIDTH * self.padded, error));
    self.right = components->axes;
    self.scores = components->scores;
    for (size_t i = 0; i < WIDTH * self.padded; i++)
        self.sums[i] = i % self.padded < (size_t)table.columns
                           ? (double)kc_random_below(&random, 2048) - 1023.5
                           : 0;
    /* Axes that span every column need no turning towards the leading ones. */
    for (int left = table.columns > WIDTH ? ITERATIONS : 0;; left--) {
        make_orthonormal(&self, components->axes);
        KC_TRY(kc_parallel_for(threads, blocks_of(table), multiply_rows, &self, error));
        if (left == 0)
            break;
        KC_TRY(sum_columns(&self, threads, error));
    }
    KC_TRY(align(components, table, threads, error));
cleanup:
    free(self.sums);
    return status;
}

/* table -= scores * right, which has WIDTH rows for each WIDTH columns of the table */
KC_ALSO_WIDE static kc_status subtract_rows(void *context, int64_t block, int thread,
                                            kc_error *error)
{
    const product *self = context;
    size_t columns = (size_t)self->table.columns;
    kc_product_row part[KC_PRODUCT_ROWS];
    (void)thread, (void)error;
    for (size_t first = 0; first < columns; first += WIDTH)
        for (int64_t row = block * BLOCK_ROWS; row < block_end(self->table, block);
             row += KC_PRODUCT_ROWS) {
            kc_product(part, self->scores[row], WIDTH, 1, self->right + first, WIDTH);
            for (size_t i = 0; i < KC_PRODUCT_ROWS; i++)
                for (size_t c = 0; c < KC_MIN(columns - first, WIDTH); c++)
                    self->table.values[((size_t)row + i) * columns + first + c] -= part[i][c];
        }
    return KC_OK;
}

kc_status kc_components_subtract(const kc_components *components,
                                 const double shares[KC_COMPONENTS], kc_component_table table,
                                 int threads, kc_error *error)
{
    kc_product_row *panels;
    KC_CHECK(KC_ALLOCATE(panels, KC_ROUND_UP(table.columns, WIDTH), error));
    for (int32_t column = 0; column < table.columns; column++)
        for (int c = 0; c < WIDTH; c++)
            panels[column / WIDTH * WIDTH + c][column % WIDTH] =
                (float)(shares[c] * components->axes[column][c]);
    product self = {table, panels, .scores = components->scores};
    kc_status status = kc_parallel_for(threads, blocks_of(table), subtract_rows, &self, error);
    free(panels);
    return status;
}

void kc_components_free(kc_components *components)
{
    free(components->axes);
    free(components->scores);
    *components = (kc_components){0};
}
