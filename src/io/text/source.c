#include "io/text/source.h"

#include "io/xlsx/workbook.h"

static kc_status parse_delimiter(const char *typed, char *delimiter, kc_error *error)
{
    static const char *const words[] = {"tab",   "\\t",    "comma", "semicolon",
                                        "space", "spaces", "pipe"};
    static const char meanings[] = "\t\t,;  |";
    for (size_t i = 0; i < KC_COUNT_OF(words); i++)
        if (strcasecmp(typed, words[i]) == 0)
            *delimiter = meanings[i];
    if (typed[0] && !typed[1] && strchr("\t ,;|:", typed[0]))
        *delimiter = typed[0];
    if (*delimiter)
        return KC_OK;
    return kc_fail_usage(error, "'%s' is no delimiter; use tab, comma, semicolon, space or pipe",
                         typed);
}

kc_status kc_source_as_table(kc_source *source, kc_source_options options, kc_error *error)
{
    kc_records *records = &source->records;
    kc_span start;
    if (options.delimiter)
        KC_CHECK(parse_delimiter(options.delimiter, &records->delimiter, error));
    KC_CHECK(kc_stream_peek(records->stream, 4, &start, error));
    if (!kc_span_starts(start, "PK\3\4")) {
        if (options.sheet)
            return kc_fail_usage(error, "a sheet was named, but this is not a workbook");
        return kc_stream_as_text(&records->stream, options.encoding, error);
    }
    KC_CHECK(kc_stream_peek_all(records->stream, &start, error));
    KC_CHECK(kc_workbook_read(start, options.sheet, options.skips_small_sheets, source, error));
    kc_stream_close(records->stream);
    records->delimiter = '\t';
    return kc_stream_open_memory(&records->stream, source->sheet_text.data,
                                 source->sheet_text.length, error);
}

void kc_source_close(kc_source *source)
{
    kc_stream_close(source->records.stream);
    kc_bytes_free(&source->sheet_text);
    source->records.stream = NULL;
}
