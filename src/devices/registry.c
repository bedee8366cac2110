#include "config.h"

#include "devices/registry.h"

#include "core/log.h"
#ifdef KC_HAVE_CUDA
#include "devices/cuda/library.h"
#endif

#include <string.h>
#include <unistd.h>

const char *const kc_backend_names[] = {"auto", "serial", "cpu", "cuda", "opencl", NULL};
const char *const kc_isa_names[] = {"auto", "scalar", "avx2", "avx512", NULL};

kc_status kc_registry_ops(kc_backend_kind backend, const kc_backend_ops **calls, kc_error *error)
{
    static const kc_backend_ops *const engines[KC_BACKEND_OPENCL + 1] = {
        [KC_BACKEND_SERIAL] = &kc_serial_ops,
        [KC_BACKEND_CPU] = &kc_cpu_ops,
#ifdef KC_HAVE_CUDA
        [KC_BACKEND_CUDA] = &kc_cuda_ops,
#endif
#ifdef KC_HAVE_OPENCL
        [KC_BACKEND_OPENCL] = &kc_opencl_ops,
#endif
    };
    const char *name = kc_backend_names[backend];
    *calls = engines[backend];
    if (!*calls)
        return kc_fail(error,
                       "this kincc was built without the %s back end; build it again with "
                       "./configure --with-%s, or use --backend cpu",
                       name, name);
    return KC_OK;
}

static kc_status find_in(kc_backend_kind backend, kc_isa isa, kc_device_list *found,
                         kc_error *error)
{
    const kc_backend_ops *calls;
    found->count = 0;
    KC_CHECK(kc_registry_ops(backend, &calls, error));
    return calls->find(isa, found, error);
}

/* Keeps those that this build can drive, and returns whether that is all of them. */
static bool keep_usable_cuda_gpus(kc_device_list *list)
{
    int all = list->count;
#ifdef KC_HAVE_CUDA
    list->count = 0;
    for (int i = 0; i < all; i++) {
        kc_error cause;
        if (kc_cuda_check_generation(list->items[i].index, &cause) == KC_OK)
            list->items[list->count++] = list->items[i];
        else
            kc_log_warning("not using %s: %s", list->items[i].name, cause.message);
    }
#endif
    return list->count == all;
}

static void add_other_opencl_gpus(kc_isa isa, kc_device_list *list)
{
    kc_device_list opencl;
    kc_error absence;
    if (find_in(KC_BACKEND_OPENCL, isa, &opencl, &absence) != KC_OK)
        return;
    for (int i = 0, known = list->count; i < opencl.count && list->count < KC_MAX_DEVICES; i++) {
        bool is_new = !opencl.items[i].is_host_cpu;
        for (int j = 0; j < known; j++)
            is_new &= strcmp(opencl.items[i].identity, list->items[j].identity) != 0;
        if (is_new)
            list->items[list->count++] = opencl.items[i];
    }
}

/* Where no GPU has a device file, the search is spared: starting OpenCL can take a second. */
static bool may_have_gpu(void)
{
    static const char *const files[] = {"/dev/nvidiactl", "/dev/dri", "/dev/kfd", "/dev/dxg"};
    for (size_t i = 0; i < KC_COUNT_OF(files); i++)
        if (access(files[i], F_OK) == 0)
            return true;
    return false;
}

kc_status kc_device_find(kc_backend_kind backend, kc_isa isa, kc_device_list *found,
                         kc_error *error)
{
    if (backend != KC_BACKEND_AUTO)
        return find_in(backend, isa, found, error);
    KC_CHECK(find_in(KC_BACKEND_CPU, isa, found, error)); /* a wrong --isa is an error anyway */
    kc_error absence;
    if (find_in(KC_BACKEND_CUDA, isa, found, &absence) == KC_OK) {
        if (!keep_usable_cuda_gpus(found))
            add_other_opencl_gpus(isa, found);
    } else {
        found->count = 0;
        if (access("/dev/nvidiactl", F_OK) == 0)
            kc_log_warning("not using CUDA: %s", absence.message);
        if (may_have_gpu())
            add_other_opencl_gpus(isa, found);
    }
    return found->count > 0 ? KC_OK : find_in(KC_BACKEND_CPU, isa, found, error);
}
