/* What the readers of the formats share. Their errors do not name the file. */
#ifndef KC_IO_MATRIX_READING_H
#define KC_IO_MATRIX_READING_H

#include "io/matrix/read.h"
#include "io/text/clean.h"
#include "io/text/record.h"

/* A reader fills the dataset as the file has it: kc_reading_finish transposes and checks names. */
typedef struct {
    kc_dataset *dataset;
    const kc_read_options *options;
    const char *path;
    kc_annotations row_annotations; /* the samples', under --transpose */
    char kind[64];                  /* the format, for people */
    char notes[2048];               /* what was found and left out */
    char warnings[2048];            /* one a line */
} kc_reading;

/* Adds to the line that reports the reading. */
void kc_reading_note(kc_reading *reading, const char *format, ...) KC_PRINTF(2);

/* Adds a warning, which is printed after that line. */
void kc_reading_warn(kc_reading *reading, const char *format, ...) KC_PRINTF(2);

void kc_reading_set_format(kc_reading *reading, const char *format, const char *kind);

/* Refuses a shape past the limits. Rows are genes unless --transpose is given. */
kc_status kc_reading_check_shape(const kc_reading *reading, int64_t rows, int64_t columns,
                                 kc_error *error) KC_MUST_USE;

/* Its two halves: the reader's own limits, and then the caller's memory. */
kc_status kc_reading_check_limits(const kc_reading *reading, int64_t rows, int64_t columns,
                                  kc_error *error) KC_MUST_USE;
bool kc_reading_has_room(const kc_reading *reading, int64_t rows, int64_t columns);

/* Appends the names 1, 2, 3 and so on until there are `count`. */
kc_status kc_reading_number(kc_names *names, int64_t count, kc_error *error) KC_MUST_USE;

/* Leaves out the rows that a 10x file calls something else than genes, such as antibody tags,
 * unless all are. Overwrites the flags. */
void kc_reading_drop_features(kc_reading *reading, bool *is_other);

/* Whether a last row of this name sums up the genes, and is left out. */
bool kc_reading_is_total(kc_span name);

/* Makes the dataset keep the promises of a kc_matrix. */
kc_status kc_reading_finish(kc_reading *reading, kc_error *error) KC_MUST_USE;

kc_status kc_table_read_matrix(kc_reading *reading, kc_records *records,
                               kc_error *error) KC_MUST_USE;

bool kc_gct_detect(kc_span start);
kc_status kc_gct_read(kc_reading *reading, kc_records *records, kc_error *error) KC_MUST_USE;

bool kc_geo_detect(kc_span start);
kc_status kc_geo_read(kc_reading *reading, kc_records *records, kc_error *error) KC_MUST_USE;

bool kc_market_detect(kc_span start);
kc_status kc_market_read(kc_reading *reading, kc_stream *stream, kc_error *error) KC_MUST_USE;

/* The matrix file in a 10x folder, as a new string. */
kc_status kc_market_find_in_folder(const char *folder, char **path, kc_error *error) KC_MUST_USE;

/* A usage error if `output` is the matrix or one of its files of names. */
kc_status kc_market_check_output(const char *output, const char *matrix,
                                 kc_error *error) KC_MUST_USE;

bool kc_hdf5_detect(kc_span start);
kc_status kc_hdf5_read(kc_reading *reading, kc_stream *stream, kc_error *error) KC_MUST_USE;

#endif
