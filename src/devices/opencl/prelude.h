/* The kernels as OpenCL C: this text, then kernels/ and gpu/, joined when kincc is built. */
#define KC_KERNEL(name)                                                                            \
    __kernel void kc_kernel_##name(const kc_launch launch, __global const kc_word *restrict genes, \
                                   __global kc_word *arena)

#define KC_THREAD ((int)get_global_id(0))

#define KC_WITH_SCRATCH(stage, batch, item) stage(&launch.job, batch, item, KC_FAR_SCRATCH(item))
