/* The eigenvalues of symmetric matrices, in float64. LAPACK and cuSOLVER are loaded when first
 * needed, so kincc starts without them, and without OpenBLAS's threads. */
#ifndef KC_ANALYSIS_THRESHOLD_EIGEN_H
#define KC_ANALYSIS_THRESHOLD_EIGEN_H

#include "core/error.h"

#include <stdint.h>

/* The last, auto without a GPU, has no name. */
enum { KC_SOLVER_AUTO, KC_SOLVER_LAPACK, KC_SOLVER_GSL, KC_SOLVER_CUSOLVER, KC_SOLVER_HOST };
extern const char *const kc_solver_names[];

typedef struct kc_eigen kc_eigen;

/* Fails, with the remedy, if a solver that is asked for by name is absent. */
kc_status kc_eigen_open(kc_eigen **solver, int32_t kind, kc_error *error) KC_MUST_USE;

/* The matrix has ones on its diagonal, and is destroyed. Its eigenvalues come in any order. Safe on
 * any thread. */
kc_status kc_eigen_solve(kc_eigen *solver, double *matrix, int32_t order, double *values,
                         kc_error *error) KC_MUST_USE;

/* Such as "lapack" or "lapack and cusolver". */
const char *kc_eigen_describe(const kc_eigen *solver);

/* Accepts NULL. */
void kc_eigen_close(kc_eigen *solver);

#endif
