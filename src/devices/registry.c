#include "config.h"

#include "devices/registry.h"

#include "core/log.h"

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

static void drop_host_processors(kc_device_list *list)
{
    int kept = 0;
    for (int i = 0; i < list->count; i++)
        if (!list->items[i].is_host_cpu)
            list->items[kept++] = list->items[i];
    list->count = kept;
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
    if (find_in(KC_BACKEND_CUDA, isa, found, error) == KC_OK)
        return KC_OK;
    if (access("/dev/nvidiactl", F_OK) == 0)
        kc_log_warning("not using CUDA: %s", error->message);
    if (may_have_gpu() && find_in(KC_BACKEND_OPENCL, isa, found, error) == KC_OK) {
        drop_host_processors(found);
        if (found->count > 0)
            return KC_OK;
    }
    error->message[0] = '\0';
    return find_in(KC_BACKEND_CPU, isa, found, error);
}
