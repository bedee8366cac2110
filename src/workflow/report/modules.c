/* The network's modules: what each goes with, and its hubs. */
#include "workflow/report/figures.h"

#include "core/units.h"
#include "workflow/report/numbers.h"

enum { LEADING_ROWS = 12, MOST_ROWS = 500, HUBS = 4, TRAITS = 2 };

static const json_t *fact(const kc_report *report, const char *name)
{
    return kc_workflow_fact(report->workflow, "modules", name);
}

/* The two annotations with the least p. */
static void name_traits(kc_report *report, int32_t module)
{
    const kc_associations *all = &report->view.associations;
    const kc_association *row = kc_associations_at(all, module, 0);
    const kc_features *features = &report->workflow->features;
    int32_t best[TRAITS + 1], count = 0;
    kc_names lines = {0};
    kc_error error;
    for (const kc_feature *each = features->items; each < features->items + features->count;
         each++) {
        int32_t trait = kc_associations_best(all, module, each), place = count;
        if (trait < 0 || !kc_association_is_notable(&row[trait]))
            continue;
        for (; place > 0 && kc_association_rank_key(&row[trait]) <
                                kc_association_rank_key(&row[best[place - 1]]);
             place--)
            best[place] = best[place - 1];
        best[place] = trait;
        count = KC_MIN(count + 1, TRAITS);
    }
    for (int32_t i = 0; i < count; i++)
        report->page->is_out_of_memory |=
            kc_names_printf(&lines, &error, "%s (%s)", kc_trait_title(all->traits[best[i]]).text,
                            kc_report_r_and_q(row[best[i]].r, row[best[i]].log_q).text) != KC_OK;
    kc_page_lines(report->page, &lines);
    kc_names_free(&lines);
}

static void name_sets(kc_report *report, int32_t module)
{
    const json_t *sets = json_array_get(fact(report, "sets"), (size_t)module);
    kc_names lines = {0};
    kc_error error;
    for (size_t i = 0; i < json_array_size(sets); i++) {
        const json_t *set = json_array_get(sets, i);
        kc_span about = kc_span_of(kc_report_text(set, 3));
        report->page->is_out_of_memory |=
            kc_names_printf(
                &lines, &error, "%s%s%.*s (%s, q\u00a0=\u00a0%s)", kc_report_text(set, 0),
                about.length ? ", " : "", KC_SHOW(about),
                kc_wording_count(json_integer_value(json_array_get(set, 1)), "gene").text,
                kc_report_q(kc_report_number(set, 2)).text) != KC_OK;
    }
    kc_page_lines(report->page, &lines);
    kc_names_free(&lines);
}

static void name_hubs(kc_report *report, int32_t module)
{
    const kc_stored_modules *modules = &report->view.modules;
    char text[HUBS * 64] = "", *end = text;
    for (int32_t i = 0; i < KC_MIN(kc_stored_size(modules, module), HUBS); i++) {
        const char *hub = kc_report_label_of(report, kc_stored_members(modules, module)[i].gene);
        end += sprintf(end, "%s%.*s", i ? ", " : "", KC_SHOW(kc_span_of(hub)));
    }
    kc_page_cell(report->page, "%s", text);
}

static void list_modules(kc_report *report, int32_t first, int32_t end)
{
    const kc_module_view *view = &report->view;
    const json_t *tested = kc_workflow_fact(report->workflow, "preserve", "modules");
    kc_page *page = report->page;
    char headings[128];
    snprintf(headings, sizeof headings, ">Module|>Genes%s%s%s|Hubs", tested ? "|>Z summary" : "",
             view->with_trait ? "|Goes with" : "", view->with_set ? "|Enriched in" : "");
    kc_page_stacked_table(page, headings);
    for (const int32_t *module = view->leading + first; module < view->leading + end; module++) {
        double z = kc_report_number(json_array_get(tested, (size_t)*module), 2);
        kc_page_swatch(page, *module + 1, kc_module_tree_colour(&view->tree, *module));
        kc_page_count(page, kc_stored_size(&view->modules, *module));
        if (tested)
            kc_page_number(page, isnan(z) ? "NA" : "%.1f", z);
        if (view->with_trait)
            name_traits(report, *module);
        if (view->with_set)
            name_sets(report, *module);
        name_hubs(report, *module);
    }
    kc_page_end_table(page);
}

/* "none is", "1 is", "12 are". */
static kc_phrase count_of(int32_t count, const char *singular, const char *plural)
{
    kc_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s %s", count ? kc_units_count(count).text : "none",
             count > 1 ? plural : singular);
    return phrase;
}

static void summarise(kc_report *report)
{
    const kc_module_view *view = &report->view;
    const kc_stored_modules *modules = &view->modules;
    char traits[256] = "Give --amx to see which annotations of the samples they go with.";
    char sets[256] = "Give --gene-sets to see what they are enriched in.";
    if (view->associations.trait_count > 0 && report->workflow->features.donors.are_unknown)
        snprintf(traits, sizeof traits,
                 "At |r| \u2265 %g, %s with an annotation; for q, give --donor.", KC_NOTABLE_R,
                 count_of(view->with_trait, "goes", "go").text);
    else if (view->associations.trait_count > 0)
        snprintf(traits, sizeof traits, "At q \u2264 %g, %s with an annotation of the samples.",
                 KC_MODULE_LEVEL, count_of(view->with_trait, "goes", "go").text);
    else if (report->workflow->dataset.annotations.names.count > 0)
        strcpy(traits, "No annotation can be tested; see Input.");
    if (json_is_true(fact(report, "has_sets")))
        snprintf(sets, sizeof sets, "At q \u2264 %g, %s enriched in a gene set.", KC_MODULE_LEVEL,
                 count_of(view->with_set, "is", "are").text);
    kc_page_paragraph(
        report->page,
        modules->count > 1 ? "There are %s, numbered by size, from %s down to %s. %s %s"
                           : "There is %s, of %s%.0s. %s %s",
        kc_wording_count(modules->count, "module").text,
        kc_wording_count(kc_stored_size(modules, 0), "gene").text,
        kc_units_count(kc_stored_size(modules, modules->count - 1)).text, traits, sets);
}

static kc_status draw(kc_report *report, kc_error *error)
{
    const kc_module_view *view = &report->view;
    kc_page *page = report->page;
    kc_page_heading(page, "How the modules are related");
    kc_page_begin_figures(page, kc_figure_module_tree_parts(&view->tree) == 1);
    KC_CHECK(kc_figure_module_map(report, error));
    KC_CHECK(kc_figure_module_tree(report, error));
    kc_page_end_figures(page);
    kc_page_caption(
        page,
        "On the map, a larger disc has more genes, and lines lead from each module to the two that "
        "it is most densely linked to. The tree joins modules by the average r of their "
        "eigengenes, "
        "and names a hub of each; its main branches give the colours.%s",
        view->tree.count < view->modules.count ? " Both show the table's first 150 modules." : "");
    return KC_OK;
}

kc_status kc_section_modules(kc_report *report, kc_error *error)
{
    const kc_module_view *view = &report->view;
    kc_page *page = report->page;
    int32_t count = view->modules.count, listed = KC_MIN(count, MOST_ROWS);
    int32_t leading = count <= LEADING_ROWS + 3 ? count : LEADING_ROWS;
    if (count == 0) {
        kc_page_paragraph(page, "No group of linked genes is large and close enough for a module.");
        return KC_OK;
    }
    summarise(report);
    list_modules(report, 0, leading);
    if (leading < count) {
        kc_page_markup(page, "<details>");
        kc_page_element(page, "summary", "The next %d modules", listed - leading);
        list_modules(report, leading, listed);
        kc_page_markup(page, "</details>");
    }
    kc_page_caption(page,
                    "%sA hub has the strongest links within its module. The folder modules/ has "
                    "every gene and test; raising --resolution gives more and smaller modules.",
                    view->with_either ? "The strongest findings come first. " : "");
    return count > 1 ? draw(report, error) : KC_OK;
}
