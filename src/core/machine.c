#include "core/machine.h"

#include "core/memory.h"

#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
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

/* Gives the limit that the cgroup in this folder sets, or 0. */
typedef size_t (*limit_reader)(const char *folder);

static size_t least(size_t a, size_t b)
{
    return a == 0 || (b > 0 && b < a) ? b : a;
}

static size_t number_in_group(const char *folder, const char *name)
{
    char path[3 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return number_in_file(path, "");
}

/* Here and below, a group has the files of either cgroup v1 or v2. */
static size_t memory_of_group(const char *folder)
{
    return least(number_in_group(folder, "memory.limit_in_bytes"),
                 number_in_group(folder, "memory.max"));
}

static size_t cores_of_group(const char *folder)
{
    char path[3 * PATH_MAX], line[64] = "", *rest;
    snprintf(path, sizeof path, "%s/cpu.max", folder);
    FILE *file = fopen(path, "re");
    if (file && !fgets(line, sizeof line, file))
        *line = '\0';
    if (file)
        fclose(file);
    long long quota = strtoll(line, &rest, 10), period = strtoll(rest, NULL, 10);
    if (!file) {
        quota = (long long)number_in_group(folder, "cpu.cfs_quota_us");
        period = (long long)number_in_group(folder, "cpu.cfs_period_us");
    }
    return quota > 0 && period > 0 ? (size_t)KC_DIVIDE_UP(quota, period) : 0;
}

static bool is_listed(const char *word, char *list)
{
    for (const char *item; (item = strsep(&list, ","));)
        if (strcmp(item, word) == 0)
            return true;
    return false;
}

/* A group is also bound by every group above it. A container may see only the top one. */
static size_t cgroup_limit(const char *controller, limit_reader read_limit)
{
    char line[PATH_MAX];
    size_t limit = 0;
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return 0;
    while (fgets(line, sizeof line, file)) {
        char *group = line;
        line[strcspn(line, "\n")] = '\0';
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        bool is_first_version = group && *controllers;
        if (!group || (is_first_version && !is_listed(controller, controllers)))
            continue;
        for (char *slash = group + strlen(group); slash; slash = strrchr(group, '/')) {
            char folder[2 * PATH_MAX];
            *slash = '\0';
            snprintf(folder, sizeof folder, "/sys/fs/cgroup%s%s%s", is_first_version ? "/" : "",
                     is_first_version ? controller : "", group);
            limit = least(limit, read_limit(folder));
        }
    }
    fclose(file);
    return limit;
}

static int core_quota;

static void read_core_quota(void)
{
    size_t cores = cgroup_limit("cpu", cores_of_group);
    core_quota = (int)KC_MIN(cores, INT_MAX);
}

int kc_machine_core_quota(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_core_quota);
    return core_quota;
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
    lower(&limit, cgroup_limit("memory", memory_of_group), "the cgroup");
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
