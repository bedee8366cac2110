/* What a run may use. None of it changes a byte of any result. */
#ifndef KC_ENGINE_RESOURCES_H
#define KC_ENGINE_RESOURCES_H

#include "core/options.h"
#include "devices/device.h"

/* Zero leaves a choice to the engine. */
typedef struct {
    const char *backends; /* names with commas between, dealt to the ranks in turn */
    int32_t isa;          /* a kc_isa */
    int32_t threads;      /* of each rank */
    int64_t bsize;        /* the most pairs in a chunk */
    size_t max_memory;    /* for all ranks on one machine together */
    size_t device_memory; /* on each GPU */
    bool audit, no_screen;
    bool is_solo;     /* no other rank of a launcher's takes part */
    int32_t progress; /* a kc_progress_style */
} kc_run_resources;

typedef struct {
    int count;
    kc_backend_kind items[KC_MAX_DEVICES];
} kc_backend_list;

kc_status kc_resources_backends(const kc_run_resources *resources, kc_backend_list *list,
                                kc_error *error) KC_MUST_USE;

#endif
