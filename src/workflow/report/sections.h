/* The sections of the report. Each writes what goes under its heading. */
#ifndef KC_WORKFLOW_REPORT_SECTIONS_H
#define KC_WORKFLOW_REPORT_SECTIONS_H

#include "analysis/inspect/scatter.h"
#include "workflow/report/highlights.h"
#include "workflow/report/module_view.h"
#include "workflow/report/page.h"

typedef struct {
    kc_page *page;
    kc_workflow *workflow; /* whose network is the final one */
    kc_highlights highlights;
    kc_module_view view; /* empty if there are no modules */
} kc_report;

typedef kc_status kc_section(kc_report *report, kc_error *error);

typedef struct {
    const char *id, *title;
    kc_section *write;
    int place; /* from the top; the report's own sections lie between */
} kc_report_section;

kc_section kc_section_input;
kc_section kc_section_chance;
kc_section kc_section_threshold;
kc_section kc_section_degrees;
kc_section kc_section_conditions;
kc_section kc_section_contrast;
kc_section kc_section_modules;
kc_section kc_section_traits;
kc_section kc_section_preservation;
kc_section kc_section_candidates;
kc_section kc_section_methods;
kc_section kc_section_top_edges;

enum { KC_REPORT_BLUE = 0x0072b2, KC_REPORT_RED = 0xd55e00 };

static inline kc_plot_style kc_report_line(uint32_t colour, kc_plot_line line)
{
    return (kc_plot_style){.colour = colour, .line = line};
}

/* NaN for anything but a number. */
static inline double kc_report_number(const json_t *array, size_t index)
{
    const json_t *value = json_array_get(array, index);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

/* Empty for anything but a string. */
static inline const char *kc_report_text(const json_t *array, size_t index)
{
    const char *text = json_string_value(json_array_get(array, index));
    return text ? text : "";
}

/* A gene's symbol, or else its name. */
static inline const char *kc_report_label(const kc_report *report, const char *gene)
{
    return kc_gene_info_label(&report->workflow->dataset.gene_info, gene);
}

static inline const char *kc_report_label_of(const kc_report *report, int32_t gene)
{
    return kc_report_label(report, kc_names_get(&report->workflow->network.info->genes, gene));
}

static inline kc_plot_panel kc_report_scatter(const kc_report *report, const kc_scatter *scatter,
                                              const char *title)
{
    kc_plot_panel panel = kc_scatter_panel(scatter, title);
    panel.x_label = kc_report_label(report, panel.x_label);
    panel.y_label = kc_report_label(report, panel.y_label);
    return panel;
}

/* A gene's number; within range even if the step's record was edited. */
static inline int32_t kc_report_gene(const kc_report *report, const json_t *array, size_t index)
{
    json_int_t gene = json_integer_value(json_array_get(array, index));
    return gene >= 0 && gene < report->workflow->network.info->genes.count ? (int32_t)gene : 0;
}

#endif
