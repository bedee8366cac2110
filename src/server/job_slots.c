#include "server/job_slots.h"

#include "core/machine.h"
#include "core/parallel.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    kc_status status;
    kc_error error;
    kc_device_list list;
} finding;

/* In a child, so that no driver stays in the server's memory. */
static kc_status find_devices(kc_backend_kind backend, kc_device_list *list, kc_error *error)
{
    finding *found =
        mmap(NULL, sizeof *found, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (found == MAP_FAILED)
        return kc_fail(error, "cannot look for devices: %s", strerror(errno));
    found->status = kc_fail(&found->error, "looking for devices failed; see kincc doctor");
    pid_t process = fork();
    if (process == 0) {
        found->status = kc_device_find(backend, KC_ISA_AUTO, &found->list, &found->error);
        _exit(0);
    }
    if (process > 0)
        waitpid(process, NULL, 0);
    kc_status status = found->status;
    *list = found->list;
    if (status != KC_OK)
        *error = found->error;
    munmap(found, sizeof *found);
    return status;
}

static kc_job_slot slot_of(const kc_device_info *device)
{
    kc_job_slot slot = {.backend = device->backend};
    memcpy(slot.name, device->name, sizeof slot.name);
    if (device->backend != KC_BACKEND_CUDA)
        return slot;
    /* The device's number counts within what this process may see. */
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    for (int i = 0; visible && i < device->index; i++)
        visible = strchr(visible, ',') ? strchr(visible, ',') + 1 : NULL;
    if (visible)
        snprintf(slot.variable, sizeof slot.variable, "CUDA_VISIBLE_DEVICES=%.*s",
                 (int)strcspn(visible, ","), visible);
    else
        snprintf(slot.variable, sizeof slot.variable, "CUDA_VISIBLE_DEVICES=%d", device->index);
    return slot;
}

static kc_status add_slots(const char *word, size_t length, kc_job_slot *slots, int *count,
                           kc_error *error)
{
    size_t name_length = strcspn(word, ":,");
    int backend = 0, before = *count;
    char *end = NULL;
    long index = name_length < length ? strtol(word + name_length + 1, &end, 10) : -1;
    while (kc_backend_names[backend] &&
           (strlen(kc_backend_names[backend]) != name_length ||
            strncmp(kc_backend_names[backend], word, name_length) != 0))
        backend++;
    if (!kc_backend_names[backend] ||
        (end && (backend != KC_BACKEND_CUDA || end != word + length || index < 0)))
        return kc_fail_usage(error,
                             "--devices: '%.*s' is not auto, cpu, serial, cuda, cuda:N or "
                             "opencl",
                             (int)length, word);
    kc_device_list found;
    KC_CHECK(find_devices(backend, &found, error));
    for (int i = 0; i < found.count; i++) {
        /* OpenCL has no way to hide a device from a child, so one job takes them all. */
        if (index >= 0 ? found.items[i].index != index
                       : i > 0 && found.items[i].backend != KC_BACKEND_CUDA)
            continue;
        if (*count == KC_MAX_DEVICES)
            return kc_fail_usage(error, "--devices: give %d at most", KC_MAX_DEVICES);
        slots[(*count)++] = slot_of(&found.items[i]);
    }
    if (*count == before)
        return kc_fail(error, "--devices: there is no %.*s; kincc doctor lists the devices",
                       (int)length, word);
    return KC_OK;
}

kc_status kc_job_slots_plan(const char *devices, kc_job_slot slots[KC_MAX_DEVICES], int *count,
                            kc_error *error)
{
    *count = 0;
    do {
        size_t length = strcspn(devices, ",");
        KC_CHECK(add_slots(devices, length, slots, count, error));
        devices += length;
    } while (*devices++);
    for (int i = 0; i < *count; i++) {
        slots[i].threads = KC_MAX(1, (kc_parallel_cores() + *count - 1 - i) / *count);
        slots[i].memory = *count > 1 ? kc_machine_memory_limit(0).bytes / (size_t)*count : 0;
    }
    return KC_OK;
}
