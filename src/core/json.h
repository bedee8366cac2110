/* Prints a report for programs. */
#ifndef KC_CORE_JSON_H
#define KC_CORE_JSON_H

#include "core/error.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>

/* JSON has no NaN and no infinity, so those become null. */
static inline json_t *kc_json_real(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

/* Takes `report`, which is NULL if building it failed. Write errors stay on the stream. */
static inline kc_status kc_json_print(json_t *report, FILE *stream, kc_error *error)
{
    if (!report)
        return kc_fail(error, "cannot build the JSON report: out of memory");
    json_dumpf(report, stream, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    fputc('\n', stream);
    json_decref(report);
    return KC_OK;
}

#endif
