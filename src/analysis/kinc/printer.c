#include "analysis/kinc/printer.h"

#include "io/text/clean.h"
#include "io/text/digits.h"

static int results_shown(const kc_kinc_tests *tests, int32_t test)
{
    return kc_kinc_tests_label(tests, test) ? 1 : 2;
}

static kc_status list_headings(const kc_kinc_printer *printer, kc_names *headings, kc_error *error)
{
    static const char *const tidy[] = {"Test_Name", "p_value", "r_squared"};
    static const char *const suffixes[] = {"_pVal", "_RSqr"};
    const kc_kinc_tests *tests = &printer->set->tests;
    for (size_t i = 0; printer->style->by_test && tests->names.count && i < KC_COUNT_OF(tidy); i++)
        KC_CHECK(kc_names_printf(headings, error, "%s", tidy[i]));
    for (int32_t test = 0; !printer->style->by_test && test < tests->names.count; test++)
        for (int result = 0; result < results_shown(tests, test); result++)
            KC_CHECK(kc_names_printf(headings, error, "%s%s", kc_names_get(&tests->names, test),
                                     suffixes[result]));
    return KC_OK;
}

kc_status kc_kinc_printer_start(kc_kinc_printer *printer, const kc_kinc_set *set,
                                const kc_export_style *style, kc_bytes *text, kc_error *error)
{
    kc_status status;
    kc_names genes = {0}, headings = {0};
    size_t longest = 0, cells = 1 + 2 * (size_t)set->tests.names.count;
    *printer = (kc_kinc_printer){.set = set, .style = style, .view.samples = set->samples};
    KC_TRY(kc_names_copy(&genes, set->genes, error));
    if (style->escape == KC_ESCAPE_XML) /* ids must be unique */
        KC_TRY(kc_clean_rename_repeats(&genes, error));
    KC_TRY(kc_escape_names(&printer->view.names, &genes, style->escape, false, &longest, error));
    KC_TRY(kc_escape_names(&printer->test_names, &set->tests.names, style->escape, false, &longest,
                           error));
    KC_TRY(KC_ALLOCATE(printer->has_node, genes.count, error));
    printer->line_room = 3 * (size_t)KC_EXPORT_EDGE_ROOM + 4 * longest + (size_t)set->samples +
                         cells * (KC_EXPORT_CELL_ROOM + KC_DIGITS_ROOM);
    KC_TRY(list_headings(printer, &headings, error));
    KC_TRY(kc_export_append_head(text, style, &headings, false, error));
    if (style->escape == KC_ESCAPE_XML)
        KC_TRY(kc_bytes_append(text, KC_GRAPHML_GRAPH, strlen(KC_GRAPHML_GRAPH), error));
cleanup:
    kc_names_free(&genes);
    kc_names_free(&headings);
    return status;
}

static char *add_result(char *end, const kc_export_style *style, int32_t number, double value)
{
    char text[KC_DIGITS_ROOM];
    /* Java's readers of GraphML take no other spelling than NaN. */
    const char *last = isnan(value) ? stpcpy(text, style->escape == KC_ESCAPE_XML ? "NaN" : "nan")
                                    : kc_digits_real(text, (float)value);
    return kc_export_add_cell(end, style, number, text, (size_t)(last - text));
}

static char *add_results(char *end, const kc_kinc_printer *printer, const double *results,
                         int32_t chosen)
{
    const kc_export_style *style = printer->style;
    if (style->by_test) {
        kc_span name = kc_clean_span(&printer->test_names, chosen);
        end = kc_export_add_cell(end, style, 0, name.data, name.length);
        end = add_result(end, style, 1, results[2 * (size_t)chosen]);
        return add_result(end, style, 2, results[2 * (size_t)chosen + 1]);
    }
    for (int32_t test = 0, number = 0; test < printer->test_names.count; test++, results += 2)
        for (int result = 0; result < results_shown(&printer->set->tests, test); result++)
            end = add_result(end, style, number++, results[result]);
    return end;
}

kc_status kc_kinc_printer_add(kc_kinc_printer *printer, size_t index, int32_t test, kc_bytes *text,
                              kc_error *error)
{
    const kc_export_style *style = printer->style;
    const kc_kinc_set *set = printer->set;
    const kc_edge *edge = &set->batch.edges[index];
    int32_t genes[] = {edge->source, edge->target};
    KC_CHECK(kc_bytes_reserve(text, printer->line_room, error));
    char *end = (char *)text->data + text->length;
    for (size_t i = 0; style->escape == KC_ESCAPE_XML && i < KC_COUNT_OF(genes); i++) {
        if (!printer->has_node[genes[i]])
            end += sprintf(end, "    <node id=\"%s\"/>\n",
                           kc_names_get(&printer->view.names, genes[i]));
        printer->has_node[genes[i]] = true;
    }
    end =
        style->put_edge(end, &printer->view, edge, (const uint8_t *)kc_kinc_set_codes(set, index));
    if (printer->test_names.count > 0)
        end = add_results(end, printer, kc_kinc_set_results(set, index), test);
    text->length = (size_t)(end - (char *)text->data);
    return KC_OK;
}

void kc_kinc_printer_free(kc_kinc_printer *printer)
{
    kc_names_free(&printer->view.names);
    kc_names_free(&printer->test_names);
    free(printer->has_node);
}
