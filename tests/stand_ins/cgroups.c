/* Preloaded, it gives the process 64 CPUs, and the cgroups' files from under STAND_IN_ROOT. */
#include <dlfcn.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
FILE *fopen(const char *path, const char *mode)
{
    char moved[4096];
    FILE *(*real)(const char *, const char *);
    *(void **)&real = dlsym(RTLD_NEXT, "fopen");
    snprintf(moved, sizeof moved, "%s%s", getenv("STAND_IN_ROOT"), path);
    return real(*path == '/' && strstr(path, "/cgroup") ? moved : path, mode);
}

int sched_getaffinity(pid_t process, size_t size, cpu_set_t *allowed)
{
    (void)process;
    CPU_ZERO_S(size, allowed);
    for (int cpu = 0; cpu < 64; cpu++)
        CPU_SET_S(cpu, size, allowed);
    return 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
