/* An annotation table for the samples a, b, c and 1. */
#include "../fuzz.h"

#include "io/annotations/join.h"

KC_FUZZ_TARGET(annotations)
{
    kc_error error;
    kc_names samples = {0};
    kc_annotations annotations = {0};
    for (const char *name = "abc1"; *name; name++)
        if (kc_names_add(&samples, name, 1, &error) != KC_OK)
            abort();
    kc_join_options options = {.path = kc_fuzz_file("table", data, size)};
    for (int round = 0; round < 2; round++) {
        if (kc_annotations_join(&annotations, &samples, &options, &error) == KC_OK)
            kc_fuzz_check_annotations(&annotations, samples.count);
        options.sample_column = "2";
        options.missing = "?";
    }
    kc_annotations_free(&annotations);
    kc_names_free(&samples);
}
