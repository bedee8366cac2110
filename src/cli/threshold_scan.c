#include "cli/threshold_scan.h"

#include "core/log.h"
#include "core/units.h"
#include "engine/paths.h"

#include <string.h>

#define FIELD(field) .offset = offsetof(kc_scan_settings, field)

/* clang-format off */
const kc_option kc_scan_option_table[] = {
    {.name = "input", .kind = KC_OPTION_TEXT, FIELD(input), .placeholder = "NET.h5",
     .required = true, .help = "the network to read"},
    {.name = "output", .kind = KC_OPTION_TEXT, FIELD(output), .placeholder = "NET.h5",
     .help = "also write the network of the edges that reach the threshold"},
    {.name = "log", .kind = KC_OPTION_TEXT, FIELD(log), .placeholder = "FILE",
     .help = "also write a table of every step; - is stdout, in place of the threshold"},
    {.name = "tstart", .kind = KC_OPTION_REAL, FIELD(range.start), .placeholder = "R", .max = 1,
     .initial = "0.99", .help = "the first threshold"},
    {.name = "tstop", .kind = KC_OPTION_REAL, FIELD(range.stop), .placeholder = "R", .max = 1,
     .help = "the lowest (default: the network's --mincorr)"},
    {.name = "reduction", .kind = KC_OPTION_CHOICE, FIELD(reduction), .choices = kc_reduction_names,
     .initial = "maxcorr", .help = "which cluster stands for a pair that has several"},
    {.name = "threads", .kind = KC_OPTION_INT, FIELD(threads), .placeholder = "N", .max = 4096,
     .help = "threads to use (default: every core)"},
    {0},
};
/* clang-format on */

/* For files that may not exist yet: their folders, with links followed, and their names. */
static bool are_one_place(const char *a, const char *b)
{
    const char *paths[] = {a, b};
    char *folders[2];
    for (int i = 0; i < 2; i++) {
        kc_error ignored;
        char *typed =
            kc_memory_printf(&ignored, "%.*s.", (int)(basename(paths[i]) - paths[i]), paths[i]);
        folders[i] = typed ? realpath(typed, NULL) : NULL;
        free(typed);
    }
    bool same = folders[0] && folders[1] && strcmp(folders[0], folders[1]) == 0 &&
                strcmp(basename(a), basename(b)) == 0;
    free(folders[0]);
    free(folders[1]);
    return same;
}

kc_status kc_scan_open_log(kc_output *log, const char *path, const char *input, const char *output,
                           kc_error *error)
{
    if (output)
        KC_CHECK(kc_paths_check_output(output, input, error));
    if (!path)
        return KC_OK;
    KC_CHECK(kc_output_check_not_input(path, input, error));
    if (output && (are_one_place(path, output) || kc_output_check_not_input(path, output, error)))
        return kc_fail_usage(error, "%s is also the --output; name two files", path);
    return kc_output_open(log, path, error);
}

static kc_status write_network(kc_pass_input *input, const kc_scan_settings *settings,
                               const kc_scan_method *method, double threshold, kc_error *error)
{
    kc_network_summary file;
    KC_CHECK(kc_curve_cut(input, settings->output, threshold, method->command, settings->range,
                          settings->reduction, &file, error));
    kc_log_info("kept %s of %s edges", kc_units_count(file.edges).text,
                kc_units_count(input->info->edges).text);
    return KC_OK;
}

kc_status kc_scan_run(const kc_scan_settings *settings, const kc_scan_method *method,
                      kc_error *error)
{
    kc_status status;
    kc_pass_input input = {0};
    kc_threshold_sweep sweep = {0};
    kc_curve curve = {0};
    kc_output log = {0};
    KC_TRY(kc_threshold_sweep_check(settings->range, error));
    KC_TRY(kc_scan_open_log(&log, settings->log, settings->input, settings->output, error));
    KC_TRY(kc_pass_open(&input, settings->input, settings->threads, error));
    KC_TRY(kc_pass_require_every_edge(&input, method->name, error));
    KC_TRY(kc_threshold_sweep_open(&sweep, &input, settings->range, settings->reduction, error));
    KC_TRY(method->scan(settings, &sweep, &curve, error));
    kc_threshold_sweep_close(&sweep);
    if (settings->log) {
        method->print(&curve, log.stream);
        KC_TRY(kc_output_commit(&log, error));
    }
    if (curve.chosen < 0)
        KC_TRY(kc_fail(error, "%s has no threshold: %.1500s", input.path, curve.why_none.message));
    const kc_curve_step *step = &curve.steps[curve.chosen];
    kc_log_info("the threshold is %.12g, which links %s pairs of %s genes", step->threshold,
                kc_units_count(step->pairs).text, kc_units_count(step->genes).text);
    if (settings->output)
        KC_TRY(write_network(&input, settings, method, step->threshold, error));
    if (!settings->log || strcmp(settings->log, "-") != 0)
        printf("%.12g\n", step->threshold);
cleanup:
    kc_output_discard(&log);
    free(curve.steps);
    kc_threshold_sweep_close(&sweep);
    kc_pass_close(&input);
    return status;
}
