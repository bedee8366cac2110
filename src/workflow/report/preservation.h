/* The figure of kincc preserve, from the facts that its step records. */
#ifndef KC_WORKFLOW_REPORT_PRESERVATION_H
#define KC_WORKFLOW_REPORT_PRESERVATION_H

#include "io/plot/plot.h"

#include <jansson.h>

/* Appends the image. */
kc_status kc_preservation_draw(const json_t *facts, kc_plot_format format, kc_bytes *image,
                               kc_error *error) KC_MUST_USE;

#endif
