#include "devices/fault.h"

#include "kernels/portable.h"

/* The index of the name that `*text` starts with, which is skipped with its colon; or -1. */
static int take_name(const char **text, const char *const *names)
{
    for (int i = 0; names[i]; i++) {
        size_t length = strlen(names[i]);
        if (strncmp(*text, names[i], length) == 0 && (*text)[length] == ':') {
            *text += length + 1;
            return i;
        }
    }
    return -1;
}

kc_status kc_fault_read(kc_backend_kind backend, kc_fault *fault, kc_error *error)
{
    static const char *const kinds[] = {"bits", "edges", "error", "start", "stall", NULL};
    const char *setting = getenv("KINCC_FAULT"), *text = setting;
    *fault = (kc_fault){KC_FAULT_NONE, 0};
    if (!setting || !setting[0])
        return KC_OK;
    int target = take_name(&text, kc_backend_names), kind = take_name(&text, kinds);
    char *end;
    long long from_chunk = strtoll(text, &end, 10);
    if (target <= KC_BACKEND_AUTO || kind < 0 || end == text || *end || from_chunk < 0)
        return kc_fail(
            error,
            "KINCC_FAULT is '%s'; write BACKEND:bits|edges|error|start|stall:CHUNK, or unset it",
            setting);
    if (target == (int)backend)
        *fault = (kc_fault){(kc_fault_kind)kind, from_chunk};
    return KC_OK;
}

void kc_fault_spoil(kc_edges *edges, size_t first)
{
    for (size_t i = first; i < edges->count; i++)
        edges->items[i].r = kc_as_float(kc_as_word(edges->items[i].r) ^ 1);
}
