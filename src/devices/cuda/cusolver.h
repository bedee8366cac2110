/* Eigenvalues on the first CUDA GPU. Use one from one thread at a time. */
#ifndef KC_DEVICES_CUDA_CUSOLVER_H
#define KC_DEVICES_CUDA_CUSOLVER_H

#include "core/error.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct kc_cusolver kc_cusolver;

bool kc_cusolver_has_gpu(void);

/* Close it also after a failure. */
kc_status kc_cusolver_open(kc_cusolver **solver, kc_error *error) KC_MUST_USE;

kc_status kc_cusolver_solve(kc_cusolver *solver, const double *matrix, int64_t order,
                            double *values, kc_error *error) KC_MUST_USE;

/* Accepts NULL. */
void kc_cusolver_close(kc_cusolver *solver);

#endif
