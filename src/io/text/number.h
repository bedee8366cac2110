/* Decimal text to float32, rounded once and correctly, and back. */
#ifndef KC_IO_TEXT_NUMBER_H
#define KC_IO_TEXT_NUMBER_H

#include "io/text/span.h"

#include <stdint.h>

typedef struct {
    bool comma;   /* is the decimal mark */
    bool grouped; /* the other mark may group thousands */
} kc_number_style;

typedef enum {
    KC_NUMBER_FINITE,
    KC_NUMBER_MISSING,
    KC_NUMBER_TOO_LARGE,
    KC_NUMBER_WORD
} kc_number_kind;

/* Reads a whole cell. `value` is NaN unless it is a number. */
kc_number_kind kc_number_parse(kc_span cell, kc_number_style style, float *value);
kc_number_kind kc_number_parse_double(kc_span cell, kc_number_style style, double *value);

/* For a number that was read as 0: whether it is not 0, but too small for float32. */
bool kc_number_underflowed(kc_span cell);

/* Reads digits alone, up to 18 of them. */
bool kc_number_parse_count(kc_span cell, int64_t *count);

/* The fast path: reads up to `count` cells that each end in `delimiter`, or at `end`, and stops
 * before any that is not a plain number, NA or empty. Moves `*at` to the next cell, which is
 * `end` + 1 after the last. The byte at `end` must end a line, and 9 more must be readable. */
int32_t kc_number_parse_run(const char **at, const char *end, char delimiter, char mark,
                            float *values, int32_t count);

enum { KC_NUMBER_TEXT_BYTES = 32 };

/* Writes the fewest digits that read back exactly, as float32 or through float64; NA for NaN.
 * Returns the length. Adds no zero byte. */
size_t kc_number_format(float value, char *out);

/* For a finite value: the fewest digits from 15 that read back exactly. Adds a zero byte. */
size_t kc_number_format_double(double value, char *out);

typedef struct {
    char text[KC_NUMBER_TEXT_BYTES];
} kc_number_text;

/* As "%g", with more digits only where it would not read back: for a network's history. */
kc_number_text kc_number_brief(double value);

/* For "%.*g": 15 if that reads back, so that 0.85 is not 0.84999999999999998, or else 17. */
int kc_number_precision(double value);

#endif
