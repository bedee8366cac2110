/* kincc doctor: the build, MPI, and each device's test and rate. */
#include "config.h"

#include "core/command.h"
#include "core/json.h"
#include "core/parallel.h"
#include "devices/benchmark.h"
#include "devices/cpu/processor.h"
#include "engine/mpi.h"

#include <H5public.h>
#include <libdeflate.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    int32_t backend;
    double seconds;
    bool json;
} doctor_settings;

static const kc_option options[] = {
    {"backend", KC_OPTION_CHOICE, offsetof(doctor_settings, backend), .initial = "auto",
     .choices = kc_backend_names,
     .help = "check only this back end, whose absence is then a failure"},
    {"seconds", KC_OPTION_REAL, offsetof(doctor_settings, seconds), "S", .initial = "0.5",
     .min = 0.001, .max = 3600, .help = "about how long to time each device"},
    {"json", KC_OPTION_SWITCH, offsetof(doctor_settings, json),
     .help = "print the findings as JSON"},
    {0},
};

static const kc_option_group groups[] = {{"Options", options, .offset = 0}, {0}};

static json_t *describe_build(bool printing)
{
    char hdf5[32];
    unsigned major = 0, minor = 0, release = 0;
    H5get_libversion(&major, &minor, &release);
    snprintf(hdf5, sizeof hdf5, "%u.%u.%u", major, minor, release);
#ifdef KC_CUDA_ARCHS
    const char *generations = KC_CUDA_ARCHS;
#else
    const char *generations = NULL;
#endif
    if (printing) {
        printf("Build      kincc %s, numeric spec %d; compiler %s; HDF5 %s; libdeflate %s\n",
               PACKAGE_VERSION, KC_SPEC_VERSION, __VERSION__, hdf5, LIBDEFLATE_VERSION_STRING);
        printf("Back ends  %s%s%s\n", KC_BUILT_BACKENDS, generations ? "; CUDA generations " : "",
               generations ? generations : "");
    }
    return json_pack("{ss si ss ss ss ss ss?}", "version", PACKAGE_VERSION, "spec_version",
                     KC_SPEC_VERSION, "compiler", __VERSION__, "hdf5", hdf5, "libdeflate",
                     LIBDEFLATE_VERSION_STRING, "backends", KC_BUILT_BACKENDS, "cuda_generations",
                     generations);
}

static bool is_on_path(const char *program)
{
    char path[4096];
    for (const char *rest = getenv("PATH"); rest && *rest;) {
        int length = (int)strcspn(rest, ":");
        snprintf(path, sizeof path, "%.*s/%s", length, rest, program);
        if (access(path, X_OK) == 0)
            return true;
        rest += length + (rest[length] == ':');
    }
    return false;
}

static json_t *describe_mpi(bool printing)
{
    const char *library = kc_mpi_library();
    bool has_launcher = is_on_path("mpirun");
    if (printing && !library)
        puts("MPI        not in this build");
    else if (printing)
        printf("MPI        %s; %s\n", library,
               has_launcher ? "mpirun is on the PATH"
                            : "no mpirun on the PATH, which one machine does not need");
    return json_pack("{ss? sb}", "library", library, "mpirun", has_launcher);
}

static json_t *describe_cpus(bool printing)
{
    const char *best = kc_isa_names[kc_processor_best_isa()];
    int cores = kc_parallel_cores();
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    if (printing)
        printf("CPUs       %d usable of %ld; widest instructions: %s\n\n"
               "Devices, on mixtures and Spearman with 60 samples (serial and cpu: one core)\n",
               cores, online, best);
    return json_pack("{si si ss}", "usable", cores, "online", (int)online, "isa", best);
}

static json_t *check_device(const kc_device_info *info, const doctor_settings *settings,
                            int *failures)
{
    kc_error cause;
    kc_benchmark_reading reading;
    json_t *finding =
        json_pack("{ss ss sI}", "name", info->name, "backend", kc_backend_names[info->backend],
                  "memory_bytes", (json_int_t)info->memory);
    bool passed = kc_benchmark_device(info, settings->seconds, &reading, &cause) == KC_OK;
    *failures += !passed;
    json_object_set_new(finding, "passed", json_boolean(passed));
    if (passed) {
        json_object_set_new(finding, "pairs_per_second", json_real(reading.pairs_per_second));
        json_object_set_new(finding, "flops", json_real(reading.flops));
        json_object_set_new(finding, "peak_flops",
                            info->peak_flops > 0 ? json_real(info->peak_flops) : json_null());
    } else {
        json_object_set_new(finding, "reason", json_string(cause.message));
    }
    if (settings->json)
        return finding;
    if (!passed) {
        printf("  FAILED  %s\n", cause.message);
        return finding;
    }
    printf("  passed  %s\n          %.3g pairs a second; %.1f GFLOP/s, ", info->name,
           reading.pairs_per_second, reading.flops / 1e9);
    if (info->peak_flops > 0)
        printf("%.0f%% of its peak of %.0f\n", 100 * reading.flops / info->peak_flops,
               info->peak_flops / 1e9);
    else
        puts("and its driver gives no peak");
    fflush(stdout);
    return finding;
}

/* Returns how many devices failed. */
static int check_backend(kc_backend_kind backend, kc_isa isa, const doctor_settings *settings,
                         json_t *report)
{
    kc_device_list found;
    kc_error cause;
    int failures = 0;
    if (kc_device_find(backend, isa, &found, &cause) != KC_OK) {
        if (!settings->json)
            printf("  absent  %s: %s\n", kc_backend_names[backend], cause.message);
        json_object_set_new(json_object_get(report, "absent"), kc_backend_names[backend],
                            json_string(cause.message));
        return settings->backend != KC_BACKEND_AUTO;
    }
    for (int i = 0; i < found.count; i++)
        json_array_append_new(json_object_get(report, "devices"),
                              check_device(&found.items[i], settings, &failures));
    return failures;
}

static kc_status run(void *context, const kc_arguments *arguments, kc_error *error)
{
    const doctor_settings *settings = context;
    json_t *build = describe_build(!settings->json), *mpi = describe_mpi(!settings->json);
    json_t *report = json_pack("{si so so so s[] s{}}", "report_version", 1, "build", build, "mpi",
                               mpi, "cpus", describe_cpus(!settings->json), "devices", "absent");
    int failures = 0;
    for (kc_backend_kind backend = KC_BACKEND_SERIAL; backend <= KC_BACKEND_OPENCL; backend++) {
        if (settings->backend != KC_BACKEND_AUTO && settings->backend != (int32_t)backend)
            continue;
        failures += check_backend(backend, KC_ISA_AUTO, settings, report);
        if (backend == KC_BACKEND_CPU && kc_processor_best_isa() == KC_ISA_AVX512)
            failures += check_backend(backend, KC_ISA_AVX2, settings, report);
    }
    (void)arguments;
    if (settings->json)
        KC_CHECK(kc_json_print(report, stdout, error));
    else
        json_decref(report);
    return failures == 0 ? KC_OK : kc_fail(error, "%d of the checks failed; see above", failures);
}

const kc_command kc_doctor_command = {
    .name = "doctor",
    .summary = "test this build and each device, and measure their speed",
    .synopsis = "[OPTIONS]",
    .description =
        "Shows the build, MPI and the CPUs. Then gives each device the known-answer test, "
        "and times it on a fixed piece of work, beside its arithmetic peak. The exit status "
        "is 1 if a device fails.",
    .groups = groups,
    .settings_size = sizeof(doctor_settings),
    .on_every_rank = true,
    .run = run,
};
