/* What a person would take a column of annotations for, from its heading and its cells. */
#ifndef KC_IO_ANNOTATIONS_MEANING_H
#define KC_IO_ANNOTATIONS_MEANING_H

#include "io/annotations/annotations.h"

typedef enum {
    KC_MEANS_LABELS,
    KC_MEANS_AMOUNTS,
    KC_MEANS_CODES,       /* numbers that only name a group, such as a batch */
    KC_MEANS_INDIVIDUALS, /* names or numbers of samples, mice or patients */
    KC_MEANS_DATES,
} kc_annotation_meaning;

kc_annotation_meaning kc_annotation_means(const char *heading, const kc_annotation *column);

#endif
