/* What each back end gives the pipeline: it scores lists of pairs, and may screen blocks of them.
 */
#ifndef KC_DEVICES_BACKEND_OPS_H
#define KC_DEVICES_BACKEND_OPS_H

#include "core/model/table_layout.h"
#include "devices/device.h"

/* A rectangle of pairs. */
typedef struct {
    int32_t source_begin, source_end, target_begin, target_end;
} kc_block;

static inline int32_t kc_block_words(kc_block block)
{
    return KC_DIVIDE_UP(block.target_end - block.target_begin, 32);
}

/* The words of a block's bitmap that are not 0, in order, each as its index << 32 | its bits. The
 * bitmap has kc_block_words() words for each source, and a set bit for each pair still in doubt. */
typedef struct {
    const uint64_t *words;
    size_t count;
} kc_survivors;

/* For each source of a block, as in kernels/shortlist.h. */
typedef struct {
    float bar;     /* every partner that is not listed lies below it */
    int32_t count; /* -1 if there were too many to list */
    int32_t first; /* among the targets */
} kc_shortlist;

typedef struct {
    const kc_shortlist *lists;
    const int32_t *targets;
} kc_shortlists;

/* Pairs with known answers, at the end of every list while the audit is on. */
enum { KC_CANARY_PAIRS = 2 };

/* Pairs to score, and the room for their edges. */
typedef struct {
    const kc_pair *pairs;
    int count;     /* above 0 */
    int canaries;  /* the last pairs, which keep their edges at any |r| */
    size_t room;   /* in bytes. A back end whose plan does not allow for a whole list's edges... */
    size_t needed; /* ...fails rather than exceed it, and sets this. */
} kc_list;

static inline size_t kc_most_edges_of_a_pair(const kc_job *job)
{
    return (size_t)KC_MIN(job->maxclus, job->samples / job->minsamp);
}

static inline size_t kc_edges_bytes(const kc_edges *edges)
{
    return edges->count * sizeof *edges->items + edges->labels.length;
}

typedef struct {
    kc_device_plan device;
    int32_t list_pairs;     /* the longest list, canaries aside */
    int32_t slice_genes;    /* targets to work through before moving on to the next ones */
    int32_t screen_rows;    /* the most sources in a block; 0 if there is no screen */
    int32_t shortlist_rows; /* the same for shortlists */
} kc_backend_plan;

/* `backend` is what `open` made. Calls for different slots may run at once. */
typedef struct {
    kc_status (*find)(kc_isa isa, kc_device_list *found, kc_error *error);
    kc_status (*make_plan)(const kc_device_info *info, const kc_gene_table *table,
                           const kc_device_options *options, kc_backend_plan *plan,
                           kc_error *error);
    kc_status (*open)(void **backend, const kc_device_info *info, kc_error *error);
    kc_status (*load)(void *backend, const kc_gene_table *table, const kc_device_options *options,
                      kc_backend_plan *plan, kc_error *error);
    /* `bars` has one for each source; NULL means the job's. The results of both last until the
     * slot's next call of either. */
    kc_status (*screen)(void *backend, int slot, kc_block block, const float *bars,
                        kc_survivors *survivors, kc_error *error);
    kc_status (*shortlist)(void *backend, int slot, kc_best_request request,
                           kc_shortlists *shortlists, kc_error *error);
    /* Appends the list's edges. */
    kc_status (*score)(void *backend, int slot, kc_list *list, kc_edges *edges, kc_error *error);
    void (*close)(void *backend);
    const struct kc_gpu_driver *driver; /* for other work on a GPU; NULL for a processor */
} kc_backend_ops;

extern const kc_backend_ops kc_serial_ops, kc_cpu_ops, kc_cuda_ops, kc_opencl_ops;

#endif
