/* This machine's name and limits, and what this process takes of it. */
#ifndef KC_CORE_MACHINE_H
#define KC_CORE_MACHINE_H

#include <stddef.h>

typedef struct {
    char text[72];
} kc_host_name;

kc_host_name kc_machine_name(void);

typedef struct {
    size_t bytes;
    char source[32]; /* "--max-memory", "the cgroup" */
} kc_memory_limit;

/* `asked`, or if that is 0, the lowest of the cgroup's limit, Slurm's and the machine's. */
kc_memory_limit kc_machine_memory_limit(size_t asked);

/* The cores' worth of time that the cgroups allow, rounded up; 0 if they set no limit. */
int kc_machine_core_quota(void);

/* Resident bytes. */
typedef struct {
    size_t own, shared, peak;
} kc_memory_use;

kc_memory_use kc_machine_memory_use(void);

#endif
