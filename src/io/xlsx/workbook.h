/* Excel workbooks (.xlsx). */
#ifndef KC_IO_XLSX_WORKBOOK_H
#define KC_IO_XLSX_WORKBOOK_H

#include "io/text/source.h"

/* Chooses a sheet as kc_source_as_table says, and fills the source's text and names of sheets. */
kc_status kc_workbook_read(kc_span archive, const char *sheet, bool large, kc_source *source,
                           kc_error *error) KC_MUST_USE;

#endif
