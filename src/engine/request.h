/* What a caller asks of the driver. */
#ifndef KC_ENGINE_REQUEST_H
#define KC_ENGINE_REQUEST_H

#include "core/select/selection.h"
#include "devices/device.h"
#include "engine/comm.h"
#include "engine/progress.h"
#include "engine/sink.h"
#include "io/matrix/read.h"

#include <stdatomic.h>

enum { KC_MAX_BACKEND_LIST = 64 };

/* These never change a byte of the network. Zero leaves a choice to the driver. */
typedef struct {
    kc_backend_kind backends[KC_MAX_BACKEND_LIST]; /* dealt to the ranks in turn */
    int backend_count;
    int32_t isa;          /* a kc_isa */
    int32_t threads;      /* of each rank */
    int64_t bsize;        /* the most pairs in a chunk */
    size_t max_memory;    /* for all ranks on one machine together */
    size_t device_memory; /* on each GPU */
    bool audit, no_screen;
} kc_run_resources;

typedef struct kc_local_devices kc_local_devices;

/* Every rank makes the same request, but for its resources. */
typedef struct {
    const char *input; /* only the first rank opens it */
    kc_read_options read;
    const kc_matrix *matrix; /* on the first rank, this may stand in for `input` */
    const char *output;
    const kc_edge_sink *sink; /* NULL, or the output only names the journal and the report */
    const char *title; /* if the output is not the user's: for the log, and there is no report */
    kc_params params;
    kc_selection selection;
    int32_t part, parts; /* both 0: a network, not a part */
    kc_run_resources resources;
    int32_t progress;              /* a kc_progress_style */
    const atomic_int *stop_signal; /* the run stops once this holds a signal's number; or NULL */
    kc_comm *comm;                 /* NULL: one process */
    /* NULL, or those of kc_device_set_open, so that several runs need one start. A run puts back
     * all but the ones that it dropped. */
    kc_local_devices *devices;
} kc_run_request;

#endif
