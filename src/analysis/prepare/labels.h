/* The annotations that a flag lists, and the groups of samples that share their labels. */
#ifndef KC_ANALYSIS_PREPARE_LABELS_H
#define KC_ANALYSIS_PREPARE_LABELS_H

#include "io/matrix/read.h"

enum { KC_MOST_LISTED_COLUMNS = 128 };

/* A zeroed one is empty. */
typedef struct {
    int count;
    const char *names[KC_MOST_LISTED_COLUMNS];
    const kc_annotation *items[KC_MOST_LISTED_COLUMNS];
} kc_column_list;

kc_status kc_column_list_add(kc_column_list *columns, const kc_annotations *annotations,
                             const char *name, kc_error *error) KC_MUST_USE;

/* Adds those of a list with commas, which may be NULL. */
kc_status kc_column_list_parse(kc_column_list *columns, const kc_annotations *annotations,
                               const char *list, kc_error *error) KC_MUST_USE;

/* Fails, naming them, if some samples lack one of the annotations. */
kc_status kc_column_list_check_complete(const kc_column_list *columns, const kc_names *samples,
                                        kc_error *error) KC_MUST_USE;

/* Appends each sample's labels, with tabs between them. A missing one is empty. */
kc_status kc_column_list_label(const kc_column_list *columns, int32_t samples, kc_names *labels,
                               kc_error *error) KC_MUST_USE;

#endif
