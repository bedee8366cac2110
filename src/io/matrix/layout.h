/* Tells the layout of a delimited matrix from its first rows. */
#ifndef KC_IO_MATRIX_LAYOUT_H
#define KC_IO_MATRIX_LAYOUT_H

#include "io/matrix/rows.h"
#include "io/text/head.h"

/* What the cells of one column are. */
typedef struct {
    int32_t filled, numbers, words;
    int32_t counts; /* numbers that are digits alone */
} kc_tally;

typedef struct {
    kc_head head;
    char delimiter;
    const char *missing;   /* as in kc_records */
    int32_t width;         /* of a usual row */
    int32_t top;           /* the table's first row in the head; titles and comments come before */
    int32_t header;        /* or -1 */
    bool starts_with_gene; /* beyond doubt, so that it has no header */
    int32_t body;          /* the first row of values */
    int32_t shift;         /* 1 if the header is one field short */
    kc_tally *tallies;     /* for each column, over the usual rows of the body */
    int32_t tallied;       /* how many those are */
} kc_text_layout;

/* Whether a row of the head counts in the tallies, if it is in the body. */
static inline bool kc_text_layout_is_usual(const kc_text_layout *layout, int32_t row)
{
    return !layout->head.rows[row].is_comment && layout->head.rows[row].width >= layout->width;
}

static inline kc_span kc_text_layout_cell(const kc_text_layout *layout, int32_t row, int32_t column)
{
    return kc_cells_pick(layout->head.rows[row].record.text, layout->delimiter, column).text;
}

/* Fills the layout from its head and delimiter. Free `tallies` in any case. */
kc_status kc_text_layout_find_header(kc_text_layout *layout, const kc_read_options *options,
                                     kc_error *error) KC_MUST_USE;

/* Fills the headings and roles, and finds whether the rows are samples. */
kc_status kc_text_layout_assign_roles(const kc_text_layout *layout, kc_columns *columns,
                                      kc_reading *reading, kc_error *error) KC_MUST_USE;

/* Fills the style, given the roles. */
kc_status kc_text_layout_find_style(const kc_text_layout *layout, kc_columns *columns,
                                    const kc_read_options *options, kc_error *error) KC_MUST_USE;

#endif
