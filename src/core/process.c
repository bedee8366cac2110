#include "core/process.h"

#include "core/machine.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { STATE_FIELD = 3, PARENT_FIELD = 4, START_FIELD = 22 }; /* of stat, in proc(5) */

typedef struct {
    char text[1024];
} short_file;

static short_file read_short_file(const char *path)
{
    short_file contents = {""};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        if (read(file, contents.text, sizeof contents.text - 1) < 0)
            *contents.text = '\0';
        close(file);
    }
    return contents;
}

uint64_t kc_process_namespace(void)
{
    struct stat ids = {0};
    short_file boot = read_short_file("/proc/sys/kernel/random/boot_id");
    kc_host_name host = kc_machine_name();
    stat("/proc/self/ns/pid", &ids);
    return XXH64(host.text, strlen(host.text), XXH64(boot.text, strlen(boot.text), ids.st_ino));
}

/* -1 if the process is gone, or has ended and only waits to be reaped. */
static long long field_of(pid_t process, int wanted)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/stat", (int)process);
    short_file facts = read_short_file(path);
    const char *name_end = strrchr(facts.text, ')'), *space = name_end ? name_end + 1 : NULL;
    if (!space || !*space || strchr("ZX", space[1]))
        return -1;
    for (int field = STATE_FIELD; space && field < wanted; field++)
        space = strchr(space + 1, ' ');
    return space ? strtoll(space, NULL, 10) : -1;
}

uint64_t kc_process_birth(pid_t process)
{
    return (uint64_t)(field_of(process, START_FIELD) + 1);
}

pid_t kc_process_parent(pid_t process)
{
    long long parent = field_of(process, PARENT_FIELD);
    return parent > 0 ? (pid_t)parent : 0;
}
