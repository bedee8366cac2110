#include "io/plot/label.h"

#include "core/memory.h"
#include "io/text/escape.h"

#include <stdbool.h>
#include <string.h>

#define ELLIPSIS "\xe2\x80\xa6"
#define REPLACEMENT "\xef\xbf\xbd"
#define LEAST_SCALE 0.75
#define LEAST_SIZE 9 /* that can be read in print */

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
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
        size_t length = kc_escape_printable_length(text);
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
        double least = KC_MAX(size * LEAST_SCALE, KC_MIN(size, LEAST_SIZE));
        label.size = KC_MAX(size * room / width, least);
        if (size * room / width < least)
            drop_middle(&label, room);
    }
    return label;
}
