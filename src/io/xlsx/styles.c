/* Which of a workbook's styles show a number as a date. */
#include "io/xlsx/sheet.h"

#include "io/text/number.h"

enum { MAX_FORMATS = 1 << 16 };

typedef struct {
    kc_bytes *date_styles;
    bool *is_date; /* by the number of a format */
    bool in_formats, in_cell_styles;
} style_reader;

/* Whether it has a day or a year outside quotes, brackets and escapes. */
static bool shows_date(const char *code)
{
    for (char closing = 0; *code; code++) {
        if (closing)
            closing = *code == closing ? 0 : closing;
        else if (*code == '"' || *code == '[')
            closing = *code == '"' ? '"' : ']';
        else if (strchr("\\_*", *code) && code[1])
            code++;
        else if (strchr("dDyY", *code))
            return true;
    }
    return false;
}

static kc_status open_element(void *context, const char *element, const char **attributes,
                              kc_error *error)
{
    style_reader *reader = context;
    int64_t format;
    bool known =
        kc_number_parse_count(kc_span_of(kc_xml_attribute(attributes, "numFmtId")), &format) &&
        format < MAX_FORMATS;
    reader->in_formats |= strcmp(element, "numFmts") == 0;
    reader->in_cell_styles |= strcmp(element, "cellXfs") == 0;
    if (reader->in_formats && known)
        reader->is_date[format] = shows_date(kc_xml_attribute(attributes, "formatCode"));
    if (!reader->in_cell_styles || strcmp(element, "xf") != 0)
        return KC_OK;
    bool is_date = known && reader->is_date[format];
    return kc_bytes_append(reader->date_styles, &is_date, 1, error);
}

static kc_status close_element(void *context, const char *element, kc_span text, kc_error *error)
{
    (void)text, (void)error;
    style_reader *reader = context;
    reader->in_formats &= strcmp(element, "numFmts") != 0;
    reader->in_cell_styles &= strcmp(element, "cellXfs") != 0;
    return KC_OK;
}

kc_status kc_sheet_read_styles(kc_span archive, const char *part, kc_sheet_tables *tables,
                               kc_error *error)
{
    static const int built_in_dates[] = {14, 15, 16, 17, 22, 27, 28, 29, 30, 31, 36, 57, 58};
    style_reader reader = {.date_styles = &tables->date_styles};
    KC_CHECK(KC_ALLOCATE(reader.is_date, MAX_FORMATS, error));
    for (size_t i = 0; i < KC_COUNT_OF(built_in_dates); i++)
        reader.is_date[built_in_dates[i]] = true;
    kc_status status = kc_package_parse(
        archive, part, (kc_xml_handlers){open_element, close_element}, &reader, error);
    free(reader.is_date);
    return status;
}
