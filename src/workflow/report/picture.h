/* A drawing of the network's drawn_graph: its best-linked genes, each with its strongest edges. */
#ifndef KC_WORKFLOW_REPORT_PICTURE_H
#define KC_WORKFLOW_REPORT_PICTURE_H

#include "workflow/report/sections.h"

/* `colours` has one for each of the network's genes. With NULL, edges are coloured by condition. */
kc_status kc_report_picture(kc_report *report, const uint32_t *colours,
                            kc_error *error) KC_MUST_USE;

/* A new array that has this colour for every gene. NULL, with the error filled, on exhaustion. */
uint32_t *kc_report_colours(const kc_report *report, uint32_t colour, kc_error *error) KC_MUST_USE;

#endif
