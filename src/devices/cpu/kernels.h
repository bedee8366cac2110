/* The kernels as compiled for each instruction set. */
#ifndef KC_DEVICES_CPU_KERNELS_H
#define KC_DEVICES_CPU_KERNELS_H

#include "devices/backend_ops.h"
#include "kernels/cpu/entry.h"
#include "kernels/shortlist.h"

/* The most sources in one call of the screen, and the most targets that it works on at a time. */
enum { KC_CPU_SCREEN_ROWS = 128, KC_CPU_SCREEN_TARGETS = 4 };

/* Three planes and four fields for each of them. */
static inline size_t kc_cpu_screen_bytes(const kc_job *job)
{
    return (KC_CPU_SCREEN_ROWS + KC_CPU_SCREEN_TARGETS) *
           (3 * KC_ROUND_UP((size_t)job->samples, 64) + 64);
}

/* For each source of a block. */
typedef struct {
    float bars[KC_CPU_SCREEN_ROWS];
    int32_t counts[KC_CPU_SCREEN_ROWS];
    int32_t targets[KC_CPU_SCREEN_ROWS][KC_SHORTLIST_ROOM];
    float likely[KC_CPU_SCREEN_ROWS][KC_SHORTLIST_ROOM],
        bounds[KC_CPU_SCREEN_ROWS][KC_SHORTLIST_ROOM];
} kc_cpu_shortlists;

/* `spare` has kc_cpu_screen_bytes() bytes. */
typedef struct {
    /* Sets the bit of each pair of the block that may reach its source's bar, or with NULL the
     * job's. `bitmap` starts zeroed, and has kc_block_words() words for each source. */
    void (*mark)(const kc_gene_table *table, kc_block block, const float *bars, void *spare,
                 kc_word *bitmap);
    /* A count of KC_SHORTLIST_ROOM or more means that the list is not whole. */
    void (*shortlist)(const kc_gene_table *table, kc_best_request request, void *spare,
                      kc_cpu_shortlists *lists);
} kc_cpu_screen;

extern const kc_cpu_screen kc_screen_avx2, kc_screen_avx512;

#endif
