/* The rows of a text matrix whose layout is known, parsed in parallel. */
#ifndef KC_IO_MATRIX_ROWS_H
#define KC_IO_MATRIX_ROWS_H

#include "io/matrix/reading.h"
#include "io/text/number.h"

typedef enum {
    KC_ROLE_VALUE,
    KC_ROLE_NAME,
    KC_ROLE_LABEL,   /* about the row: kept if rows are samples, else left out */
    KC_ROLE_IGNORED, /* left out in any case */
    KC_ROLE_EMPTY,   /* has no heading, and must hold nothing */
    KC_ROLE_KEPT,    /* by a flag; becomes KC_ROLE_VALUE once the others are settled */
} kc_role;

static inline bool kc_role_holds_values(kc_role role)
{
    return role == KC_ROLE_VALUE || role == KC_ROLE_KEPT;
}

/* About a column that may yet turn out to be no sample. */
typedef struct {
    bool is_kept;     /* by a flag */
    bool takes_words; /* as missing for now, like the X among chromosomes */
    int32_t column;   /* where its first word stands */
    int64_t line;     /* or 0 */
    char word[48];
} kc_column_note;

typedef struct {
    kc_names headings;     /* one for each column */
    uint8_t *roles;        /* likewise */
    kc_column_note *notes; /* likewise, or NULL */
    kc_number_style style;
    const char *end_marker; /* starts the line that must end the table; or NULL */
} kc_columns;

/* Gives the dataset its names and values, and notes the columns that were left out. With no name
 * column, the rows are numbered. */
kc_status kc_rows_read(kc_reading *reading, kc_records *records, const kc_columns *columns,
                       kc_error *error) KC_MUST_USE;

/* Once they are read: leaves out the columns that cannot be samples, or names those in doubt. */
kc_status kc_reading_drop_other_columns(kc_reading *reading, const kc_columns *columns,
                                        kc_error *error) KC_MUST_USE;

/* The error for a word in a column that is a sample after all. */
kc_status kc_columns_refuse_word(const kc_column_note *note, kc_span heading,
                                 kc_error *error) KC_MUST_USE;

/* Makes --id-column the name column, and marks the columns that the other flags list. */
kc_status kc_columns_apply_options(kc_columns *columns, const kc_read_options *options,
                                   kc_error *error) KC_MUST_USE;

/* With --columns, leaves out the other columns of values. */
void kc_columns_drop_unchosen(kc_columns *columns, const kc_read_options *options);

/* Ends the choice of roles. */
void kc_columns_settle(kc_columns *columns);

/* For formats with a fixed layout: a header of the name, `labels` other columns, then samples. */
kc_status kc_columns_from_header(kc_columns *columns, kc_span header, char delimiter,
                                 int64_t labels, const kc_read_options *options,
                                 kc_error *error) KC_MUST_USE;

/* Adds a sample annotation from a record whose cells stand above the columns from `shift` on. */
kc_status kc_columns_annotate(const kc_columns *columns, kc_span name, kc_cells cells,
                              int32_t shift, kc_annotations *annotations,
                              kc_error *error) KC_MUST_USE;

void kc_columns_free(kc_columns *columns);

#endif
