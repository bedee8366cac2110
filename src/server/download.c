/* Sends a file, or one range of it. */
#include "server/routes.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *type_of(const char *path)
{
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".tsv", "text/tab-separated-values; charset=utf-8"},
        {".log", "text/plain; charset=utf-8"},
        {".txt", "text/plain; charset=utf-8"},
        {".json", "application/json"},
        {".svg", "image/svg+xml"},
        {".png", "image/png"},
        {".woff2", "font/woff2"},
    };
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < KC_COUNT_OF(types); i++)
        if (strcmp(ending, types[i][0]) == 0)
            return types[i][1];
    return "application/octet-stream";
}

/* Bytes `*begin` to `*end` - 1, which are none if they lie past the file. False for anything but
 * one well-formed range, which RFC 9110 lets a server answer with the whole file. */
static bool parse_range(const char *text, uint64_t size, uint64_t *begin, uint64_t *end)
{
    static const char unit[] = "bytes=";
    if (!text || strncasecmp(text, unit, strlen(unit)) != 0)
        return false;
    text += strlen(unit);
    const char *dash = text + strspn(text, "0123456789");
    if (*dash != '-' || dash[1 + strspn(dash + 1, "0123456789")] || (dash == text && !dash[1]))
        return false;
    uint64_t first = dash == text ? 0 : strtoull(text, NULL, 10);
    uint64_t last = dash[1] ? strtoull(dash + 1, NULL, 10) : UINT64_MAX;
    if (last < first)
        return false;
    *begin = dash == text ? size - KC_MIN(size, last) : first;
    *end = dash == text || last >= size ? size : last + 1;
    return true;
}

kc_status kc_reply_file(kc_call *call, const char *path)
{
    struct stat facts;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 || fstat(file, &facts) != 0 || !S_ISREG(facts.st_mode)) {
        if (file >= 0)
            close(file);
        return kc_refuse(call, 404, "no such file");
    }
    uint64_t size = (uint64_t)facts.st_size, begin = 0, end = size;
    char tag[64], *range = call->header_value;
    snprintf(tag, sizeof tag, "\"%lx-%lx.%lx\"", size, facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec);
    const char *condition = kc_call_header(call, "If-Range");
    bool is_part = (!condition || strcmp(condition, tag) == 0) &&
                   parse_range(kc_call_header(call, "Range"), size, &begin, &end);
    if (is_part && begin >= end) {
        close(file);
        call->header = "Content-Range";
        snprintf(range, sizeof call->header_value, "bytes */%lu", size);
        return kc_refuse(call, 416, "the range lies past the file's %lu bytes", size);
    }
    struct MHD_Response *response =
        MHD_create_response_from_fd_at_offset64(end - begin, file, begin);
    if (!response)
        close(file);
    KC_CHECK(kc_reply(call, is_part ? 206 : 200, response, type_of(path)));
    MHD_add_response_header(response, "Accept-Ranges", "bytes");
    MHD_add_response_header(response, "ETag", tag);
    if (is_part) {
        snprintf(range, sizeof call->header_value, "bytes %lu-%lu/%lu", begin, end - 1, size);
        MHD_add_response_header(response, "Content-Range", range);
    }
    return KC_OK;
}
