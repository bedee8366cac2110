/* A worksheet as tab-separated text, with a line for each of its rows. */
#ifndef KC_IO_XLSX_SHEET_H
#define KC_IO_XLSX_SHEET_H

#include "io/xlsx/package.h"

/* What the cells of a workbook's sheets refer to. A zeroed one is empty. */
typedef struct {
    kc_names strings;
    kc_bytes date_styles; /* for each style, whether it shows a number as a date */
    bool counts_from_1904;
} kc_sheet_tables;

kc_status kc_sheet_read_strings(kc_span archive, const char *part, kc_sheet_tables *tables,
                                kc_error *error) KC_MUST_USE;
kc_status kc_sheet_read_styles(kc_span archive, const char *part, kc_sheet_tables *tables,
                               kc_error *error) KC_MUST_USE;

/* Rows that hold anything get the same number of cells. Dates are written as 2024-03-01. */
kc_status kc_sheet_read(kc_span archive, const char *part, const kc_sheet_tables *tables,
                        kc_bytes *text, kc_error *error) KC_MUST_USE;

#endif
