#include "io/matrix/lzf.h"

#include <hdf5.h>
#include <string.h>

enum { FILTER_NUMBER = 32000, CHUNK_BYTES_SETTING = 2, LONG_COPY = 7, MAX_RATIO = 88 };

/* A control byte's upper three bits are 0 for a run of literals, or else the length of a copy. */
size_t kc_lzf_unpack(const uint8_t *packed, size_t length, uint8_t *out, size_t room)
{
    size_t at = 0, written = 0;
    while (at < length) {
        size_t count = packed[at] >> 5, low = packed[at] & 31u;
        at++;
        if (count == 0) {
            if (low >= length - at || low >= room - written)
                return 0;
            memcpy(out + written, packed + at, low + 1);
            at += low + 1;
            written += low + 1;
            continue;
        }
        if (length - at < (count == LONG_COPY ? 2 : 1))
            return 0;
        count += 2 + (count == LONG_COPY ? packed[at++] : 0);
        size_t distance = (low << 8 | packed[at++]) + 1;
        if (distance > written || count > room - written)
            return 0;
        for (; count > 0; count--, written++)
            out[written] = out[written - distance];
    }
    return written;
}

static size_t filter(unsigned flags, size_t setting_count, const unsigned settings[], size_t length,
                     size_t *capacity, void **buffer)
{
    size_t stated = setting_count > CHUNK_BYTES_SETTING ? settings[CHUNK_BYTES_SETTING] : 0;
    /* The stated size can be too small, as for strings, which are larger on disk than in memory. */
    size_t most = length * MAX_RATIO, room = stated && stated < most ? stated : most;
    while (flags & H5Z_FLAG_REVERSE) {
        void *out = H5allocate_memory(room, false);
        size_t written = out ? kc_lzf_unpack(*buffer, length, out, room) : 0;
        if (written) {
            H5free_memory(*buffer);
            *buffer = out;
            *capacity = room;
            return written;
        }
        H5free_memory(out);
        if (room >= most)
            break;
        room *= 2;
    }
    return 0;
}

void kc_lzf_register(void)
{
    const H5Z_class2_t lzf = {.version = H5Z_CLASS_T_VERS,
                              .id = FILTER_NUMBER,
                              .decoder_present = 1,
                              .name = "lzf",
                              .filter = filter};
    H5Zregister(&lzf);
}
