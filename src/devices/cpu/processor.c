#include "devices/cpu/processor.h"

#include <stdio.h>
#include <string.h>

/* Every x86 core with AVX2 starts two fused multiply-adds a cycle, if at half width on some. */
enum { FLOPS_PER_LANE_CYCLE = 4 };

kc_isa kc_processor_best_isa(void)
{
#ifdef __x86_64__
    if (!(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
          __builtin_cpu_supports("bmi2")))
        return KC_ISA_SCALAR;
    bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                  __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
    return avx512 ? KC_ISA_AVX512 : KC_ISA_AVX2;
#else
    return KC_ISA_SCALAR;
#endif
}

bool kc_processor_has_vnni(void)
{
#ifdef __x86_64__
    return __builtin_cpu_supports("avx512vnni");
#else
    return false;
#endif
}

/* Leaves as they are the fields that the system does not give. */
static void read_first_core(char *model, size_t model_size, double *megahertz)
{
    char line[256];
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return;
    while (fgets(line, sizeof line, file) && strncmp(line, "flags", 5) != 0) {
        const char *value = strstr(line, ": ");
        if (value && strncmp(line, "model name", 10) == 0)
            snprintf(model, model_size, "%.*s", (int)strcspn(value + 2, "\n"), value + 2);
        else if (value && strncmp(line, "cpu MHz", 7) == 0)
            *megahertz = strtod(value + 2, NULL);
    }
    fclose(file);
}

kc_status kc_processor_describe(kc_backend_kind backend, kc_isa isa, kc_device_info *info,
                                kc_error *error)
{
    char model[96] = "unnamed processor";
    double megahertz = 0;
    kc_isa best = kc_processor_best_isa();
    read_first_core(model, sizeof model, &megahertz);
    if (isa > best)
        return kc_fail(error, "this processor (%s) cannot run %s; use --isa %s or --isa auto",
                       model, kc_isa_names[isa], kc_isa_names[best]);
    *info = (kc_device_info){.backend = backend,
                             .isa = isa == KC_ISA_AUTO ? best : isa,
                             .is_host_cpu = true,
                             .identity = "host"};
    int lanes = info->isa == KC_ISA_AVX512 ? 16 : info->isa == KC_ISA_AVX2 ? 8 : 1;
    info->peak_flops = 1e6 * megahertz * lanes * FLOPS_PER_LANE_CYCLE;
    snprintf(info->name, sizeof info->name, "%s (%s, %s)", kc_backend_names[backend], model,
             kc_isa_names[info->isa]);
    return KC_OK;
}
