#include "engine/progress.h"

#include "core/log.h"
#include "core/units.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

const char *const kc_progress_names[] = {"auto", "bar", "lines", "none", NULL};

enum { BAR_WIDTH = 20, USUAL_COLUMNS = 80 };
static const double measure_seconds = 0.2, least_memory_seconds = 5;
static const double first_line_seconds = 2, longest_line_seconds = 60;

kc_progress kc_progress_start(kc_progress_style style, int64_t total_pairs, int64_t scored,
                              double now)
{
    if (style == KC_PROGRESS_AUTO) {
        const char *terminal = getenv("TERM");
        bool can_draw = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
        style = can_draw ? KC_PROGRESS_BAR : KC_PROGRESS_LINES;
    }
    return (kc_progress){.style = style,
                         .total_pairs = total_pairs,
                         .scoring.pairs = scored,
                         .started_at = now,
                         .measured_at = now,
                         .shown_at = now};
}

static void measure(kc_pace *pace, int64_t pairs, double seconds, double memory_seconds)
{
    /* Not yet started, or started again after a device was dropped. */
    if (pairs == 0 || pairs < pace->pairs) {
        *pace = (kc_pace){.pairs = pairs};
        return;
    }
    double kept = exp(-seconds / memory_seconds);
    pace->weighted_pairs = pace->weighted_pairs * kept + (double)(pairs - pace->pairs);
    pace->weighted_seconds = pace->weighted_seconds * kept + seconds;
    pace->pairs = pairs;
}

static double seconds_left_at(const kc_pace *pace, int64_t total_pairs)
{
    if (pace->weighted_pairs <= 0)
        return -1;
    return (double)(total_pairs - pace->pairs) * pace->weighted_seconds / pace->weighted_pairs;
}

double kc_progress_seconds_left(const kc_progress *progress)
{
    double scoring = seconds_left_at(&progress->scoring, progress->total_pairs);
    double writing = seconds_left_at(&progress->writing, progress->total_pairs);
    if (progress->scoring.pairs == progress->total_pairs)
        return writing;
    return scoring < 0 ? scoring : fmax(scoring, writing);
}

static void draw_bar(double share, const char *text)
{
    struct winsize window = {0};
    char line[256], bar[BAR_WIDTH + 1] = "";
    memset(bar, '-', BAR_WIDTH);
    memset(bar, '#', (size_t)(share * BAR_WIDTH));
    snprintf(line, sizeof line, "[%s] %s", bar, text);
    /* A line that wraps cannot be replaced. */
    bool is_known = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
    kc_log_status("%.*s", (is_known ? window.ws_col : USUAL_COLUMNS) - 1, line);
}

static void show(const kc_progress *progress, int64_t edges)
{
    bool is_scoring = progress->scoring.pairs < progress->total_pairs;
    const kc_pace *pace = is_scoring ? &progress->scoring : &progress->writing;
    double share = (double)pace->pairs / fmax((double)progress->total_pairs, 1);
    double left = kc_progress_seconds_left(progress);
    char text[200], outlook[64] = "estimating the time left";
    if (!is_scoring && pace->pairs == progress->total_pairs)
        snprintf(outlook, sizeof outlook, "building the index");
    else if (left >= 0 && left < 10)
        snprintf(outlook, sizeof outlook, "%.0f s left", ceil(left));
    else if (left >= 0)
        snprintf(outlook, sizeof outlook, "%s left", kc_units_seconds(left).text);
    snprintf(text, sizeof text, "%s %.1f%%, %s, %s edges", is_scoring ? "scored" : "written",
             floor(1000 * share) / 10, outlook, kc_units_count(edges).text);
    if (progress->style == KC_PROGRESS_BAR)
        draw_bar(share, text);
    else
        kc_log_info("%s", text);
}

void kc_progress_update(kc_progress *progress, int64_t scored, int64_t written, int64_t edges,
                        double now)
{
    double seconds = now - progress->measured_at, elapsed = now - progress->started_at;
    if (seconds < measure_seconds || progress->style == KC_PROGRESS_NONE)
        return;
    double memory_seconds = fmax(least_memory_seconds, elapsed / 4);
    measure(&progress->scoring, scored, seconds, memory_seconds);
    measure(&progress->writing, written, seconds, memory_seconds);
    progress->measured_at = now;
    double between_lines = fmin(fmax(first_line_seconds, elapsed / 4), longest_line_seconds);
    if (progress->style == KC_PROGRESS_BAR || now - progress->shown_at >= between_lines) {
        show(progress, edges);
        progress->shown_at = now;
    }
}
