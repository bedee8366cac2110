#include "io/plot/label.h"

#include "core/memory.h"

#include <stdbool.h>
#include <string.h>

#define ELLIPSIS "\xe2\x80\xa6"
#define REPLACEMENT "\xef\xbf\xbd"
#define LEAST_SCALE 0.75

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

size_t kc_label_character_length(const char *text)
{
    static const unsigned least[] = {0, 0, 0xa0, 0x800, 0x10000};
    unsigned first = (unsigned char)text[0];
    if (first < 0x80)
        return first >= 0x20 && first != 0x7f;
    if (first < 0xc0 || first > 0xf4)
        return 0;
    size_t length = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    unsigned code = first & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if (!is_continuation(text[i]))
            return 0;
        code = code << 6 | ((unsigned char)text[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    bool is_noncharacter = (code & 0xfffe) == 0xfffe || (code >= 0xfdd0 && code <= 0xfdef);
    return code < least[length] || code > 0x10ffff || is_surrogate || is_noncharacter ? 0 : length;
}

double kc_label_width(const char *text, double size)
{
    double ems = 0;
    for (; *text; text++) {
        if (is_continuation(*text))
            continue;
        if (strchr(" .,:;!|'()[]fijlrtI-", *text))
            ems += 0.35;
        else if ((unsigned char)*text >= 0xe3 || strchr("mwMW%@", *text))
            ems += 1;
        else
            ems += *text >= 'A' && *text <= 'Z' ? 0.7 : 0.63;
    }
    return ems * size;
}

static void copy_printable(const char *text, char *copy, size_t capacity)
{
    size_t used = 0;
    while (*text && used + 4 < capacity) {
        size_t length = kc_label_character_length(text);
        size_t written = length ? length : sizeof REPLACEMENT - 1;
        memcpy(copy + used, length ? text : REPLACEMENT, written);
        used += written;
        text += length ? length : 1;
    }
    copy[used] = '\0';
}

/* Gene names tend to differ at their ends, so the ends are what stays. */
static void drop_middle(kc_label *label, double room)
{
    char whole[KC_LABEL_BYTES];
    size_t length = strlen(label->text), head = length / 2;
    memcpy(whole, label->text, length + 1);
    while (is_continuation(whole[head]))
        head--;
    for (size_t tail = head; head > 0 && tail < length;) {
        do
            head--;
        while (is_continuation(whole[head]));
        do
            tail++;
        while (is_continuation(whole[tail]));
        memcpy(label->text + head, ELLIPSIS, sizeof ELLIPSIS - 1);
        memcpy(label->text + head + sizeof ELLIPSIS - 1, whole + tail, length - tail + 1);
        if (kc_label_width(label->text, label->size) <= room)
            return;
    }
}

kc_label kc_label_fit(const char *text, double size, double room)
{
    kc_label label = {.size = size};
    copy_printable(text, label.text, sizeof label.text - sizeof ELLIPSIS);
    double width = kc_label_width(label.text, size);
    if (room > 0 && width > room) {
        label.size = size * KC_MAX(room / width, LEAST_SCALE);
        if (room / width < LEAST_SCALE)
            drop_middle(&label, room);
    }
    return label;
}

void kc_label_file_part(const char *text, char *part, size_t capacity)
{
    size_t used = 0;
    for (; *text && used + 1 < capacity; text++) {
        char c = *text;
        if (is_continuation(c))
            continue;
        bool is_plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
        bool is_joiner = (c == '-' || c == '.') && used > 0 && part[used - 1] != '.';
        part[used++] = is_plain || is_joiner ? c : '_';
    }
    part[used] = '\0';
}
