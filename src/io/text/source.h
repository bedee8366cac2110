/* A user's table as records, whether the file is text or a workbook. */
#ifndef KC_IO_TEXT_SOURCE_H
#define KC_IO_TEXT_SOURCE_H

#include "io/text/clean.h"
#include "io/text/record.h"

/* Start with a zeroed one, and open records.stream. */
typedef struct {
    kc_records records;
    kc_bytes sheet_text; /* what the stream reads, for a workbook */
    char sheet[128];     /* its name; empty for text */
    kc_name_list other_sheets;
} kc_source;

/* As the user typed them; NULL where nothing was. */
typedef struct {
    const char *delimiter, *sheet;
    kc_encoding encoding;
    bool skips_small_sheets; /* passes over a page of notes that comes before the table */
} kc_source_options;

/* Readies the records. Unless one is named, a workbook's sheet is the first that is visible. */
kc_status kc_source_as_table(kc_source *source, kc_source_options options,
                             kc_error *error) KC_MUST_USE;

void kc_source_close(kc_source *source);

#endif
