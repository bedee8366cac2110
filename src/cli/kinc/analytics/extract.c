/* extract: the edges of a set that pass KINC's filters, as text. */
#include "cli/kinc/analytic.h"

#include "analysis/kinc/filters.h"
#include "analysis/kinc/printer.h"
#include "core/log.h"
#include "io/text/blocks.h"

#include <inttypes.h>

/* In the order of kc_export_format. */
static const char *const formats[] = {"text", "tidy", "minimal", "graphml", NULL};

typedef struct {
    kc_kinc_paths paths;
    const char *output, *pvalue, *rsquare;
    int32_t format;
    double mincorr, maxcorr;
} extract_settings;
#define SETTINGS extract_settings

static const kc_option options[] = {
    KC_KINC_TEXT("emx", paths.emx, "IN.emx", NULL, "the matrix, for pairs that the .ccm lacks"),
    KC_KINC_TEXT("ccm", paths.ccm, "IN.ccm", NULL, "the edges' samples; not needed for minimal"),
    KC_KINC_FILE("cmx", paths.cmx, "IN.cmx", "their correlations"),
    KC_KINC_TEXT("csm", paths.csm, "IN.csm", NULL, "their tests; turns the two filters on"),
    KC_KINC_FILE("output", output, "OUT.txt", "the file to write"),
    KC_KINC_FLAG("format", CHOICE, format, .choices = formats, .initial = "text",
                 .help = "what to write"),
    KC_KINC_REAL("mincorr", mincorr, 0, 1, "0.85", "least |r|"),
    KC_KINC_REAL("maxcorr", maxcorr, 0, 1, "1", "greatest |r|"),
    KC_KINC_TEXT(
        "filter-pvalue", pvalue, "TERMS", "1e-3",
        "[Feature,[Label,]][lt,|gt,]number, joined by ::; an edge stays if any test passes"),
    KC_KINC_TEXT("filter-rsquare", rsquare, "TERMS", "0.3", "the same for regressions' R^2"),
    {0},
};

typedef struct {
    const extract_settings *settings;
    kc_kinc_set set;
    kc_kinc_bounds *bounds;
    kc_kinc_printer printer;
    kc_bytes text;
    int64_t extracted;
} extractor;

static kc_status print_if_kept(extractor *self, size_t index, kc_error *error)
{
    const extract_settings *settings = self->settings;
    const double *results = kc_kinc_set_results(&self->set, index);
    float strength = fabsf(self->set.batch.edges[index].r);
    bool is_printed = !settings->paths.csm;
    if (strength < (float)settings->mincorr || strength > (float)settings->maxcorr)
        return KC_OK;
    if (is_printed)
        KC_CHECK(kc_kinc_printer_add(&self->printer, index, 0, &self->text, error));
    /* KINC's tidy lines give an edge's labels before its regressions. */
    for (int wants_label = 1; wants_label >= 0; wants_label--)
        for (int32_t test = 0; test < self->set.tests.names.count; test++)
            if ((!is_printed || self->printer.style->by_test) &&
                kc_kinc_filters_pass(self->bounds + 2 * (size_t)test, results + 2 * (size_t)test) &&
                (kc_kinc_tests_label(&self->set.tests, test) != NULL) == wants_label) {
                KC_CHECK(kc_kinc_printer_add(&self->printer, index, test, &self->text, error));
                is_printed = true;
            }
    self->extracted += is_printed;
    return KC_OK;
}

static kc_status print_all(extractor *self, kc_output *output, kc_error *error)
{
    const kc_export_style *style = &kc_export_styles[self->settings->format];
    const char *tail = style->tail;
    KC_CHECK(kc_kinc_printer_start(&self->printer, &self->set, style, &self->text, error));
    do {
        KC_CHECK(kc_kinc_set_next(&self->set, error));
        for (size_t i = 0; i < self->set.batch.count; i++)
            KC_CHECK(print_if_kept(self, i, error));
        if (self->set.batch.count == 0 && tail)
            KC_CHECK(kc_bytes_append(&self->text, tail, strlen(tail), error));
        KC_CHECK(kc_blocks_put(&self->text, output, error));
    } while (self->set.batch.count > 0);
    return kc_output_commit(output, error);
}

static kc_status settle(extract_settings *settings, kc_error *error)
{
    if (settings->mincorr > settings->maxcorr)
        return kc_fail_usage(error, "--mincorr is above --maxcorr; change one of them");
    if (settings->format != KC_FORMAT_MINIMAL && !settings->paths.ccm)
        return kc_fail_usage(error, "--ccm is required, except with --format minimal");
    if (settings->format == KC_FORMAT_MINIMAL && settings->paths.csm) {
        kc_log_warning("as in KINC, the minimal format ignores --csm, --filter-pvalue and "
                       "--filter-rsquare; the other formats apply them");
        settings->paths.csm = NULL;
    }
    return KC_OK;
}

static kc_status run(void *untyped, const kc_kinc_call *call, kc_error *error)
{
    kc_status status;
    extract_settings *settings = untyped;
    extractor self = {.settings = settings};
    kc_output output = {0};
    (void)call;
    KC_CHECK(settle(settings, error));
    KC_TRY(kc_kinc_set_open(&self.set, settings->paths, error));
    if (settings->paths.csm)
        KC_TRY(kc_kinc_filters_parse(&self.bounds, &self.set.tests, settings->pvalue,
                                     settings->rsquare, error));
    KC_TRY(kc_output_open(&output, settings->output, error));
    KC_TRY(print_all(&self, &output, error));
    kc_kinc_set_warn_of_untested(&self.set);
    kc_log_info("extracted %" PRId64 " of %" PRId64 " edges", self.extracted, self.set.cmx.records);
cleanup:
    kc_output_discard(&output);
    kc_bytes_free(&self.text);
    kc_kinc_printer_free(&self.printer);
    kc_kinc_set_close(&self.set);
    free(self.bounds);
    return status;
}

const kc_kinc_analytic kc_kinc_extract = {
    .name = "extract",
    .title = "Extract Network",
    .summary = "write the edges that pass the filters as a table or GraphML",
    .advice =
        "kincc extract reads one file, decides bounds exactly, and has more filters and formats",
    .options = options,
    .settings_size = sizeof(extract_settings),
    .run = run,
};
