#include "core/machine.h"

#include "core/memory.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

kc_host_name kc_machine_name(void)
{
    kc_host_name name = {"unknown"};
    gethostname(name.text, sizeof name.text - 1);
    return name;
}

static size_t number_in(const char *text)
{
    return text ? strtoull(text, NULL, 10) : 0;
}

/* The number that follows `key` at the start of a line, or 0. */
static size_t number_in_file(const char *path, const char *key)
{
    char line[256];
    size_t number = 0;
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    while (number == 0 && fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0)
            number = number_in(line + strlen(key));
    fclose(file);
    return number;
}

static void lower(kc_memory_limit *limit, size_t bytes, const char *source)
{
    if (bytes > 0 && (limit->bytes == 0 || bytes < limit->bytes)) {
        limit->bytes = bytes;
        snprintf(limit->source, sizeof limit->source, "%s", source);
    }
}

/* A group is also bound by every group above it. */
static void lower_to_group(kc_memory_limit *limit, const char *mount, char *group, const char *file)
{
    for (;;) {
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s%s/%s", mount, group, file);
        lower(limit, number_in_file(path, ""), "the cgroup");
        char *slash = strrchr(group, '/');
        if (!slash)
            return;
        *slash = '\0';
    }
}

static void lower_to_cgroups(kc_memory_limit *limit)
{
    static const char first_version[] = ":memory:", second_version[] = "0::";
    char line[PATH_MAX];
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return;
    while (fgets(line, sizeof line, file)) {
        line[strcspn(line, "\n")] = '\0';
        char *controller = strstr(line, first_version);
        if (controller)
            lower_to_group(limit, "/sys/fs/cgroup/memory", controller + strlen(first_version),
                           "memory.limit_in_bytes");
        else if (strncmp(line, second_version, strlen(second_version)) == 0)
            lower_to_group(limit, "/sys/fs/cgroup", line + strlen(second_version), "memory.max");
    }
    fclose(file);
}

kc_memory_limit kc_machine_memory_limit(size_t asked)
{
    kc_memory_limit limit = {0};
    lower(&limit, asked, "--max-memory");
    if (asked > 0)
        return limit;
    lower(&limit, (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE), "this machine");
    lower(&limit, number_in(getenv("SLURM_MEM_PER_NODE")) << 20, "Slurm");
    lower(&limit,
          number_in(getenv("SLURM_MEM_PER_CPU")) * number_in(getenv("SLURM_CPUS_ON_NODE")) << 20,
          "Slurm");
    lower_to_cgroups(&limit);
    return limit;
}

kc_memory_use kc_machine_memory_use(void)
{
    static const char status[] = "/proc/self/status";
    size_t resident = number_in_file(status, "VmRSS:") << 10;
    size_t shared = (number_in_file(status, "RssFile:") + number_in_file(status, "RssShmem:"))
                    << 10;
    size_t peak = number_in_file(status, "VmHWM:") << 10;
    return (kc_memory_use){resident - KC_MIN(shared, resident), shared, KC_MAX(peak, resident)};
}
