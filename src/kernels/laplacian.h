/* The steps of conjugate gradients on A = I + lambda S L S, in float64, where L is a graph's
 * Laplacian and S a diagonal of scales. Every sum has one fixed order, and nothing is atomic. */
#ifndef KC_KERNELS_LAPLACIAN_H
#define KC_KERNELS_LAPLACIAN_H

#include "kernels/portable.h"

/* A row is summed in this many strands, so its list is padded to a multiple. A GPU gives each
 * strand a thread; a processor takes them side by side. */
#define KC_ROW_STRANDS 8
#define KC_STRANDS_ABREAST (KC_ON_GPU ? 1 : KC_ROW_STRANDS)

/* A dot product is summed in parts of this many terms, which the host then adds in order. */
#define KC_PART_TERMS 64

enum { KC_DOT_MAIN, KC_DOT_RESIDUAL, KC_DOT_SOLUTION, KC_DOTS };

/* The solution is base + correction. Those before KC_VECTOR_SCALED go to the device. */
enum {
    KC_VECTOR_SCALE,
    KC_VECTOR_PRECONDITIONER, /* 1 / A's diagonal */
    KC_VECTOR_BASE,
    KC_VECTOR_CORRECTION,
    KC_VECTOR_RESIDUAL,
    KC_VECTOR_DIRECTION,
    KC_VECTOR_IMAGE,  /* A times the direction */
    KC_VECTOR_SCALED, /* S times the direction */
    KC_VECTOR_PARTS,  /* of each dot product in turn */
    KC_VECTOR_TERMS,  /* one vector for each dot product */
    KC_VECTOR_STRANDS = KC_VECTOR_TERMS + KC_DOTS,
    KC_VECTORS = KC_VECTOR_STRANDS + KC_ROW_STRANDS
};

enum { KC_STEP_AIM, KC_STEP_PULL, KC_STEP_APPLY, KC_STEP_MOVE, KC_STEP_TOTAL };

typedef struct {
    kc_long at_neighbours, at_weights; /* on a GPU: words after the starts of the lists */
    double lambda;
    double factor; /* of the old direction when aiming; the length of a move */
    int rows;
    int stride; /* between vectors: the rows, rounded up to KC_PART_TERMS */
    int step;
    int threads; /* that the step takes */
} kc_solve;

typedef struct {
    KC_GLOBAL const kc_long *starts;
    KC_GLOBAL const int *neighbours;
    KC_GLOBAL const float *weights;
    KC_GLOBAL double *vectors;
} kc_system;

#define KC_VECTOR(which) (system->vectors + (kc_long)(which)*solve->stride)

KC_INLINE void kc_solve_aim(const kc_solve *solve, const kc_system *system, int row)
{
    double direction =
        KC_VECTOR(KC_VECTOR_PRECONDITIONER)[row] * KC_VECTOR(KC_VECTOR_RESIDUAL)[row] +
        solve->factor * KC_VECTOR(KC_VECTOR_DIRECTION)[row];
    KC_VECTOR(KC_VECTOR_DIRECTION)[row] = direction;
    KC_VECTOR(KC_VECTOR_SCALED)[row] = KC_VECTOR(KC_VECTOR_SCALE)[row] * direction;
}

/* Summing differences, not degree times value less the neighbours, loses nothing to cancellation
 * where a large lambda has made the values nearly equal. */
KC_INLINE void kc_solve_pull(const kc_solve *solve, const kc_system *system, int thread)
{
    int row = thread / (KC_ROW_STRANDS / KC_STRANDS_ABREAST);
    int first = thread % (KC_ROW_STRANDS / KC_STRANDS_ABREAST);
    KC_GLOBAL const double *scaled = KC_VECTOR(KC_VECTOR_SCALED);
    double own = scaled[row], sums[KC_STRANDS_ABREAST] = {0};
    kc_long end = system->starts[row + 1];
    for (kc_long i = system->starts[row] + first; i < end; i += KC_ROW_STRANDS) {
        KC_UNROLL_EIGHT
        for (int k = 0; k < KC_STRANDS_ABREAST; k++)
            sums[k] += system->weights[i + k] * (own - scaled[system->neighbours[i + k]]);
    }
    for (int k = 0; k < KC_STRANDS_ABREAST; k++)
        KC_VECTOR(KC_VECTOR_STRANDS)[(kc_long)row * KC_ROW_STRANDS + first + k] = sums[k];
}

KC_INLINE void kc_solve_apply(const kc_solve *solve, const kc_system *system, int row)
{
    KC_GLOBAL const double *s = KC_VECTOR(KC_VECTOR_STRANDS) + (kc_long)row * KC_ROW_STRANDS;
    double pull = ((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7]));
    double direction = KC_VECTOR(KC_VECTOR_DIRECTION)[row];
    double image = direction + solve->lambda * KC_VECTOR(KC_VECTOR_SCALE)[row] * pull;
    KC_VECTOR(KC_VECTOR_IMAGE)[row] = image;
    KC_VECTOR(KC_VECTOR_TERMS + KC_DOT_MAIN)[row] = direction * image;
}

KC_INLINE void kc_solve_move(const kc_solve *solve, const kc_system *system, int row)
{
    double correction =
        KC_VECTOR(KC_VECTOR_CORRECTION)[row] + solve->factor * KC_VECTOR(KC_VECTOR_DIRECTION)[row];
    double residual =
        KC_VECTOR(KC_VECTOR_RESIDUAL)[row] - solve->factor * KC_VECTOR(KC_VECTOR_IMAGE)[row];
    double solution = KC_VECTOR(KC_VECTOR_BASE)[row] + correction;
    KC_VECTOR(KC_VECTOR_CORRECTION)[row] = correction;
    KC_VECTOR(KC_VECTOR_RESIDUAL)[row] = residual;
    KC_VECTOR(KC_VECTOR_TERMS + KC_DOT_MAIN)
    [row] = residual * residual * KC_VECTOR(KC_VECTOR_PRECONDITIONER)[row];
    KC_VECTOR(KC_VECTOR_TERMS + KC_DOT_RESIDUAL)[row] = residual * residual;
    KC_VECTOR(KC_VECTOR_TERMS + KC_DOT_SOLUTION)[row] = solution * solution;
}

/* A part takes every so many rows, so that neighbouring threads read neighbouring terms. */
KC_INLINE void kc_solve_total(const kc_solve *solve, const kc_system *system, int thread)
{
    int parts = solve->stride / KC_PART_TERMS;
    KC_GLOBAL const double *terms = KC_VECTOR(KC_VECTOR_TERMS + thread / parts);
    double sum = 0;
    for (int row = thread % parts; row < solve->rows; row += parts)
        sum += terms[row];
    KC_VECTOR(KC_VECTOR_PARTS)[thread] = sum;
}

KC_INLINE void kc_solve_step(const kc_solve *solve, const kc_system *system, int thread)
{
    if (solve->step == KC_STEP_AIM)
        kc_solve_aim(solve, system, thread);
    else if (solve->step == KC_STEP_PULL)
        kc_solve_pull(solve, system, thread);
    else if (solve->step == KC_STEP_APPLY)
        kc_solve_apply(solve, system, thread);
    else if (solve->step == KC_STEP_MOVE)
        kc_solve_move(solve, system, thread);
    else
        kc_solve_total(solve, system, thread);
}

#endif
