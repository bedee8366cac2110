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

/* Readies the records. `delimiter` and `sheet` are as the user typed them, or NULL. Unless one is
 * named, the sheet is the first that is visible; with `large`, the first that is not much smaller
 * than the largest, so that a page of notes is passed over. */
kc_status kc_source_as_table(kc_source *source, const char *delimiter, const char *sheet,
                             bool large, kc_error *error) KC_MUST_USE;

void kc_source_close(kc_source *source);

#endif
