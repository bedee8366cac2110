#include "io/xlsx/workbook.h"

#include "io/text/number.h"
#include "io/xlsx/sheet.h"

#include <stdio.h>

#define WORKBOOK_PART "xl/workbook.xml"

enum { MAX_SHEETS = 1000, PART_BYTES = 256, MUCH_SMALLER = 10 };

typedef struct {
    char name[128], relation[64], part[PART_BYTES];
    bool hidden;
    int64_t size;
} sheet_entry;

typedef struct {
    sheet_entry *sheets;
    int32_t count;
    char strings[PART_BYTES], styles[PART_BYTES];
    kc_sheet_tables tables;
} workbook;

static kc_status list_sheet(void *context, const char *element, const char **attributes,
                            kc_error *error)
{
    workbook *book = context;
    if (strcmp(element, "workbookPr") == 0) {
        const char *flag = kc_xml_attribute(attributes, "date1904");
        book->tables.counts_from_1904 |= *flag == '1' || *flag == 't';
    }
    if (strcmp(element, "sheet") != 0)
        return KC_OK;
    if (book->count == MAX_SHEETS)
        return kc_fail(error, "it has more than the limit of %d sheets", MAX_SHEETS);
    sheet_entry *sheet = &book->sheets[book->count++];
    const char *name = kc_xml_attribute(attributes, "name");
    snprintf(sheet->name, sizeof sheet->name, "%s", *name ? name : "?");
    snprintf(sheet->relation, sizeof sheet->relation, "%s", kc_xml_attribute(attributes, "id"));
    sheet->hidden = strcasestr(kc_xml_attribute(attributes, "state"), "hidden");
    return KC_OK;
}

static kc_status locate_part(void *context, const char *element, const char **attributes,
                             kc_error *error)
{
    (void)element, (void)error;
    workbook *book = context;
    const char *type = strrchr(kc_xml_attribute(attributes, "Type"), '/');
    const char *target = kc_xml_attribute(attributes, "Target");
    char *part = !type                                 ? NULL
                 : strcmp(type, "/sharedStrings") == 0 ? book->strings
                 : strcmp(type, "/styles") == 0        ? book->styles
                                                       : NULL;
    for (int32_t i = 0; type && strcmp(type, "/worksheet") == 0 && i < book->count; i++)
        if (strcmp(book->sheets[i].relation, kc_xml_attribute(attributes, "Id")) == 0)
            part = book->sheets[i].part;
    if (part)
        snprintf(part, PART_BYTES, *target == '/' ? "%s" : "xl/%s", target + (*target == '/'));
    return KC_OK;
}

/* By name, or else by number from 1. */
static int32_t find_sheet(const workbook *book, const char *asked)
{
    int64_t number;
    for (int32_t i = 0; i < book->count; i++)
        if (strcasecmp(book->sheets[i].name, asked) == 0)
            return i;
    bool is_number = kc_number_parse_count(kc_span_of(asked), &number) && number <= book->count;
    return is_number ? (int32_t)number - 1 : -1;
}

static int32_t usual_sheet(kc_span archive, workbook *book, bool large)
{
    int64_t largest = 0;
    for (int32_t i = 0; large && i < book->count; i++) {
        sheet_entry *sheet = &book->sheets[i];
        sheet->size = *sheet->part && !sheet->hidden ? kc_package_size(archive, sheet->part) : 0;
        largest = KC_MAX(largest, sheet->size);
    }
    for (int32_t i = 0; i < book->count; i++)
        if (*book->sheets[i].part && !book->sheets[i].hidden &&
            book->sheets[i].size >= largest / MUCH_SMALLER)
            return i;
    return -1;
}

static kc_status read_book(kc_span archive, workbook *book, const char *asked, bool large,
                           kc_source *source, kc_error *error)
{
    KC_CHECK(
        kc_package_parse(archive, WORKBOOK_PART, (kc_xml_handlers){list_sheet, NULL}, book, error));
    KC_CHECK(kc_package_parse(archive, "xl/_rels/workbook.xml.rels",
                              (kc_xml_handlers){locate_part, NULL}, book, error));
    int32_t chosen = asked ? find_sheet(book, asked) : usual_sheet(archive, book, large);
    for (int32_t i = 0; i < book->count; i++)
        if (i != chosen && *book->sheets[i].part)
            kc_name_list_add(&source->other_sheets, kc_span_of(book->sheets[i].name));
    if (chosen < 0 || !*book->sheets[chosen].part)
        return kc_fail(error, "it has no worksheet '%s'; it has: %s", asked ? asked : "in view",
                       kc_name_list_text(&source->other_sheets));
    memcpy(source->sheet, book->sheets[chosen].name, sizeof source->sheet);
    if (*book->strings && kc_package_size(archive, book->strings) >= 0)
        KC_CHECK(kc_sheet_read_strings(archive, book->strings, &book->tables, error));
    if (*book->styles && kc_package_size(archive, book->styles) >= 0)
        KC_CHECK(kc_sheet_read_styles(archive, book->styles, &book->tables, error));
    return kc_sheet_read(archive, book->sheets[chosen].part, &book->tables, &source->sheet_text,
                         error);
}

kc_status kc_workbook_read(kc_span archive, const char *sheet, bool large, kc_source *source,
                           kc_error *error)
{
    if (kc_package_size(archive, WORKBOOK_PART) < 0)
        return kc_fail(error,
                       "this zip archive is cut short or is no .xlsx workbook; unpack it, or "
                       "save it as .xlsx or CSV");
    workbook book = {0};
    KC_CHECK(KC_ALLOCATE(book.sheets, MAX_SHEETS, error));
    kc_status status = read_book(archive, &book, sheet, large, source, error);
    free(book.sheets);
    kc_names_free(&book.tables.strings);
    kc_bytes_free(&book.tables.date_styles);
    return status;
}
