/* Excel workbooks (.xlsx). */
#ifndef KC_IO_XLSX_WORKBOOK_H
#define KC_IO_XLSX_WORKBOOK_H

#include "io/text/source.h"

/* Fills the source's text and names of sheets. With `large`, and no sheet named, it takes the first
 * that is not much smaller than the largest. */
kc_status kc_workbook_read(kc_span archive, const char *sheet, bool large, kc_source *source,
                           kc_error *error) KC_MUST_USE;

#endif
