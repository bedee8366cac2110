#include "io/plot/axis.h"

#include <math.h>
#include <stdio.h>

#define PADDING 0.05 /* of the span, at each end, so that no marker touches the frame */
#define MOST_STEPS 8
#define MOST_FINE_DECADES 3

static double round_step(double least_step)
{
    double power = pow(10, floor(log10(least_step)));
    double multiple = least_step / power;
    return power * (multiple <= 1 ? 1 : multiple <= 2 ? 2 : multiple <= 5 ? 5 : 10);
}

static int leading_place(double value)
{
    return (int)floor(log10(value) + 1e-9);
}

/* With just the digits that tell neighbours apart. */
static void write_labels(kc_axis *axis, double step)
{
    double largest = fmax(fabs(axis->ticks[0]), fabs(axis->ticks[axis->tick_count - 1]));
    int first = leading_place(fmax(largest, step)), last = leading_place(step);
    bool is_scientific = first >= 7 || first < -4;
    for (int i = 0; i < axis->tick_count; i++) {
        double tick = axis->ticks[i];
        const char *sign = tick < 0 ? "\xe2\x88\x92" : ""; /* a true minus */
        if (is_scientific && tick != 0)
            snprintf(axis->labels[i], KC_AXIS_LABEL_BYTES, "%s%.*e", sign, first - last,
                     fabs(tick));
        else
            snprintf(axis->labels[i], KC_AXIS_LABEL_BYTES, "%s%.*f", sign,
                     last < 0 && !is_scientific ? -last : 0, fabs(tick));
    }
}

kc_axis kc_axis_make(double least, double greatest, bool whole_numbers)
{
    if (!(least <= greatest)) {
        least = 0;
        greatest = 1;
    }
    double padding = PADDING * (greatest - least);
    if (greatest - least <= 1e-10 * fabs(least))
        padding = least == 0 ? 1 : 0.1 * fabs(least);
    if (whole_numbers)
        padding = fmax(padding, 0.5);
    kc_axis axis = {.low = least - padding, .high = greatest + padding};
    double step = round_step((axis.high - axis.low) / MOST_STEPS);
    if (whole_numbers)
        step = fmax(step, 1);
    double first = ceil(axis.low / step);
    while (axis.tick_count < KC_AXIS_MAX_TICKS && (first + axis.tick_count) * step <= axis.high) {
        axis.ticks[axis.tick_count] = (first + axis.tick_count) * step;
        axis.tick_count++;
    }
    write_labels(&axis, step);
    return axis;
}

kc_axis kc_axis_make_log(double least, double greatest)
{
    static const double steps[] = {0, 0.30102999566398120, 0.69897000433601886}; /* 1, 2 and 5 */
    if (least > greatest)
        least = 0, greatest = 1;
    kc_axis axis = kc_axis_make(floor(least), floor(greatest) + 1, true);
    if (greatest - least < MOST_FINE_DECADES) {
        double padding = fmax(PADDING * (greatest - least), (1 - (greatest - least)) / 2);
        axis = (kc_axis){.low = least - padding, .high = greatest + padding};
        for (int decade = (int)floor(axis.low); decade <= axis.high; decade++)
            for (int i = 0; i < 3; i++)
                if (decade + steps[i] >= axis.low && decade + steps[i] <= axis.high)
                    axis.ticks[axis.tick_count++] = decade + steps[i];
    }
    for (int i = 0; i < axis.tick_count; i++)
        snprintf(axis.labels[i], sizeof axis.labels[i], "%.7g", pow(10, axis.ticks[i]));
    return axis;
}
