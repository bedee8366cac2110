/* The kernels as CUDA. */

/* Before CUDA 11.7, a kernel may copy its parameter to take the address. */
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1107
#define __grid_constant__
#endif

#define KC_KERNEL(name)                                                                            \
    extern "C" __global__ void __launch_bounds__(KC_GROUP_THREADS)                                 \
        kc_kernel_##name(const __grid_constant__ kc_launch launch,                                 \
                         const kc_word *__restrict__ genes, kc_word *arena)

#define KC_THREAD ((int)(blockIdx.x * KC_GROUP_THREADS + threadIdx.x))

/* Two calls, so that each is compiled for its own kind of memory. */
extern __shared__ unsigned int near_scratch[];
#define KC_WITH_SCRATCH(stage, batch, item)                                                        \
    launch.near ? stage(&launch.job, batch, item,                                                  \
                        kc_item_in(near_scratch, launch.job.scratch_words, (int)threadIdx.x))      \
                : stage(&launch.job, batch, item, KC_FAR_SCRATCH(item))

#include "devices/gpu/entries.h"

#include "devices/cuda/screen.h"
