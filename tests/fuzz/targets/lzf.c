/* A chunk of LZF data. With too little room, it must fail and not overrun. */
#include "../fuzz.h"

#include "io/matrix/lzf.h"

KC_FUZZ_TARGET(lzf)
{
    static uint8_t ample[1 << 16];
    size_t length = kc_lzf_unpack(data, size, ample, sizeof ample);
    uint8_t *tight = length > 1 ? malloc(length - 1) : NULL;
    if (tight && kc_lzf_unpack(data, size, tight, length - 1) != 0)
        abort();
    free(tight);
}
