/* What the rest of kincc must know of a measure of correlation. */
#ifndef KC_CORE_MODEL_MEASURE_H
#define KC_CORE_MODEL_MEASURE_H

#include "kernels/job.h"

#include <stdbool.h>

typedef struct {
    const char *title;     /* for readers */
    int first_format;      /* of the networks and journals that can hold it */
    bool needs_order;      /* of each gene's values */
    bool is_of_ranks;      /* it is Pearson's r of ranks */
    bool resists_outliers; /* so one shared outlier cannot make an edge */
    bool has_t_test;

    /* r to within 1e-14; NULL if the kernel's is. */
    double (*careful)(const kc_job *job, kc_gene_pair genes, const kc_word *members, int count);
    /* For the screen, a complete gene's vector, of which r is the cosine. NULL if that is the
     * centred values or ranks; only those can be screened with gaps or without outliers. */
    void (*vector)(const kc_job *job, const kc_gene *gene, double *vector);
} kc_measure;

const kc_measure *kc_measure_of(int corrmethod);

#endif
