/* The XML parts of a workbook, parted by form feeds. They are zipped here, since hardly any change
 * to an archive would pass its checksums. */
#include "../fuzz.h"

#include <archive.h>
#include <archive_entry.h>

KC_FUZZ_TARGET(workbook)
{
    static const char *const parts[] = {"xl/workbook.xml", "xl/_rels/workbook.xml.rels",
                                        "xl/s.xml",        "xl/t.xml",
                                        "xl/1.xml",        "xl/2.xml"};
    kc_span rest = {(const char *)data, size};
    const char *path = kc_fuzz_file("book.xlsx", "", 0);
    struct archive *archive = archive_write_new();
    archive_write_set_format_zip(archive);
    archive_write_zip_set_compression_store(archive);
    archive_write_open_filename(archive, path);
    for (size_t i = 0; i < KC_COUNT_OF(parts) && rest.length; i++) {
        kc_span part = kc_fuzz_take(&rest, '\f');
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, parts[i]);
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_entry_set_size(entry, (la_int64_t)part.length);
        archive_write_header(archive, entry);
        archive_write_data(archive, part.data, part.length);
        archive_entry_free(entry);
    }
    archive_write_free(archive);
    kc_fuzz_read_matrix(path, (kc_read_options){.sheet = size % 4 ? NULL : "2"});
}
