/* Sample strings for many edges: those of kc_exact_codes, from what each gene has in advance. */
#ifndef KC_CORE_MODEL_SAMPLE_STRINGS_H
#define KC_CORE_MODEL_SAMPLE_STRINGS_H

#include "core/model/exact.h"

enum { KC_STRINGS_SLACK = 32 }; /* bytes after a string that may be overwritten */

typedef struct kc_strings kc_strings;

/* The table must outlive it. Free it also after a failure. */
kc_status kc_strings_create(kc_strings **strings, const kc_gene_table *table, int threads,
                            kc_error *error) KC_MUST_USE;

/* Safe on any thread. */
void kc_strings_write(const kc_strings *strings, kc_pair pair, const uint8_t *labels, char *codes);

/* Accepts NULL. */
void kc_strings_free(kc_strings *strings);

#endif
