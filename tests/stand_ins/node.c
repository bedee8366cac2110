/* Preloaded, it makes the process a node of a cluster, named by STAND_IN_HOST, whose file system
 * keeps flock's locks to the node, as GPFS does; with STAND_IN_LOCALFLOCK also fcntl's. */
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
int gethostname(char *name, size_t size)
{
    snprintf(name, size, "%s", getenv("STAND_IN_HOST"));
    return 0;
}

int flock(int file, int operation)
{
    (void)file, (void)operation;
    return 0;
}

int fcntl(int file, int command, ...)
{
    va_list rest;
    va_start(rest, command);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    if (getenv("STAND_IN_LOCALFLOCK") && (command == F_SETLK || command == F_OFD_SETLK))
        return 0;
    return (int)syscall(SYS_fcntl, file, command, argument);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
