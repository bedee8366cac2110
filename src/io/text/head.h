/* The first rows of a table, from which its delimiter and layout are told. */
#ifndef KC_IO_TEXT_HEAD_H
#define KC_IO_TEXT_HEAD_H

#include "io/text/number.h"
#include "io/text/record.h"

enum { KC_MAX_COLUMNS = 2001000 };

typedef struct {
    kc_record record;
    bool is_comment;
    int32_t width;   /* cells */
    int32_t extent;  /* cells up to the last that is not empty */
    int32_t filled;  /* cells that are not empty */
    int32_t numbers; /* among the filled cells after the first */
    int32_t words;   /* likewise */
} kc_head_row;

/* Blank rows are left out. The rows point into the stream, which has not moved past them. */
typedef struct {
    kc_head_row *rows;
    int32_t count;
    size_t capacity;
    const char *start; /* where the stream stands */
} kc_head;

/* Takes a `sep=` line, if there is one. Sets records->delimiter unless it is set already.
 * `numeric` says that the table should hold mostly numbers. Free `head->rows` in any case. */
kc_status kc_head_read(kc_head *head, kc_records *records, bool numeric,
                       kc_error *error) KC_MUST_USE;

/* Moves the stream to the start of a row. The head is then no longer valid. */
void kc_head_skip_to(const kc_head *head, int32_t row, kc_records *records);

/* The commonest width among rows that have at least so many numbers, or 0. Comments do not count,
 * and a tie goes to the wider. */
int32_t kc_head_usual_width(const kc_head *head, int32_t least_numbers);

/* What a cell is, with either decimal mark. `missing` is one more spelling, or NULL. */
kc_number_kind kc_head_classify(kc_span cell, const char *missing);

/* Such as "tab-separated". */
const char *kc_head_describe(char delimiter);

#endif
