/* What rmt and powerlaw share: their files, and the path from a network to its threshold. */
#ifndef KC_CLI_THRESHOLD_SCAN_H
#define KC_CLI_THRESHOLD_SCAN_H

#include "analysis/threshold/curve.h"
#include "analysis/threshold/sweep.h"
#include "core/options.h"
#include "core/output.h"

/* A command's settings start with these. Its own table fills the range's step. */
typedef struct {
    const char *input, *output, *log;
    kc_threshold_sweep_range range;
    int32_t reduction, threads;
} kc_scan_settings;

extern const kc_option kc_scan_option_table[];

typedef struct {
    const char *name;
    const char *command; /* with its own options, for the history */
    kc_status (*scan)(const void *settings, kc_threshold_sweep *sweep, kc_curve *curve,
                      kc_error *error);
    void (*print)(const kc_curve *curve, FILE *stream);
} kc_scan_method;

kc_status kc_scan_run(const kc_scan_settings *settings, const kc_scan_method *method,
                      kc_error *error) KC_MUST_USE;

/* Opens a step's --log, unless `path` is NULL. It may be neither of the step's other files. */
kc_status kc_scan_open_log(kc_output *log, const char *path, const char *input, const char *output,
                           kc_error *error) KC_MUST_USE;

#endif
