/* A bar on a terminal, or plain lines in a log, with the time left. */
#ifndef KC_ENGINE_PROGRESS_H
#define KC_ENGINE_PROGRESS_H

#include <stdint.h>

typedef enum {
    KC_PROGRESS_AUTO,
    KC_PROGRESS_BAR,
    KC_PROGRESS_LINES,
    KC_PROGRESS_NONE,
} kc_progress_style;

/* What users type for each constant, in its order, ended by NULL. */
extern const char *const kc_progress_names[];

/* The recent pace of one count of pairs. */
typedef struct {
    int64_t pairs;
    double weighted_pairs, weighted_seconds;
} kc_pace;

typedef struct {
    kc_progress_style style;
    int64_t total_pairs;
    kc_pace scoring, writing;
    double started_at, measured_at, shown_at;
} kc_progress;

/* `scored` pairs were done before this run, so they say nothing of its pace. */
kc_progress kc_progress_start(kc_progress_style style, int64_t total_pairs, int64_t scored,
                              double now);

/* Cheap enough to call after every chunk. `written` pairs have reached the network. */
void kc_progress_update(kc_progress *progress, int64_t scored, int64_t written, int64_t edges,
                        double now);

/* Negative while it is not known. */
double kc_progress_seconds_left(const kc_progress *progress);

#endif
