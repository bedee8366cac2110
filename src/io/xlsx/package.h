/* The XML parts inside a workbook's zip archive. */
#ifndef KC_IO_XLSX_PACKAGE_H
#define KC_IO_XLSX_PACKAGE_H

#include "core/model/names.h"
#include "io/text/span.h"

/* Elements and attributes are named without their namespace prefixes. Any handler may be NULL. */
typedef struct {
    kc_status (*open)(void *context, const char *element, const char **attributes, kc_error *error);
    /* `text` is what stood between the last tag and this one. */
    kc_status (*close)(void *context, const char *element, kc_span text, kc_error *error);
} kc_xml_handlers;

/* An attribute's value, or "". */
const char *kc_xml_attribute(const char **attributes, const char *name);

/* The unpacked size of a part as the archive states it, or -1 if there is no such part. */
int64_t kc_package_size(kc_span archive, const char *part);

kc_status kc_package_parse(kc_span archive, const char *part, kc_xml_handlers handlers,
                           void *context, kc_error *error) KC_MUST_USE;

#endif
