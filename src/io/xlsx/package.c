#include "io/xlsx/package.h"

#include "io/text/stream.h"

#include <archive.h>
#include <archive_entry.h>
#include <expat.h>

enum { BLOCK_BYTES = 256 << 10, MAX_TOKEN_BYTES = 1 << 20, MAX_DEPTH = 64, MAX_PARTS = 10000 };

/* Sheets pack about ten to one; far more is no real workbook. */
enum { MAX_RATIO = 500, ANY_RATIO_BYTES = 64 << 20 };

typedef struct {
    XML_Parser parser;
    kc_xml_handlers handlers;
    void *context;
    kc_bytes text;
    int depth;
    XML_Index last_tag;
    kc_status status;
    kc_error *error;
} xml_reader;

static const char *without_prefix(const char *name)
{
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

const char *kc_xml_attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcmp(without_prefix(attributes[0]), name) == 0)
            return attributes[1];
    return "";
}

static kc_status fail_damaged(const char *cause, kc_error *error)
{
    return kc_fail(error, "the workbook is damaged (%s); save or copy it again",
                   cause ? cause : "it cannot be unpacked");
}

static void after_tag(xml_reader *reader)
{
    reader->text.length = 0;
    reader->last_tag = XML_GetCurrentByteIndex(reader->parser);
    if (reader->status != KC_OK)
        XML_StopParser(reader->parser, XML_FALSE);
}

static void on_open(void *context, const char *element, const char **attributes)
{
    xml_reader *reader = context;
    if (reader->status == KC_OK && ++reader->depth > MAX_DEPTH)
        reader->status = fail_damaged("its XML is nested too deeply", reader->error);
    if (reader->status == KC_OK && reader->handlers.open)
        reader->status = reader->handlers.open(reader->context, without_prefix(element), attributes,
                                               reader->error);
    after_tag(reader);
}

static void on_close(void *context, const char *element)
{
    xml_reader *reader = context;
    kc_span text = {reader->text.length ? (char *)reader->text.data : "", reader->text.length};
    reader->depth--;
    if (reader->status == KC_OK && reader->handlers.close)
        reader->status =
            reader->handlers.close(reader->context, without_prefix(element), text, reader->error);
    after_tag(reader);
}

static void on_text(void *context, const char *text, int length)
{
    xml_reader *reader = context;
    if (reader->status == KC_OK)
        reader->status = kc_bytes_append(&reader->text, text, (size_t)length, reader->error);
}

/* Workbooks have none, and its entities could expand without bound. */
static void on_doctype(void *context, const char *name, const char *system, const char *public,
                       int has_subset)
{
    (void)name, (void)system, (void)public, (void)has_subset;
    xml_reader *reader = context;
    reader->status = fail_damaged("its XML declares a document type", reader->error);
    after_tag(reader);
}

/* An archive that stands at the part, or NULL. */
static struct archive *open_part(kc_span bytes, const char *part, int64_t *size)
{
    struct archive *archive = archive_read_new();
    struct archive_entry *entry;
    bool opened = archive && archive_read_support_format_zip_seekable(archive) == ARCHIVE_OK &&
                  archive_read_open_memory(archive, bytes.data, bytes.length) == ARCHIVE_OK;
    for (int i = 0; opened && i < MAX_PARTS; i++) {
        int result = archive_read_next_header(archive, &entry);
        if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
            break;
        const char *name = archive_entry_pathname(entry);
        *size = KC_MAX(0, archive_entry_size(entry));
        if (name && strcasecmp(name, part) == 0)
            return archive;
    }
    archive_read_free(archive);
    return NULL;
}

int64_t kc_package_size(kc_span archive, const char *part)
{
    int64_t size;
    struct archive *opened = open_part(archive, part, &size);
    archive_read_free(opened);
    return opened ? size : -1;
}

static kc_status feed(xml_reader *reader, struct archive *archive, size_t packed, kc_error *error)
{
    for (int64_t total = 0, length = 1; length > 0;) {
        void *block = XML_GetBuffer(reader->parser, BLOCK_BYTES);
        if (!block)
            return kc_fail(error, "out of memory");
        length = archive_read_data(archive, block, BLOCK_BYTES);
        if (length < 0)
            return fail_damaged(archive_error_string(archive), error);
        total += length;
        if ((uint64_t)total > KC_MIN(KC_MAX_UNPACKED_BYTES, packed * MAX_RATIO + ANY_RATIO_BYTES))
            return kc_fail(error,
                           "the workbook unpacks to more than the limit of %d times its size",
                           MAX_RATIO);
        bool parsed = XML_ParseBuffer(reader->parser, (int)length, length == 0) == XML_STATUS_OK;
        KC_CHECK(reader->status);
        if (!parsed)
            return fail_damaged(XML_ErrorString(XML_GetErrorCode(reader->parser)), error);
        if (total - reader->last_tag > MAX_TOKEN_BYTES + BLOCK_BYTES)
            return kc_fail(error, "a cell or tag of the workbook passes the limit of %d MiB",
                           MAX_TOKEN_BYTES >> 20);
    }
    return KC_OK;
}

kc_status kc_package_parse(kc_span archive, const char *part, kc_xml_handlers handlers,
                           void *context, kc_error *error)
{
    int64_t size;
    struct archive *opened = open_part(archive, part, &size);
    if (!opened)
        return kc_fail(error, "the workbook is damaged (it lacks %s); save or copy it again", part);
    xml_reader reader = {XML_ParserCreate(NULL), handlers, context, .error = error};
    kc_status status = reader.parser ? KC_OK : kc_fail(error, "out of memory");
    if (status == KC_OK) {
        XML_SetUserData(reader.parser, &reader);
        XML_SetElementHandler(reader.parser, on_open, on_close);
        XML_SetCharacterDataHandler(reader.parser, on_text);
        XML_SetStartDoctypeDeclHandler(reader.parser, on_doctype);
        status = feed(&reader, opened, archive.length, error);
        XML_ParserFree(reader.parser);
    }
    kc_bytes_free(&reader.text);
    archive_read_free(opened);
    return status;
}
