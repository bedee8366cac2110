/* Logarithms. */
#include "analysis/prepare/depth.h"
#include "analysis/prepare/steps.h"

#include "core/log.h"
#include "core/parallel.h"

#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>

/* For a positive, normal x = m 2^e with m near 1, and t = (m - 1) / (m + 1):
 * log2 x = e + 2 (t + t^3/3 + t^5/5 + ...) / ln 2. As |t| < 0.172, eleven terms fill a float64. */
static double portable_log2(double x)
{
    static const double terms[] = {1.0 / 21, 1.0 / 19, 1.0 / 17, 1.0 / 15, 1.0 / 13, 1.0 / 11,
                                   1.0 / 9,  1.0 / 7,  1.0 / 5,  1.0 / 3,  1};
    const int64_t bits_of_root_half = 0x3fe6a09e667f3bcd, exponent_unit = (int64_t)1 << 52;
    int64_t bits;
    memcpy(&bits, &x, sizeof bits);
    int64_t exponent = (bits - bits_of_root_half + 1023 * exponent_unit) / exponent_unit - 1023;
    bits -= exponent * exponent_unit;
    double m, series = 0;
    memcpy(&m, &bits, sizeof m);
    double t = (m - 1) / (m + 1);
    for (size_t i = 0; i < KC_COUNT_OF(terms); i++)
        series = series * (t * t) + terms[i];
    return (double)exponent + t * series * (2 * M_LOG2E);
}

typedef struct {
    kc_matrix *matrix;
    double alpha;
    atomic_int_fast64_t zeros, negatives;
} log_job;

static kc_status log_gene(void *context, int64_t gene, int thread, kc_error *error)
{
    (void)thread, (void)error;
    log_job *job = context;
    float *row = kc_matrix_row(job->matrix, (int32_t)gene);
    int64_t zeros = 0, negatives = 0;
    for (int32_t i = 0; i < job->matrix->samples.count; i++) {
        double shifted = row[i] + job->alpha;
        zeros += shifted == 0;
        negatives += shifted < 0;
        row[i] = shifted > 0 ? (float)portable_log2(shifted) : NAN;
    }
    atomic_fetch_add(&job->zeros, zeros);
    atomic_fetch_add(&job->negatives, negatives);
    return KC_OK;
}

kc_status kc_depth_take_logs(kc_matrix *matrix, double alpha, int64_t lost[2], int threads,
                             kc_error *error)
{
    log_job job = {.matrix = matrix, .alpha = alpha};
    KC_CHECK(kc_parallel_for(threads, matrix->genes.count, log_gene, &job, error));
    if (lost)
        lost[0] = job.zeros, lost[1] = job.negatives;
    return KC_OK;
}

kc_status kc_prepare_log2(kc_dataset *dataset, const kc_prepare_params *params, int threads,
                          kc_error *error)
{
    int64_t lost[2];
    double alpha = params->log2_alpha;
    KC_CHECK(kc_depth_take_logs(&dataset->matrix, alpha, lost, threads, error));
    int64_t zeros = lost[0], negatives = lost[1];
    if (zeros)
        kc_log_info("log2(x + %g): zeros that became missing: %" PRId64 "%s", alpha, zeros,
                    alpha == 0 ? "; --log2-alpha 1 keeps them" : "");
    else
        kc_log_info("log2(x + %g)", alpha);
    if (negatives)
        kc_log_warning("negative values that became missing: %" PRId64
                       "; were they logged already?",
                       negatives);
    return KC_OK;
}
