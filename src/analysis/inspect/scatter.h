/* One gene against another, with the samples in labelled groups. */
#ifndef KC_ANALYSIS_INSPECT_SCATTER_H
#define KC_ANALYSIS_INSPECT_SCATTER_H

#include "core/model/matrix.h"
#include "io/plot/plot.h"

/* Set the first three fields and zero the rest. */
typedef struct {
    const kc_matrix *matrix;
    int32_t x_gene, y_gene;
    kc_plot_series *series;
    size_t count, capacity;
    bool framed;
    kc_canvas_point least, greatest; /* once framed, samples beyond these are not drawn */
} kc_scatter;

/* Adds the samples whose byte in `marks` is `mark`, unless there are none. */
kc_status kc_scatter_add(kc_scatter *scatter, const void *marks, int mark, kc_plot_style style,
                         const char *label, kc_error *error) KC_MUST_USE;

/* Adds a group for each reason in a sample string to leave a sample out. Call it after the samples
 * that were used: a wild value that would flatten those is counted in the legend, and not drawn. */
kc_status kc_scatter_add_left_out(kc_scatter *scatter, const char *codes,
                                  kc_error *error) KC_MUST_USE;

/* Valid until the scatter changes. */
kc_plot_panel kc_scatter_panel(const kc_scatter *scatter, const char *title);

void kc_scatter_free(kc_scatter *scatter);

#endif
