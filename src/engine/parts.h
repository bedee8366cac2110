/* Checks that a list of files is one whole set of parts, and finds their records. */
#ifndef KC_ENGINE_PARTS_H
#define KC_ENGINE_PARTS_H

#include "io/journal/scan.h"

#include <stdatomic.h>

typedef struct {
    kc_pair_range range;
    int64_t offset;
    int32_t file;
} kc_part_record;

typedef struct {
    const char *path; /* the caller's */
    kc_run_job job;   /* zero if its header cannot be read */
    char *problem;    /* NULL if it is a good part */
    kc_contents contents;
} kc_part_file;

/* A zeroed one may be freed. No file is held open. */
typedef struct {
    kc_part_file *files;
    int32_t file_count;
    const kc_part_file *first; /* part 0, which holds the matrix */
    kc_part_record *records;   /* of every pair, in order */
    size_t record_count, record_capacity;
    kc_borderline_counts borderline;
} kc_parts;

/* Reads every byte. A part may be given twice. If any is missing, damaged or foreign, it logs
 * which and why, and fails with the chunks to run again. */
kc_status kc_parts_check(kc_parts *parts, char *const *paths, int32_t count, int threads,
                         kc_error *error) KC_MUST_USE;

/* The caller closes the descriptor. Errors do not name the file. */
kc_status kc_parts_open(const kc_part_file *file, int *descriptor, kc_error *error) KC_MUST_USE;

void kc_parts_free(kc_parts *parts);

#endif
